#pragma once

#include <optional>

#include "lint/finding.hpp"
#include "model/gres_conf.hpp"
#include "model/release.hpp"

namespace slurmtopo::lint {

/// The first way in which a node's GRES lines, each sound by itself, make its slurmd exit.
std::optional<Finding> first_gres_conflict(const GresSetup& setup, const Release& release);

}  // namespace slurmtopo::lint
