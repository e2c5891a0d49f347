#pragma once

#include <span>

#include "tools/apply/session.hpp"

/// Looks at the programs, keys and directories that a config names.
namespace slurmtopo::apply {

/// Sets `remote_nodes` and `has_local_slurmd`, given `host_name`.
void locate_slurmds(const Session& session, const LiveState& live, Circumstances& known);

/// Sets the unusable and unchecked paths of the request's circumstances, of those that `record`
/// newly names or writes.
void check_paths(const Session& session, const ChangeRecord& record, Request& request);

/// Whether the change names another program for the nodes to run, or writes one.
bool changes_programs_of_nodes(const Cluster& before, const Cluster& after,
                               std::span<const plan::FileChange> writes);

}  // namespace slurmtopo::apply
