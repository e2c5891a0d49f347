#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "lint/engine/rule.hpp"

namespace slurmtopo::lint {

/// Makes one finding of the same message and level on many lines, with all their nodes and edits.
class FoldedFindings {
 public:
  /// A second finding at the same place, as for a value that DEFAULT supplies, only adds nodes.
  void add(Finding finding);
  [[nodiscard]] std::vector<Finding> take();
  void move_to(Report& report);

 private:
  struct Group {
    Finding first;
    Span last;
    std::size_t places = 1;
    NodeSetUnion nodes;
  };

  std::vector<Group> groups_;
  std::unordered_map<std::string, std::size_t> group_of_message_;
};

}  // namespace slurmtopo::lint
