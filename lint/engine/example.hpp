#pragma once

#include <string_view>
#include <vector>

#include "lint/engine/rule.hpp"
#include "parsers/conf/files.hpp"

namespace slurmtopo::lint {

struct ExampleFile {
  std::string_view name;
  std::string_view content;
};

/// The whole of it.
Example good_example(const Rule& rule);

/// The files of an example as its rule gives them, for a reader.
std::vector<ExampleFile> example_parts(const Example& example);

/// The same in the directory ".", completed so that a real slurmctld could load them.
Overlay example_files(const Example& example);

/// What lint is told beside an example's config: its other file, if that is saved output named
/// nvidia-smi-topo.txt or slurmd-C.txt.
SiteFacts example_facts(const Example& example);

}  // namespace slurmtopo::lint
