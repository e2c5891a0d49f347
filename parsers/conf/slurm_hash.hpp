#pragma once

#include <cstdint>

#include "model/cluster/cluster.hpp"

namespace slurmtopo {

/// The checksum of slurm.conf and its Includes that `scontrol show config` prints as HASH_VAL.
std::uint32_t slurm_hash(const Cluster& cluster);

}  // namespace slurmtopo
