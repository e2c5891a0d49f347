#include "tools/cli/expand/names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/releases/controller.hpp"
#include "model/topology/resolved.hpp"
#include "parsers/hostlist/node_list.hpp"

namespace slurmtopo::commands {
namespace {

/// A list that was saved on Windows or pasted from a page holds what nobody can see or means.
void check_visible(std::string_view text, std::string_view origin) {
  // Without branches, so that the compiler takes many bytes a step.
  unsigned char odd_bytes = 0;
  for (const char c : text)
    odd_bytes |= static_cast<unsigned char>((c < ' ' || c > '~') && c != '\n');
  if (odd_bytes == 0) return;
  for (const std::string_view word : split(text, ", \t\n")) {
    if (printable(word) == word) continue;
    const auto offset = static_cast<std::size_t>(word.data() - text.data());
    throw Error(fmt::format("{}:{}: {} holds an invisible character, or is not UTF-8", origin,
                            position_in(text, offset).line, quote(word)),
                "retype the name, or save the list as UTF-8");
  }
}

bool calls_known_function(std::string_view name) {
  const std::string_view function = name.substr(0, name.find('{'));
  return function == "block" || function == "blockwith" || function == "switch" ||
         function == "switchwith" || function == "feature";
}

}  // namespace

const Cluster& TypedHostlists::cluster() {
  if (cluster_ == nullptr)
    cluster_ =
        &state_.emplace(*invocation_, invocation_->read_whole_config(), ClusterState::Focus::places)
             .cluster();
  return *cluster_;
}

const Cluster* TypedHostlists::config_with_units() {
  if (cluster_ == nullptr && !glimpse_) {
    glimpse_.emplace();
    try {
      glimpse_ = invocation_->site().read();
    } catch (const Error&) {
      // Plain names need no config.
      return nullptr;
    }
  }
  const Cluster* config = cluster_ != nullptr ? cluster_ : glimpse_->get();
  return config != nullptr && !config->loaded_topologies().empty() ? config : nullptr;
}

void TypedHostlists::expand_unit(std::string_view name, const HostVisitor& visit) {
  const NodeSet* members = nodes_of_unit(name, cluster());
  if (members == nullptr) {
    visit(name);
    return;
  }
  units_.emplace(name);
  NodeSet nodes = *members;
  for (const ResolvedTopology& topology : resolved_topologies(cluster())) {
    const auto unit = topology.index_of.find(name);
    if (takes_listed_names_ && unit != topology.index_of.end())
      nodes = nodes | topology.written->units[unit->second].nodes.undefined;
  }
  for (const std::string_view node : names_in_order(nodes, cluster())) visit(printable(node));
}

NodeSet TypedHostlists::call(std::string_view function) {
  const auto nodes =
      function.ends_with('}') ? call_hostlist_function(function, cluster()) : std::nullopt;
  if (nodes && (function.starts_with("block{") || function.starts_with("switch{"))) {
    const std::string_view rest = function.substr(function.find('{') + 1);
    units_.emplace(rest.substr(0, rest.find('}')));
  }
  if (nodes && (!nodes->empty() || !function.starts_with("feature"))) return *nodes;
  throw Error(fmt::format("{} names nothing in the config in {}", quote(function),
                          quote(cluster().directory.native())),
              "'slurmtopo show topology' lists the blocks and switches that Slurm loads; names and "
              "features keep their case");
}

void TypedHostlists::expand_one(const Typed& typed, const HostVisitor& visit) {
  const Release& release = invocation_->site().release;
  // A list on stdin is another command's, and may be long.
  const bool may_name_units = cluster_ != nullptr || typed.origin == "hostlist";
  const Cluster* config =
      visit && (may_name_units || is_hostlist_function(typed.text)) ? config_with_units() : nullptr;
  if (!is_hostlist_function(typed.text) && config == nullptr) {
    expand_hostlist_or_throw(typed.text, release, typed.origin, visit);
    return;
  }
  expand_hostlist_or_throw(typed.text, release, typed.origin, [&](std::string_view name) {
    if (is_hostlist_function(name) && calls_known_function(name)) {
      const NodeSet nodes = call(name);
      if (!visit) return;
      for (const std::string_view node : names_in_order(nodes, cluster())) visit(printable(node));
    } else if (is_hostlist_function(name) &&
               release.has(behaviour::hostnames_refuses_unknown_function)) {
      throw Error(fmt::format("{}: {} is not a hostlist function", typed.origin, quote(name)),
                  "put ranges in square brackets; the functions are block, blockwith, switch, "
                  "switchwith and feature");
    } else if (config != nullptr && nodes_of_unit(name, *config) != nullptr) {
      expand_unit(name, visit);
    } else if (visit) {
      visit(name);
    }
  });
}

void TypedHostlists::expand(const std::vector<std::string>& words, const HostVisitor& visit) {
  std::vector<Typed> hostlists;
  for (const std::string& word : words) {
    Typed typed = word == "-" ? Typed{sys::read_input(word), "<stdin>"} : Typed{word, "hostlist"};
    if (typed.text.starts_with(byte_order_mark)) typed.text.erase(0, byte_order_mark.size());
    if (typed.text.find('\r') != std::string::npos) std::ranges::replace(typed.text, '\r', ' ');
    check_visible(typed.text, typed.origin);
    hostlists.push_back(std::move(typed));
  }
  if (hostlists.size() > 1 || std::ranges::any_of(hostlists, is_hostlist_function, &Typed::text)) {
    for (const Typed& typed : hostlists) expand_one(typed, {});
  }
  for (const Typed& typed : hostlists) expand_one(typed, visit);
}

std::vector<std::string_view> names_in_order(const NodeSet& nodes, const Cluster& cluster) {
  auto names = cluster.names.of(nodes);
  if (!std::ranges::is_sorted(names, natural_less)) std::ranges::sort(names, natural_less);
  return names;
}

}  // namespace slurmtopo::commands
