#pragma once

#include <memory>
#include <span>

#include "model/cluster/cluster.hpp"
#include "model/cluster/value.hpp"
#include "model/live/live.hpp"
#include "parsers/conf/files.hpp"

/// Puts what a controller reports into the same model as its files.
namespace slurmtopo {

/// `config`, which was read from `files`, with the nodes that were created at run time. They join
/// partitions and blocks as they do in Slurm.
std::unique_ptr<Cluster> with_dynamic_nodes(const Cluster& config, const Files& files,
                                            std::span<const LiveNode> nodes);

/// The controller's settings, nodes and partitions, in the place of the slurm.conf of `config`. Its
/// other files, such as the topology, are those in `files`.
std::unique_ptr<Cluster> running_cluster(const Cluster& config, const Files& files,
                                         const LiveState& live);

/// Whether `printed`, from which the value `running` was read, tells that `written` differs from
/// it. scontrol leaves some keys out, and the controller works others out for itself.
bool can_be_compared(const LiveFields& printed, const Value& running, const Value& written);

}  // namespace slurmtopo
