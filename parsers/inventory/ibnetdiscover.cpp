#include "parsers/inventory/ibnetdiscover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tao/pegtl.hpp>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "parsers/inventory/text_lines.hpp"

namespace slurmtopo::inventory {
namespace {
namespace ib {

namespace pegtl = tao::pegtl;

// Switch 36 "S-0a" # "MF0;leaf1:MQM9701/U1" enhanced port 0 lid 7 lmc 0
// [1] "H-0b"[1](b) # "gpu-001 mlx5_0" lid 9 4xNDR
using Quote = pegtl::one<'"'>;
using ToQuote = pegtl::until<Quote>;
struct Guid : pegtl::seq<pegtl::alpha, pegtl::one<'-'>, pegtl::plus<pegtl::xdigit>> {};
struct Description : pegtl::star<pegtl::not_one<'"'>> {};
struct Device : pegtl::seq<ToQuote, Guid, Quote, pegtl::opt<ToQuote, Description, Quote>> {};
struct Heading : pegtl::seq<pegtl::sor<TAO_PEGTL_ISTRING("Switch"), TAO_PEGTL_ISTRING("Ca"),
                                       TAO_PEGTL_ISTRING("Hca"), TAO_PEGTL_ISTRING("Rt")>,
                            pegtl::plus<pegtl::blank>, pegtl::plus<pegtl::digit>, Device> {};
struct Port : pegtl::seq<pegtl::one<'['>, pegtl::plus<pegtl::digit>, pegtl::one<']'>, Device> {};

/// The device that a record is of, or that a port leads to.
struct Line {
  bool is_heading = false;
  std::string_view guid;
  std::string_view description;

  [[nodiscard]] bool is_switch() const { return to_lower(guid.front()) == 's'; }
  [[nodiscard]] bool is_adapter() const { return to_lower(guid.front()) == 'h'; }
};

template <class Rule>
struct Action : pegtl::nothing<Rule> {};
template <>
struct Action<Guid> {
  static void apply(const auto& in, Line& line) { line.guid = in.string_view(); }
};
template <>
struct Action<Description> {
  static void apply(const auto& in, Line& line) { line.description = in.string_view(); }
};
template <>
struct Action<Heading> {
  static void apply0(Line& line) { line.is_heading = true; }
};

/// Nothing for comments, GUID lines and the errors that ibnetdiscover prints among its output.
std::optional<Line> parse_line(std::string_view text) {
  Line line;
  pegtl::memory_input<pegtl::tracking_mode::lazy> in(trim(text), "");
  return pegtl::parse<pegtl::sor<Port, Heading>, Action>(in, line) ? std::optional(line)
                                                                   : std::nullopt;
}

std::string_view switch_name(std::string_view description) {
  const std::size_t semicolon = description.find(';');
  if (semicolon != std::string_view::npos) {
    description.remove_prefix(semicolon + 1);
    description = description.substr(0, description.find(':'));
  }
  return unsafe_name_reason(description) ? "" : description;
}

bool is_firmware_text(std::string_view description) {
  return contains_ignoring_case(description, "Mellanox Technologies");
}

/// Empty where the description is the firmware's, or that of a host that has no name yet.
std::string_view host_name(std::string_view description) {
  constexpr std::array<std::string_view, 5> nobody{"localhost", "localhost.localdomain", "ubuntu",
                                                   "(none)", "nvidia"};
  description = trim(description);
  const std::string_view name = description.substr(0, description.find(' '));
  const bool is_nobody = std::ranges::any_of(
      nobody, [name](std::string_view word) { return equal_ignoring_case(word, name); });
  return is_nobody || is_firmware_text(description) ? "" : name;
}

}  // namespace ib
}  // namespace

bool is_ibnetdiscover(std::string_view text) {
  for (TextLines lines(text); const auto text_line = lines.next();) {
    if (const auto line = ib::parse_line(*text_line); line && line->is_heading) return true;
  }
  return false;
}

Fabric::SwitchIndex FabricReader::switch_of(std::string_view guid, std::string_view description) {
  guid = inventory_->keep(guid);
  const auto [found, is_new] = index_of_.try_emplace(guid, fabric_.switches.size());
  if (is_new) fabric_.switches.push_back({guid, inventory_->keep(ib::switch_name(description))});
  return found->second;
}

void FabricReader::add_adapter(std::string_view guid, std::string_view description,
                               Fabric::SwitchIndex leaf, const RecordPlace& place) {
  const std::string_view name = inventory_->keep(ib::host_name(description));
  if (!name.empty()) {
    fabric_.machines.try_emplace(name, Fabric::Machine{.place = place})
        .first->second.switches.push_back(leaf);
  } else if (ib::is_firmware_text(description)) {
    nameless_adapters_.insert(inventory_->keep(guid));
  } else {
    default_named_adapters_.insert(inventory_->keep(guid));
  }
}

void FabricReader::read(std::string_view text, std::string_view file) {
  // Each cable stands in the dump from both of its ends, so the switches' records are enough.
  bool is_in_switch = false;
  Fabric::SwitchIndex current = 0;
  std::unordered_map<Fabric::SwitchIndex, std::uint32_t> first_cable_to;
  std::unordered_set<Fabric::SwitchIndex> recorded;
  for (TextLines lines(text); const auto text_line = lines.next();) {
    const auto line = ib::parse_line(*text_line);
    if (!line) continue;
    if (line->is_heading) {
      is_in_switch = line->is_switch();
      if (!is_in_switch) continue;
      current = switch_of(line->guid, line->description);
      recorded.insert(current);
    } else if (is_in_switch && line->is_switch()) {
      fabric_.links.emplace_back(current, switch_of(line->guid, line->description));
      first_cable_to.try_emplace(fabric_.links.back().second, lines.number());
    } else if (is_in_switch && line->is_adapter()) {
      add_adapter(line->guid, line->description, current, {file, lines.number()});
    }
  }
  for (Fabric::SwitchIndex index = 0; index < fabric_.switches.size(); ++index) {
    if (!first_cable_to.contains(index) || recorded.contains(index)) continue;
    throw Error(fmt::format("{}:{}: switch {} has no record of its own", file,
                            first_cable_to[index], fabric_.switches[index].guid),
                "the dump is cut short: run ibnetdiscover again");
  }
  inventory_->is_fabric_dump = true;
}

void FabricReader::finish(Notices& notices) {
  if (!fabric_.machines.empty()) add_fabric_hosts(fabric_, *inventory_);
  if (!nameless_adapters_.empty()) {
    notices.note(
        fmt::format("left out {} with no host name", counted(nameless_adapters_.size(), "adapter")),
        "each switch with SHARP has one; on a host, rdma-ndd puts the name into the "
        "adapter's description");
  }
  if (!default_named_adapters_.empty()) {
    notices.note(fmt::format("left out {} with a default name such as localhost",
                             counted(default_named_adapters_.size(), "adapter")));
  }
}

}  // namespace slurmtopo::inventory
