#include "tools/gen/block_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/error.hpp"
#include "model/inventory/name_part.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo::gen {
namespace {

constexpr std::uint64_t widest_number = 18;

std::optional<std::string> template_field(std::string_view field, const Rack& rack,
                                          std::uint64_t number) {
  if (const auto part = NamePart::parse(field)) return std::string(part->of(rack.first_node));
  if (field == "n") return fmt::to_string(number);
  if (field == "domain") return with_safe_letters(rack.id);
  const bool from_end = field.starts_with("domain:-");
  const auto count = parse_decimal(field.substr(field.find(from_end ? '-' : ':') + 1));
  if (!count) return std::nullopt;
  if (field.starts_with("n:") && *count <= widest_number)
    return fmt::format("{:0{}}", number, *count);
  if (!field.starts_with("domain:")) return std::nullopt;
  const std::size_t length = std::min<std::size_t>(*count, rack.id.size());
  return with_safe_letters(rack.id.substr(from_end ? rack.id.size() - length : 0, length));
}

std::string fill_template(std::string_view pattern, const Rack& rack, std::uint64_t number) {
  std::string name;
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string_view::npos;) {
    const std::size_t close = pattern.find('}', open);
    const auto value =
        close == std::string_view::npos
            ? std::nullopt
            : template_field(pattern.substr(open + 1, close - open - 1), rack, number);
    if (!value) {
      throw Error(
          fmt::format("--block-name cannot have {}",
                      quote(pattern.substr(open, std::min(close, pattern.size()) - open + 1))),
          "its fields are {n}, {n:02}, {domain}, {domain:8}, {domain:-8}, {name:2} and "
          "{chars:4-5}");
    }
    name.append(pattern.substr(0, open)).append(*value);
    pattern.remove_prefix(close + 1);
  }
  return name.append(pattern);
}

}  // namespace

std::string with_safe_letters(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](char c) { return unsafe_name_reason({&c, 1}).has_value(); }, '_');
  return safe;
}

BlockNamer::BlockNamer(std::string_view pattern, const DraftTopology& deployed)
    : pattern_(pattern) {
  // So that a faulty template shows before the day on which a rack is added.
  fill_template(pattern, {}, 0);
  const std::string_view prefix = pattern.substr(0, pattern.find('{'));
  std::uint64_t racks = 0;
  for (const DraftUnit& unit : deployed.units) {
    taken_.insert(unit.name);
    racks += unit.is_spacer ? 0 : 1;
    if (!unit.name.starts_with(prefix)) continue;
    const std::string_view rest = std::string_view(unit.name).substr(prefix.size());
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    last_number_ =
        std::max(last_number_, parse_decimal(digits.substr(0, widest_number)).value_or(0));
  }
  last_number_ = std::max(last_number_, racks);
}

std::string BlockNamer::name_of(const Rack& rack) {
  std::string name = fill_template(pattern_, rack, ++last_number_);
  auto reason = unsafe_name_reason(name);
  if (!reason && !taken_.insert(name).second) reason = "another block has that name";
  if (!reason) return name;
  throw Error(fmt::format("the block of domain {} cannot be named {}: {}", quote(rack.id),
                          quote(name), *reason),
              "give a --block-name that tells all racks apart, such as 'block{n:02}'");
}

}  // namespace slurmtopo::gen
