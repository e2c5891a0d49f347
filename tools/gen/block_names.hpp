#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "model/topology/draft.hpp"
#include "tools/gen/racks.hpp"

namespace slurmtopo::gen {

/// With '_' for each character that is not safe in a Slurm file.
std::string with_safe_letters(std::string_view text);

/// Names new blocks by a template with the fields {n}, {n:WIDTH}, {domain}, {domain:FIRST},
/// {domain:-LAST}, {name:WORDS} and {chars:RANGE}. Numbers go on after the deployed ones.
class BlockNamer {
 public:
  /// A faulty template is an `Error`.
  BlockNamer(std::string_view pattern, const DraftTopology& deployed);

  /// A name that is taken or not safe is an `Error`.
  std::string name_of(const Rack& rack);

 private:
  std::string_view pattern_;
  std::uint64_t last_number_ = 0;
  std::unordered_set<std::string> taken_;
};

}  // namespace slurmtopo::gen
