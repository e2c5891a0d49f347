#pragma once

#include <string_view>
#include <vector>

#include "model/base/source.hpp"

namespace slurmtopo {

/// `# slurmtopo: ignore RULE[,RULE] REASON`, or `ignore-file`.
struct IgnoreComment {
  /// From the `#` to the end of the line.
  Span span;
  std::vector<Text> rules;
  std::string_view reason;
  /// Its own line if more stands on it, else the next; in YAML also the lines indented below.
  Span scope;
};

std::vector<IgnoreComment> read_ignore_comments(const Sources& sources, FileId file);

}  // namespace slurmtopo
