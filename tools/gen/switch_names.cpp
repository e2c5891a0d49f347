#include "tools/gen/switch_names.hpp"

#include <fmt/format.h>

#include <utility>

#include "parsers/hostlist/hostlist.hpp"
#include "tools/gen/block_names.hpp"

namespace slurmtopo::gen {
namespace {

constexpr std::size_t longest_switch_name = 64;

std::string plain_switch_name(std::string_view label) {
  // Of an OCID, Oracle's own labels keep as much.
  constexpr std::size_t telling_end = 11;
  if (label.size() > longest_switch_name) label = label.substr(label.size() - telling_end);
  // In topology.yaml, Slurm would read a switch named 01 as 1.
  const bool is_number = label.find_first_not_of("0123456789.") == std::string_view::npos;
  return (is_number ? "switch" : "") + with_safe_letters(label);
}

/// In a dump of a fabric, a switch that has both hosts and switches lends its name to two levels.
std::string own_switch_name(const Branch& branch) {
  const bool repeats_parent = branch.height == 0 && branch.label == branch.above;
  return plain_switch_name(branch.label) + (repeats_parent ? "-nodes" : "");
}

}  // namespace

SwitchNamer::SwitchNamer(std::span<const Branch> branches, const DraftTopology& deployed) {
  uses_.reserve(branches.size());
  for (const Branch& branch : branches) ++uses_[own_switch_name(branch)].branches;
  for (const DraftUnit& unit : deployed.units) uses_[unit.name].is_taken = true;
}

std::string SwitchNamer::name_of(const Branch& branch) {
  const auto take = [this](const std::string& name) {
    return name.size() <= longest_switch_name && !unsafe_name_reason(name) &&
           !std::exchange(uses_[name].is_taken, true);
  };
  const std::string plain = own_switch_name(branch);
  const bool is_qualified = uses_[plain].branches > 1 && !branch.above.empty();
  std::string name =
      is_qualified ? fmt::format("{}-{}", plain_switch_name(branch.above), plain) : plain;
  constexpr std::size_t longest_stem = 48;
  for (std::uint64_t hash = hash_ignoring_case(branch.id); !take(name); ++hash) {
    name = fmt::format("{}-{:06x}", plain.substr(0, longest_stem), hash & 0xFFFFFFU);
  }
  return name;
}

}  // namespace slurmtopo::gen
