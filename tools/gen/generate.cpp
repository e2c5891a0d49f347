#include "tools/gen/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/base/error.hpp"
#include "model/releases/topology.hpp"
#include "parsers/topology/draft_reader.hpp"
#include "tools/gen/roster.hpp"
#include "tools/gen/topologies.hpp"

namespace slurmtopo::gen {
namespace {

/// What Slurm calls the topology of a topology.conf.
constexpr std::string_view conf_topology_name = "default";

bool was_generated(const DraftTopology& topology) {
  return std::ranges::any_of(topology.units,
                             [](const DraftUnit& unit) { return !unit.source_id.empty(); });
}

/// What gen made last time, as far as the inventory can give it; else blocks where it can.
std::vector<TopologyKind> choose_kinds(const TopologyDraft& deployed, const Members& members) {
  const auto has = [&deployed](TopologyKind kind, bool must_be_generated) {
    return std::ranges::any_of(deployed.topologies, [=](const DraftTopology& topology) {
      return topology.kind == kind && (!must_be_generated || was_generated(topology));
    });
  };
  using enum TopologyKind;
  if (members.is_fabric_dump && !members.have_domains())
    return {has(block, true) && !has(tree, false) ? block : tree};
  if (!members.have_domains()) return {has(tree, false) && !has(block, false) ? tree : block};
  if (!has(tree, true)) return {block};
  if (!has(block, false)) return {tree};
  return members.have_switches() ? std::vector{block, tree} : std::vector{block};
}

/// The one with that name; with no name, the one of that kind that has most of the inventory.
DraftTopology* find_topology(TopologyDraft& draft, TopologyKind kind, std::string_view name,
                             const Members& members) {
  DraftTopology* best = nullptr;
  NodeSet listed;
  const auto rank = [&](const DraftTopology& topology) {
    if (listed.empty()) listed = members.nodes();
    return std::tuple((nodes_in(topology) & listed).size(), was_generated(topology),
                      topology.is_default);
  };
  for (DraftTopology& topology : draft.topologies) {
    if (name.empty() ? topology.kind != kind : topology.name != name) continue;
    if (topology.kind != kind) {
      throw Error(fmt::format("the deployed topology {} is of kind {}, not {}", quote(name),
                              to_string(topology.kind), to_string(kind)),
                  "give another --topology-name, or start anew with --fresh");
    }
    if (best == nullptr || rank(topology) > rank(*best)) best = &topology;
  }
  return best;
}

std::string name_for_new_topology(const TopologyDraft& draft, TopologyKind kind, bool is_only_one,
                                  const Cluster& cluster) {
  std::set<std::string_view> wanted;
  for (const Partition& partition : cluster.partitions) {
    if (const Field* field = partition.entry.find("Topology")) wanted.insert(field->value);
  }
  if (is_only_one) return std::string(wanted.size() == 1 ? *wanted.begin() : conf_topology_name);
  std::string name(to_string(kind));
  while (std::ranges::find(draft.topologies, name, &DraftTopology::name) != draft.topologies.end())
    name += "-new";
  return name;
}

/// A topology.conf holds one topology, and a plugin reads only lines of its own kind.
void keep_only_kinds(TopologyDraft& draft, std::span<const TopologyKind> kinds, Notices& notices) {
  std::erase_if(draft.topologies, [&](const DraftTopology& topology) {
    if (std::ranges::find(kinds, topology.kind) != kinds.end()) return false;
    notices.warn(fmt::format("this {} topology replaces the deployed {} topology",
                             to_string(kinds.front()), to_string(topology.kind)),
                 "to have both, pass --topology block,tree");
    return true;
  });
}

void require_release_for(const Generated& result, const Release& release) {
  const auto require = [&release](const Behaviour& behaviour, std::string_view what,
                                  std::string_view instead) {
    if (release.has(behaviour)) return;
    throw Error(fmt::format("Slurm {} ({}) has no {}", release.name(), release.reason(), what),
                fmt::format("it needs {}: name the release with --slurm-version, or pass {}",
                            to_string(behaviour), instead));
  };
  if (result.format == TopologyFormat::yaml)
    require(behaviour::topology_yaml, "topology.yaml", "--format conf");
  if (std::ranges::count(result.draft.topologies, TopologyKind::block, &DraftTopology::kind) > 0) {
    require(behaviour::block_plugin, "block topology", "--topology tree");
  }
}

void note_lost_link_speeds(const Generated& result, Notices& notices) {
  for (const DraftTopology& topology : result.draft.topologies) {
    if (result.format == TopologyFormat::yaml &&
        std::ranges::any_of(topology.units,
                            [](const DraftUnit& unit) { return unit.link_speed.has_value(); })) {
      notices.note("dropped LinkSpeed, which topology.yaml lacks and Slurm does not use");
    }
  }
}

/// Drops the other topologies, with a warning.
void fit_into_conf(TopologyDraft& draft, const DraftTopology& chosen, Notices& notices) {
  if (draft.topologies.size() == 1) return;
  notices.warn(fmt::format("topology.conf holds one topology: it has {}, and lacks {}",
                           quote(chosen.name), counted(draft.topologies.size() - 1, "other")));
  draft.topologies = {DraftTopology(chosen)};
}

DraftTopology& find_or_add_topology(TopologyDraft& draft, TopologyKind kind, std::string_view name,
                                    bool is_only_kind, const Members& members,
                                    const Context& context) {
  if (DraftTopology* topology = find_topology(draft, kind, name, members)) return *topology;
  const bool is_first = draft.topologies.empty();
  draft.topologies.push_back(
      {.name = name.empty()
                   ? name_for_new_topology(draft, kind, is_first && is_only_kind, *context.cluster)
                   : std::string(name),
       .is_default = is_first,
       .kind = kind});
  if (!is_first) {
    context.notices->note(
        fmt::format("the {} topology is not the cluster's default", to_string(kind)),
        fmt::format("a partition uses it with Topology={}",
                    printable(draft.topologies.back().name)));
  }
  return draft.topologies.back();
}

TopologyFormat choose_format(bool is_from_yaml, std::size_t kinds, const Options& options) {
  const bool needs_yaml = is_from_yaml || kinds > 1 || !options.topology_names.empty();
  if (options.format == TopologyFormat::conf && kinds > 1) {
    throw Error("topology.conf cannot hold both blocks and a tree",
                "pass --format yaml, or choose one with --topology");
  }
  return options.format.value_or(needs_yaml ? TopologyFormat::yaml : TopologyFormat::conf);
}

TopologyDraft starting_draft(const TopologyFile* file, const Context& context) {
  if (file == nullptr) {
    return {
        .header = {
            "# From slurmtopo gen, which keeps comments, names and order when it runs again.", ""}};
  }
  if (file->format == TopologyFormat::conf && !context.cluster->topology_lines->includes.empty()) {
    context.notices->note("the result holds the lines that topology.conf includes, and no Include");
  }
  return read_draft(*context.cluster, *file);
}

}  // namespace

Generated generate(Inventory& inventory, const TopologyFile* deployed, const Context& context) {
  const Options& options = context.options;
  Generated result{starting_draft(deployed, context)};
  TopologyDraft& draft = result.draft;
  const Members members = select_members(inventory, context);
  result.kinds = options.kinds.empty() ? choose_kinds(draft, members) : options.kinds;
  const std::vector<TopologyKind>& kinds = result.kinds;
  const bool is_from_yaml = deployed != nullptr && deployed->format == TopologyFormat::yaml;
  result.format = choose_format(is_from_yaml, kinds.size(), options);
  if (!is_from_yaml) keep_only_kinds(draft, kinds, *context.notices);
  std::vector<std::string> names = options.topology_names;
  names.resize(kinds.size());
  for (std::size_t index = 0; index < kinds.size(); ++index) {
    // A topology.conf has no name to look for: its topology takes the one that is given.
    for (DraftTopology& topology : draft.topologies) {
      if (!is_from_yaml && topology.kind == kinds[index] && !names[index].empty())
        topology.name = names[index];
    }
    DraftTopology& topology = find_or_add_topology(draft, kinds[index], names[index],
                                                   kinds.size() == 1, members, context);
    require_release_for(result, context.cluster->release);
    topology.yaml.clear();
    const auto update = topology.kind == TopologyKind::block ? update_blocks : update_tree;
    update(topology, members, context);
    if (result.format == TopologyFormat::conf) fit_into_conf(draft, topology, *context.notices);
  }
  note_lost_link_speeds(result, *context.notices);
  return result;
}

Generated convert(const TopologyFile& file, const Context& context) {
  const Options& options = context.options;
  const bool is_from_conf = file.format == TopologyFormat::conf;
  Generated result{
      starting_draft(&file, context),
      options.format.value_or(is_from_conf ? TopologyFormat::yaml : TopologyFormat::conf)};
  std::vector<DraftTopology>& topologies = result.draft.topologies;
  std::erase_if(topologies, [&](const DraftTopology& topology) {
    return (!options.kinds.empty() && std::ranges::count(options.kinds, topology.kind) == 0) ||
           (!is_from_conf && !options.topology_names.empty() &&
            std::ranges::count(options.topology_names, topology.name) == 0);
  });
  const std::string path = printable(context.cluster->sources[file.file].path.native());
  if (topologies.empty()) {
    throw Error(path + " holds no such topology",
                "a conversion keeps the kind: check --topology and --topology-name");
  }
  if (topologies.size() > 1 && (is_from_conf || result.format == TopologyFormat::conf)) {
    throw Error(
        fmt::format("{} has {} topologies, and topology.conf holds one", path, topologies.size()),
        "choose it with --topology-name or --topology");
  }
  DraftTopology& first = topologies.front();
  if (is_from_conf && !options.topology_names.empty()) first.name = options.topology_names.front();
  if (result.format == TopologyFormat::conf &&
      (first.kind == TopologyKind::flat || first.kind == TopologyKind::torus3d)) {
    throw Error(fmt::format("topology.conf cannot hold a {} topology", to_string(first.kind)),
                "keep it in topology.yaml");
  }
  require_release_for(result, context.cluster->release);
  note_lost_link_speeds(result, *context.notices);
  return result;
}

}  // namespace slurmtopo::gen
