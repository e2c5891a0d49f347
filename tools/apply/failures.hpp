#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "tools/apply/session.hpp"

/// Keeps a change that failed from being made again and again. In each, `before` is the config
/// that `writes` change.
namespace slurmtopo::apply {

/// Fills in the rest of `failure`, and stores it.
void remember_failure(Session& session, const Cluster& before,
                      std::span<const plan::FileChange> writes, FailedChange failure);
/// Forgets the failures of changes to these files, since one has now succeeded.
void forget_failures(Session& session, std::span<const plan::FileChange> writes);

/// Why the change must not be tried: it has failed, or it could not be seen to fail.
std::optional<Error> earlier_failure(const Session& session, const Cluster& before,
                                     std::span<const plan::FileChange> writes,
                                     const LiveState& live);
/// The nodes whose registration was refused after an earlier change to these files.
std::set<std::string> nodes_made_invalid(const Session& session,
                                         std::span<const plan::FileChange> writes);

}  // namespace slurmtopo::apply
