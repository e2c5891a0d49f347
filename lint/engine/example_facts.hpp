#pragma once

#include "lint/engine/rule.hpp"

namespace slurmtopo::lint {

/// What lint is told beside an example's config: its other file, if that is saved output named
/// nvidia-smi-topo.txt or slurmd-C.txt.
SiteFacts example_facts(const Example& example);

}  // namespace slurmtopo::lint
