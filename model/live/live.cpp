#include "model/live/live.hpp"

#include <algorithm>
#include <array>

#include "model/base/text.hpp"

namespace slurmtopo {

std::string_view live_value(const LiveFields& fields, Key key) {
  const auto found = fields.find(key);
  return found == fields.end() ? std::string_view{} : found->second;
}

bool LiveNode::is(std::string_view word) const {
  if (state.find(word) == std::string::npos) return false;
  const auto words = split(state, "+*");
  return std::ranges::find(words, word) != words.end();
}

bool LiveNode::is_dynamic() const { return is("DYNAMIC_NORM"); }

bool LiveNode::is_available() const {
  constexpr std::array out_of_use{"DOWN",        "DRAIN",          "FAIL",   "FUTURE",
                                  "INVALID_REG", "NOT_RESPONDING", "UNKNOWN"};
  return std::ranges::none_of(out_of_use, [this](const char* word) { return is(word); });
}

}  // namespace slurmtopo
