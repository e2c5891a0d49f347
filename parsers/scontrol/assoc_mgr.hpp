#pragma once

#include <string_view>
#include <vector>

#include "model/live/accounting.hpp"

namespace slurmtopo {

/// `scontrol show assoc_mgr flags=assoc,qos`.
std::vector<LimitHolder> parse_limit_holders(std::string_view output);

}  // namespace slurmtopo
