#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/live/live.hpp"

/// Judges what a reconfigure has done.
namespace slurmtopo::apply {

/// How the controller falls short of running `files`, which are the deployed ones. Empty if it
/// does not.
std::string shortfall(const LiveState& live, const Cluster& files);

/// The ids of the jobs that loading `files` would end, because it lacks their nodes or partition.
std::vector<std::string> jobs_ended_by(const Cluster& files, const LiveState& live);

/// Why a reconfigure with the files from before a failed change would do harm of its own, as a
/// clause, or nothing. `earlier` is the controller before the change.
std::optional<std::string> why_not_reload(const Cluster& old_files, const LiveState& earlier,
                                          const LiveState& now);

/// Every name in the topologies that are loaded.
NodeSet names_in_topologies(const Cluster& cluster);
/// Those of them that may yet be created at run time.
std::vector<std::string> awaited_nodes(const Cluster& files, const LiveState& live);

/// The same as long as neither the files nor what the controller has loaded change.
std::string fingerprint(const Cluster& files, const LiveState& live);

}  // namespace slurmtopo::apply
