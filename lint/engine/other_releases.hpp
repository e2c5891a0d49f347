#pragma once

#include <functional>
#include <memory>
#include <span>

#include "lint/engine/engine.hpp"

namespace slurmtopo::lint {

using ReadAsRelease = std::function<std::unique_ptr<Cluster>(const Release&)>;

/// Where the release is only assumed, a finding that is fatal on some releases and not on others
/// gets a help that says how to pin it. `read` gives the same config for another release.
void advise_pinning(const Cluster& cluster, const ReadAsRelease& read, std::span<Finding> findings);

}  // namespace slurmtopo::lint
