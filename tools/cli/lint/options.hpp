#pragma once

#include <memory>
#include <vector>

#include "lint/engine/engine.hpp"
#include "tools/cli/config_input.hpp"
#include "tools/cli/invocation.hpp"
#include "tools/cli/site.hpp"

namespace slurmtopo::commands {

/// The levels and suppressions of the site's slurmtopo.toml. One that makes no sense is an `Error`.
lint::Options lint_options(const Site& site);

/// The keys that `lint_options` reads.
std::vector<SettingSpec> lint_option_settings();

/// Nothing unless `name` is one of `lint::level_names`.
std::optional<lint::Level> level_named(std::string_view name);

std::vector<Option> host_options();
/// Null unless this host is to be checked: on request, or for the deployed directory as it is.
std::shared_ptr<const HostFacts> host_facts(const Invocation& invocation, const ConfigInput& input);

std::vector<Option> hardware_options();
std::vector<SettingSpec> hardware_settings();

/// The saved output that those options name, else the settings of `site`; null if there is none.
std::shared_ptr<const Hardware> read_hardware(const Invocation& invocation, const Site& site);

}  // namespace slurmtopo::commands
