#include "model/inventory/name_part.hpp"

#include "model/base/text.hpp"

namespace slurmtopo {

std::optional<NamePart> NamePart::parse(std::string_view text) {
  NamePart part;
  part.counts_words_ = text.starts_with("name:");
  if (!part.counts_words_ && !text.starts_with("chars:")) return std::nullopt;
  text.remove_prefix(text.find(':') + 1);
  const std::size_t dash = text.find('-');
  part.first_ = parse_decimal(text.substr(0, dash)).value_or(0);
  part.last_ = dash == std::string_view::npos ? part.first_
                                              : parse_decimal(text.substr(dash + 1)).value_or(0);
  if (part.first_ == 0 || part.last_ < part.first_) return std::nullopt;
  return part;
}

std::string_view NamePart::of(std::string_view name) const {
  if (!counts_words_)
    return last_ <= name.size() ? name.substr(first_ - 1, last_ - first_ + 1) : "";
  constexpr std::string_view separators = "-_.";
  std::size_t begin = 0;
  std::size_t end = 0;
  for (std::size_t word = 1; word <= last_; ++word) {
    end = name.find_first_not_of(separators, end);
    if (end == std::string_view::npos) return {};
    if (word == first_) begin = end;
    while (end < name.size() && !is_digit(name[end]) &&
           separators.find(name[end]) == std::string_view::npos) {
      ++end;
    }
    while (end < name.size() && is_digit(name[end])) ++end;
  }
  return name.substr(begin, end - begin);
}

}  // namespace slurmtopo
