#pragma once

#include <optional>

#include "model/releases/release.hpp"

namespace slurmtopo::sys {

/// The version of the Slurm on this machine, if there is one.
std::optional<Version> installed_slurm_version();

}  // namespace slurmtopo::sys
