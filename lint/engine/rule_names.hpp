#pragma once

#include <string>
#include <string_view>

namespace slurmtopo::lint {

/// The help for an id that names no rule.
std::string suggest_rule(std::string_view id);

}  // namespace slurmtopo::lint
