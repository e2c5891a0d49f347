#pragma once

#include <optional>

#include "lint/engine/finding.hpp"
#include "model/gpu/gres_conf.hpp"
#include "model/releases/release.hpp"

namespace slurmtopo::lint {

/// The first way in which a node's GRES lines, each sound by itself, make its slurmd exit: while it
/// reads them, and then while it matches them with `Gres=`.
std::optional<Finding> conflict_in_reading(const GresSetup& setup, const Release& release);
std::optional<Finding> conflict_in_matching(const GresSetup& setup);

}  // namespace slurmtopo::lint
