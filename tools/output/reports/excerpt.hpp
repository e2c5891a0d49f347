#pragma once

#include <string>

#include "model/base/source.hpp"

namespace slurmtopo::lint {

/// The line of a span, cut to fit, with where the span lies in it. Both count columns.
struct Excerpt {
  std::string text;
  std::size_t indent = 0;
  std::size_t length = 1;
};

/// Printable, without secrets, and at most `width` columns. Its cost is not that of a long line.
Excerpt excerpt_of(Span span, std::size_t width, const Sources& sources);

}  // namespace slurmtopo::lint
