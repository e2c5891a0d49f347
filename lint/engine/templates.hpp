#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "lint/engine/engine.hpp"

namespace slurmtopo::lint {

struct LintedTemplate {
  /// Their places are in the template, as file 0. None has a fix or nodes.
  std::vector<Finding> findings;
  std::string not_checked;
};

/// Lints the keys, values, plugins and syntax that hold whatever the tags supply. `name` is the
/// file that the template becomes, such as "slurm.conf".
LintedTemplate lint_template(std::string_view text, std::string_view name, const Release& release,
                             const SiteFacts& site, const Options& options);

}  // namespace slurmtopo::lint
