#pragma once

#include "lint/engine/finding.hpp"
#include "parsers/conf/secrets.hpp"

namespace slurmtopo::lint {

/// Takes secrets and control characters out of a finding's texts, so that no rule has to.
void make_safe_to_print(Finding& finding, const Sources& sources, SecretFinder& secrets);

}  // namespace slurmtopo::lint
