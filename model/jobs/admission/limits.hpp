#pragma once

#include "model/jobs/admission/demand.hpp"

namespace slurmtopo::jobs {

/// Whether the partition has the nodes of `--nodelist`.
Obstacle check_required(const Cluster& cluster, const PartitionRules& partition,
                        const Demand& demand);

/// Whether the partition has the CPUs, within `MaxCPUsPerNode`.
Obstacle check_cpus(const PartitionRules& partition, const Demand& demand);

/// Whether the job is within the partition's size and its limits on nodes and time.
Obstacle check_size_and_time(const PartitionRules& partition, const Demand& demand);

/// Whether it is within `MaxMemPerCPU` or `MaxMemPerNode`. Slurm gives a job more CPUs where that
/// brings it within the limit.
Obstacle fit_memory_limit(const Rules& rules, const PartitionRules& partition, Demand& demand);

/// What the scheduler checks before it looks at any node. `demand` gets the partition's defaults.
Obstacle check_limits(const Rules& rules, const PartitionRules& partition, Demand& demand);

}  // namespace slurmtopo::jobs
