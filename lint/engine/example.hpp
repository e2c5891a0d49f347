#pragma once

#include <string_view>
#include <vector>

#include "lint/engine/rule.hpp"

namespace slurmtopo::lint {

struct ExampleFile {
  std::string_view name;
  std::string_view content;
};

/// The whole of it.
Example good_example(const Rule& rule);

/// The files of an example as its rule gives them, for a reader.
std::vector<ExampleFile> example_parts(const Example& example);

}  // namespace slurmtopo::lint
