#pragma once

#include <span>
#include <vector>

#include "parsers/inventory/options.hpp"
#include "tools/cli/invocation.hpp"
#include "tools/gen/context.hpp"

namespace slurmtopo::commands {

std::vector<Option> gen_options();
std::vector<SettingSpec> gen_settings();

/// Both take the command line first, and then the settings of `site`.
inventory::ReadOptions read_options_of(const Invocation& invocation, const Site& site);
gen::Options plan_options_of(const Invocation& invocation, const Site& site);

/// Warns of each option on the command line that shapes a kind of topology other than `generated`.
void warn_of_idle_options(const Invocation& invocation, std::span<const TopologyKind> generated,
                          Notices& notices);

}  // namespace slurmtopo::commands
