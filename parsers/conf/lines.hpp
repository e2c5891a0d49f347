#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/base/source.hpp"
#include "model/cluster/conf.hpp"

namespace slurmtopo {

/// One logical line. The lines of a file tile it, so printing their spans gives the file back.
struct ConfLine {
  /// With continuations, comments and the line break.
  Span span;
  std::vector<Field> fields;
  std::optional<Text> include;
  /// What is neither a field nor an Include.
  std::optional<Text> leftover;
};

/// Visits each line of one file, blank ones too. It follows no Include.
void for_each_conf_line(Sources& sources, FileId file,
                        const std::function<void(const ConfLine&)>& visit);

/// Whether a line that follows `content`, which ends in a line break, would continue its last.
bool ends_in_continuation(std::string_view content);

}  // namespace slurmtopo
