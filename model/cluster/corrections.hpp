#pragma once

#include "model/cluster/values.hpp"

/// Where Slurm uses another value than the one written, or a default that follows other keys.
namespace slurmtopo {

void correct_setting(const Values& settings, Value& value);
void correct_node(const Cluster& cluster, const NodeKind& kind, Value& value);
void correct_partition(const Values& values, const Partition& partition, Value& value);

}  // namespace slurmtopo
