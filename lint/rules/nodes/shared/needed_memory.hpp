#pragma once

#include <cstdlib>
#include <string>

#include "model/cluster/settings.hpp"

namespace slurmtopo::lint {

/// The megabytes that a node must report, or be drained.
/// slurmctld/node_mgr.c: validate_node_specs
inline double needed_memory(const Cluster& cluster, const NodeKind& kind) {
  const auto given =
      parameter_in(cluster.setting_value("SlurmctldParameters"), "node_reg_mem_percent=");
  const double usual = kind.state == NodeState::cloud ? 90 : 100;
  const double percent = given ? std::strtod(std::string(*given).c_str(), nullptr) : usual;
  return static_cast<double>(kind.real_memory) * percent / 100;
}

}  // namespace slurmtopo::lint
