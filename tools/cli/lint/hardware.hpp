#pragma once

#include <memory>
#include <vector>

#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

std::vector<Option> hardware_options();
std::vector<SettingSpec> hardware_settings();

/// The saved output that those options name, else the settings of `site`; null if there is none.
std::shared_ptr<const Hardware> read_hardware(const Invocation& invocation, const Site& site);

}  // namespace slurmtopo::commands
