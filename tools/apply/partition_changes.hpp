#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/cluster/cluster.hpp"
#include "model/live/live.hpp"

/// What a change does to a partition's jobs beyond what the model of jobs can tell.
namespace slurmtopo::apply {

/// Why the partition may no longer admit the job's user, account or QOS. Nothing if it does so as
/// before.
std::optional<std::string> why_barred(const LiveJob& job, std::string_view partition,
                                      const Cluster& before, const Cluster& after);

/// The first difference between `deployed` and `coming` that may take room from a job in the
/// partition, as a clause; empty if there is none. New nodes are none.
std::string change_for_jobs(std::string_view partition, const Cluster& running,
                            const Cluster& deployed, const Cluster& coming);

}  // namespace slurmtopo::apply
