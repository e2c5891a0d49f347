#pragma once

#include <vector>

#include "parsers/inventory/options.hpp"
#include "tools/commands/invocation.hpp"
#include "tools/plan/gen/context.hpp"

namespace slurmtopo::commands {

std::vector<Option> gen_options();
std::vector<SettingSpec> gen_settings();

/// Both take the command line first, and then the settings of `site`.
inventory::ReadOptions read_options_of(const Invocation& invocation, const Site& site);
gen::Options plan_options_of(const Invocation& invocation, const Site& site);

}  // namespace slurmtopo::commands
