#pragma once

#include <span>
#include <string>

#include "lint/finding.hpp"
#include "model/cluster.hpp"

namespace slurmtopo::lint {

std::string json_report(const Cluster& cluster, std::span<const Finding> findings);

}  // namespace slurmtopo::lint
