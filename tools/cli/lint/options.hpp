#pragma once

#include <vector>

#include "lint/engine/engine.hpp"
#include "tools/cli/site.hpp"

namespace slurmtopo::commands {

/// The levels and suppressions of the site's slurmtopo.toml. One that makes no sense is an `Error`.
lint::Options lint_options(const Site& site);

/// The keys that `lint_options` reads.
std::vector<SettingSpec> lint_option_settings();

/// `name` is one of `lint::level_names`.
std::optional<lint::Level> level_named(std::string_view name);

}  // namespace slurmtopo::commands
