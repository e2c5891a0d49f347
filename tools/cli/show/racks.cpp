#include "tools/output/views/racks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "parsers/hostlist/fold.hpp"
#include "parsers/inventory/reader.hpp"
#include "tools/cli/show/cluster_state.hpp"
#include "tools/cli/show/subject.hpp"
#include "tools/gen/node_aliases.hpp"
#include "tools/output/views/topology_views.hpp"
#include "tools/system/input_stream.hpp"

namespace slurmtopo::commands {
namespace {

/// NVLink domains are about blocks, whichever topology is the default.
const Topology& topology_of_racks(const Invocation& invocation, const Cluster& cluster,
                                  std::vector<std::string>& words) {
  const std::size_t word_count = words.size();
  const Topology* chosen = choose_topology(invocation, cluster, words);
  const bool is_named =
      invocation.has("topology") || invocation.has("partition") || words.size() < word_count;
  for (const Topology* other : cluster.loaded_topologies()) {
    if (!is_named && invocation.has("fabric") && !chosen->is_block()) chosen = other;
  }
  if (chosen == nullptr || chosen->units.empty()) {
    throw Error(fmt::format("Slurm {} loads no blocks or switches from this config",
                            cluster.release.name()),
                "'slurmtopo gen' makes a topology from an inventory, and 'slurmtopo lint' says why "
                "one is not loaded");
  }
  if (invocation.has("fabric") && !chosen->is_block())
    throw Error("--fabric compares NVLink domains with blocks, and this topology has none",
                "name a block topology with --topology");
  return *chosen;
}

std::optional<NodeId> tray_named(std::string_view name, const Cluster& cluster) {
  if (const auto node = cluster.find_node(name)) return node;
  const auto alias = cluster.derived<gen::NodeAliases>().find(name);
  return alias ? alias : cluster.names.find(name);
}

/// The reports point into `inventory`.
std::vector<views::TrayReport> read_trays(const Invocation& invocation, const Cluster& cluster,
                                          Inventory& inventory) {
  // The table names the trays of which the reader would warn.
  Notices unsaid;
  inventory::Reader reader({.source = "nvidia-smi"}, inventory, unsaid);
  for (const std::string& path : invocation.values("fabric")) {
    const std::size_t known = inventory.hosts.size();
    static_cast<void>(reader.read({sys::input_name(path), sys::open_stream(path)}));
    const auto is_tray = [&](const Host& host) {
      return tray_named(host.name, cluster).has_value();
    };
    if (std::ranges::any_of(std::span(inventory.hosts).subspan(known), is_tray)) continue;
    throw Error(sys::input_name(path) + " has no output of nvidia-smi from a node of this config",
                "save it with: pdsh -w NODES nvidia-smi --format=csv,noheader "
                "--query-gpu=fabric.clusterUuid,fabric.cliqueId");
  }
  std::map<NodeId, std::string_view> domain_of;
  NodeNames strangers;
  for (const Host& host : inventory.hosts) {
    if (const auto node = tray_named(host.name, cluster)) {
      std::string_view& domain = domain_of.try_emplace(*node, host.domain).first->second;
      if (domain != host.domain) domain = {};
    } else {
      strangers.intern(host.name);
    }
  }
  if (strangers.size() > 0)
    invocation.console().note("the output of nvidia-smi has hosts that are not nodes: " +
                              fold_briefly(strangers.all(), cluster.release));
  std::vector<views::TrayReport> trays;
  trays.reserve(domain_of.size());
  for (const auto& [node, domain] : domain_of) trays.push_back({node, domain});
  return trays;
}

std::optional<std::uint32_t> min_usable_of(const Invocation& invocation) {
  // 0 leaves only the fabric to check.
  return invocation.value("min-usable") == "0" ? 0 : invocation.count("min-usable");
}

/// A rack that has lost all its nodes has none that is marked, so it is found by its name, or by
/// that of a switch above it.
void keep_racks_asked_about(views::RackReport& report, const std::set<std::string>& names) {
  const std::vector<views::Unit>& units = report.overview->units;
  std::vector<const views::Unit*> pending;
  for (const views::Unit& unit : units) {
    if (names.contains(unit.name)) pending.push_back(&unit);
  }
  std::set<const views::Unit*> named;
  while (!pending.empty()) {
    const views::Unit* unit = pending.back();
    pending.pop_back();
    if (!named.insert(unit).second) continue;
    for (const std::uint32_t child : unit->children) pending.push_back(&units[child]);
  }
  std::erase_if(report.racks, [&named](const views::RackHealth& health) {
    return health.rack->marked.empty() && !named.contains(health.rack);
  });
  if (report.racks.empty())
    throw Error("the hostlist names no rack, and no node that is in one",
                "'slurmtopo show racks' without a hostlist shows them all");
}

void name_what_is_unchecked(const views::RackReport& report, bool gives_verdict, Console& console) {
  const Cluster& cluster = *report.overview->cluster;
  if (gives_verdict && !report.is_live)
    console.note("the states of nodes are not checked", "--live asks the controller for them");
  if (const NodeSet nodes = union_of(report.racks, &views::RackHealth::unreported); !nodes.empty())
    console.warn("NVLink is not checked where the output of nvidia-smi lacks a node: " +
                 fold_briefly(nodes, cluster));
}

Exit check_racks(const views::RackReport& report, Console& console) {
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(report.racks, &views::RackHealth::needs_a_person));
  if (count == 0) return Exit::done;
  console.say(fmt::format("{} attention.", counted(count, "rack needs", "racks need")));
  return Exit::found;
}

}  // namespace

Exit show_racks(Invocation& invocation) {
  allow_only(invocation,
             {"topology", "partition", "live", "nodes", "fabric", "check", "min-usable"},
             {"text", "json", "prometheus", "map", "svg"});
  const views::RackQuestion question{min_usable_of(invocation), invocation.count("nodes")};
  if (question.job_size && !invocation.has("live"))
    throw Error("--nodes counts the jobs that could start now, and so needs --live", "add --live");
  auto files = read_for_topology(invocation);
  if (files->has_dynamic_nodes() && invocation.has("check") && !invocation.has("live"))
    throw Error("--check cannot count dynamic nodes from the files",
                "--live asks the controller for them");
  const ClusterState state(invocation, std::move(files), ClusterState::Focus::places);
  const Cluster& cluster = state.cluster();
  Console& console = invocation.console();
  std::vector<std::string> words(invocation.operands().begin() + 1, invocation.operands().end());
  const Topology& topology = topology_of_racks(invocation, cluster, words);
  std::optional<NodeSet> marked;
  std::set<std::string> named_units;
  if (!words.empty())
    marked = typed_nodes(invocation, cluster, words, "name racks, or nodes in them", &named_units);
  if (!invocation.has("live")) warn_if_fatal(cluster, console);
  const views::Overview overview(cluster, topology, marked, state.states());
  views::RackReport report = views::rack_report(overview, state.states(), question);
  Inventory inventory;
  if (invocation.has("fabric"))
    views::compare_fabric(report, read_trays(invocation, cluster, inventory));
  if (marked) keep_racks_asked_about(report, named_units);
  const std::string format = invocation.value("format").value_or("text");
  if (format == "json") {
    console.print(views::racks_json(report));
  } else if (format == "prometheus") {
    console.print(views::racks_prometheus(report));
  } else if (format != "text") {
    console.print(format == "svg" ? views::draw_svg(overview)
                                  : views::draw_map(overview, console.palette()));
  } else if (invocation.has("check") && console.is_quiet()) {
    console.print(views::rack_problems_text(report));
  } else {
    console.print(views::racks_text(report, console.palette()));
  }
  name_what_is_unchecked(report, invocation.has("check") || format == "prometheus", console);
  return invocation.has("check") ? check_racks(report, console) : Exit::done;
}

}  // namespace slurmtopo::commands
