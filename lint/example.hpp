#pragma once

#include "lint/rule.hpp"
#include "parsers/files.hpp"

namespace slurmtopo::lint {

/// The files of an example, in the directory ".", as a real slurmctld could load them.
Overlay example_files(const Example& example);

}  // namespace slurmtopo::lint
