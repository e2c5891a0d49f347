#include "parsers/conf/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace slurmtopo {

Problem explain_leftover(const ConfLine& line, Text leftover) {
  const std::string_view word = leftover.value.substr(0, leftover.value.find_first_of(white_space));
  Span span = leftover.span;
  span.end = std::min(span.end, span.begin + static_cast<std::uint32_t>(word.size()));
  const auto problem = [span](std::string message, std::string help) {
    return Problem{.span = span, .message = std::move(message), .help = std::move(help)};
  };
  if (line.include) {
    return problem(fmt::format("{} follows the file name of an Include", quote(leftover.value)),
                   "write 'Include FILE', with one file, no '=' and no quotes");
  }
  if (line.fields.empty() && equal_ignoring_case(word, "include")) {
    if (word.size() == leftover.value.size()) {
      return problem("Include names no file", "write 'Include FILE'");
    }
    return problem("Include must start its line", "remove the white space before it");
  }
  if (leftover.value.ends_with('=') && leftover.value.find('=') + 1 == leftover.value.size()) {
    const std::string_view key = trim(leftover.value.substr(0, leftover.value.size() - 1));
    return problem(fmt::format("{} has no value", quote(key)), "give it a value, or remove it");
  }
  std::string message = fmt::format("expected Key=Value, found {}", quote(word));
  if (line.fields.empty()) {
    return problem(std::move(message),
                   "start a comment with '#'; to continue the line above, end it with '\\'");
  }
  const Field& last = line.fields.back();
  if (last.value.starts_with('"')) {
    return {.span = last.span,
            .message = fmt::format("the quote in the value of {} is not closed", quote(last.name)),
            .help = "close it; '#' starts a comment even inside quotes, so write '\\#'"};
  }
  return problem(std::move(message), last.value.ends_with(',') || word.starts_with(',')
                                         ? "remove the white space from the list"
                                         : "put a value that holds white space in double quotes");
}

}  // namespace slurmtopo
