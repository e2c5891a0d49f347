#include "tools/plan/gen/switch_names.hpp"

#include <fmt/format.h>

#include "parsers/hostlist.hpp"
#include "tools/plan/gen/block_names.hpp"

namespace slurmtopo::gen {
namespace {

constexpr std::size_t longest_switch_name = 64;

std::string plain_switch_name(std::string_view label) {
  // Of an OCID, Oracle's own labels keep as much.
  constexpr std::size_t telling_end = 11;
  if (label.size() > longest_switch_name) label = label.substr(label.size() - telling_end);
  return with_safe_letters(label);
}

}  // namespace

SwitchNamer::SwitchNamer(std::span<const Branch> branches, const DraftTopology& deployed) {
  for (const Branch& branch : branches) ++uses_[plain_switch_name(branch.label)];
  for (const DraftUnit& unit : deployed.units) taken_.insert(unit.name);
}

std::string SwitchNamer::name_of(const Branch& branch) {
  const auto take = [this](const std::string& name) {
    return name.size() <= longest_switch_name && !unsafe_name_reason(name) &&
           taken_.insert(name).second;
  };
  const std::string plain = plain_switch_name(branch.label);
  const bool is_qualified = uses_[plain] > 1 && !branch.above.empty();
  std::string name = plain;
  if (is_qualified) {
    name = fmt::format("{}-{}", plain_switch_name(branch.above),
                       branch.above == branch.label ? "nodes" : plain);
  }
  constexpr std::size_t longest_stem = 48;
  for (std::uint64_t hash = Key(branch.id).hash(); !take(name); ++hash) {
    name = fmt::format("{}-{:06x}", plain.substr(0, longest_stem), hash & 0xFFFFFFU);
  }
  return name;
}

}  // namespace slurmtopo::gen
