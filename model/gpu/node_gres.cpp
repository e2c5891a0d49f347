#include "model/gpu/node_gres.hpp"

#include <algorithm>

namespace slurmtopo {
namespace {

std::optional<Gres> parse_gres_item(std::string_view text) {
  // A socket binding, as in gpu:4(S:0-1), says nothing that is used here.
  std::vector<std::string_view> words = split(text.substr(0, text.rfind('(')), ":");
  if (words.empty()) return std::nullopt;
  Gres item{.name = words.front(), .text = text};
  if (words.size() > 1 && is_digit(words.back().front())) {
    const auto count = parse_gres_count(words.back());
    if (!count) return std::nullopt;
    item.count = *count;
    words.pop_back();
  }
  const auto type = std::find_if(words.begin() + 1, words.end(), [](std::string_view word) {
    return !equal_ignoring_case(word, "no_consume");
  });
  if (type != words.end()) item.type = *type;
  return item;
}

}  // namespace

std::optional<std::uint64_t> parse_gres_count(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  auto count = parse_decimal(text.substr(0, digits));
  const std::string suffix = to_lower(text.substr(digits));
  if (!count || suffix.empty()) return count;
  const std::size_t power = std::string_view("kmgtp").find(suffix.front());
  const std::string unit = suffix.substr(1);
  if (power == std::string_view::npos || (!unit.empty() && unit != "ib" && unit != "b")) {
    return std::nullopt;
  }
  for (std::size_t step = 0; step <= power; ++step) *count *= unit == "b" ? 1000 : 1024;
  return count;
}

std::vector<Gres> parse_gres(std::string_view value) {
  std::vector<Gres> items;
  for (const std::string_view text : split(value)) {
    if (const auto item = parse_gres_item(text)) items.push_back(*item);
  }
  return items;
}

NodeGres::NodeGres(const Cluster& cluster)
    : declared_(split(cluster.setting_value("GresTypes"))),
      may_declare_any_(declared_.empty() &&
                       !(cluster.slurm_conf && cluster.slurm_conf->is_complete)) {
  std::ranges::sort(declared_);
  for (const NodeKind& kind : cluster.node_kinds) {
    const auto [known, is_new] = by_value_.try_emplace(kind.entry.value("Gres"));
    if (!is_new) continue;
    known->second = parse_gres(known->first);
    std::erase_if(known->second, [this](const Gres& item) { return !is_declared(item.name); });
  }
}

std::span<const Gres> NodeGres::of(const NodeKind& kind) const {
  return by_value_.at(kind.entry.value("Gres"));
}

bool NodeGres::is_declared(std::string_view name) const {
  return may_declare_any_ || std::ranges::binary_search(declared_, name);
}

std::optional<std::string_view> NodeGres::declared_as(std::string_view name) const {
  if (is_declared(name)) return name;
  const auto found = std::ranges::find_if(
      declared_, [name](std::string_view declared) { return equal_ignoring_case(declared, name); });
  return found != declared_.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace slurmtopo
