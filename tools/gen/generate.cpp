#include "tools/gen/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/base/error.hpp"
#include "model/releases/topology.hpp"
#include "parsers/topology/draft_reader.hpp"
#include "tools/gen/cut_input.hpp"
#include "tools/gen/filter.hpp"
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

/// The one with that name; with no name, the one of that kind that has most of the inventory. A run
/// with no filter is first of all for a topology that has none.
DraftTopology* find_topology(TopologyDraft& draft, TopologyKind kind, std::string_view name,
                             const Members& members, const Options& options) {
  DraftTopology* best = nullptr;
  NodeSet listed;
  const auto rank = [&](const DraftTopology& topology) {
    if (listed.empty()) listed = members.nodes();
    const std::uint32_t shared = (nodes_in(topology) & listed).size();
    const bool is_meant =
        shared > 0 && was_generated(topology) && filter_of(topology).include == options.include;
    return std::tuple(is_meant, shared, was_generated(topology), topology.is_default);
  };
  for (DraftTopology& topology : draft.topologies) {
    if (name.empty() ? topology.kind != kind : topology.name != name) continue;
    if (topology.kind != kind) {
      throw Error(fmt::format("the deployed topology {} is of kind {}, not {}", quote(name),
                              to_string(topology.kind), to_string(kind)),
                  "give another --topology-name, or start over with --fresh");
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

void drop_filters_from_conf(Generated& result, Notices& notices) {
  for (DraftTopology& topology : result.draft.topologies) {
    if (result.format != TopologyFormat::conf || filter_of(topology).empty()) continue;
    set_filter(topology, {});
    notices.warn("topology.conf cannot store the filter of " + quote(topology.name),
                 "set gen.include and gen.exclude in slurmtopo.toml");
  }
}

/// Drops the other topologies, with a warning.
void fit_into_conf(TopologyDraft& draft, const DraftTopology& chosen, Notices& notices) {
  if (draft.topologies.size() == 1) return;
  notices.warn(fmt::format("topology.conf can hold only one topology: kept {}, and dropped {}",
                           quote(chosen.name), counted(draft.topologies.size() - 1, "other")));
  draft.topologies = {DraftTopology(chosen)};
}

DraftTopology& find_or_add_topology(TopologyDraft& draft, TopologyKind kind, std::string_view name,
                                    bool is_only_kind, const Members& members,
                                    const Context& context) {
  if (DraftTopology* topology = find_topology(draft, kind, name, members, context.options))
    return *topology;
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
    context.notices->note(
        "the lines that topology.conf includes are copied into the result, and the Include is "
        "dropped");
  }
  return read_draft(*context.cluster, *file);
}

/// A filter that is given for one run must not keep later runs from the nodes of a topology.
bool takes_given_filter(const DraftTopology& topology, const Context& context) {
  const Options& options = context.options;
  const Filter given{options.include, options.exclude};
  if (given.empty()) return false;
  if (topology.units.empty() || options.topology_names.size() == 1) return true;
  const FilterMatcher matcher(given, *context.cluster);
  return options.kinds.size() == 1 && std::ranges::all_of(nodes_in(topology), [&](NodeId node) {
           return matcher.admits(context.cluster->names[node]);
         });
}

/// False if the filter that the topology remembers leaves nothing of the inventory for it.
bool update_topology(DraftTopology& topology, Generated& result, const Context& context) {
  const Members& listed = result.members;
  const bool is_block = topology.kind == TopologyKind::block;
  const std::optional<Members> filtered = filter_members(listed, topology, context);
  const Members& members = filtered ? *filtered : listed;
  if (filtered && !members.have_domains() && !members.have_switches()) return false;
  require_safe_names(members);
  const CutInputGuard guard(topology, members);
  const NodeSet deployed = nodes_in(topology);
  topology.yaml.clear();
  (is_block ? update_blocks : update_tree)(topology, members, context);
  guard.check(topology);
  if (context.options.prune)
    result.pruned =
        result.pruned | (deployed - nodes_in(topology) - members.nodes() - members.passed_over);
  return true;
}

/// Those that an earlier run made with a filter, and that this one has not come to.
bool update_filtered_topologies(Generated& result, const Context& context) {
  const Members& members = result.members;
  const Options& options = context.options;
  bool has_updated = false;
  for (DraftTopology& topology : result.draft.topologies) {
    const bool is_wanted =
        options.kinds.empty() || std::ranges::count(options.kinds, topology.kind) > 0;
    const bool can_be_made = topology.kind == TopologyKind::block
                                 ? members.have_domains()
                                 : topology.kind == TopologyKind::tree && members.have_switches();
    if (topology.yaml.empty() || !is_wanted || !can_be_made || filter_of(topology).empty())
      continue;
    has_updated = update_topology(topology, result, context) || has_updated;
  }
  return has_updated;
}

}  // namespace

Generated generate(Inventory& inventory, const TopologyFile* deployed, const Context& context) {
  const Options& options = context.options;
  Generated result{starting_draft(deployed, context)};
  TopologyDraft& draft = result.draft;
  result.members = select_members(inventory, context);
  const Members& members = result.members;
  result.kinds = options.kinds.empty() ? choose_kinds(draft, members) : options.kinds;
  const std::vector<TopologyKind>& kinds = result.kinds;
  const bool is_from_yaml = deployed != nullptr && deployed->format == TopologyFormat::yaml;
  result.format = choose_format(is_from_yaml, kinds.size(), options);
  if (!is_from_yaml) keep_only_kinds(draft, kinds, *context.notices);
  std::vector<std::string> names = options.topology_names;
  if (names.size() > kinds.size()) {
    context.notices->warn(fmt::format("--topology-name {} is not used, since gen makes only {}",
                                      quote(names[kinds.size()]),
                                      kinds.size() == 1 ? "one topology" : "two topologies"),
                          "give a name for each kind in --topology");
  }
  names.resize(kinds.size());
  bool has_updated = false;
  for (std::size_t index = 0; index < kinds.size(); ++index) {
    // A topology.conf has no name to look for: its topology takes the one that is given.
    for (DraftTopology& topology : draft.topologies) {
      if (!is_from_yaml && topology.kind == kinds[index] && !names[index].empty())
        topology.name = names[index];
    }
    DraftTopology& topology = find_or_add_topology(draft, kinds[index], names[index],
                                                   kinds.size() == 1, members, context);
    require_release_for(result, context.cluster->release);
    if (result.format == TopologyFormat::yaml && takes_given_filter(topology, context))
      set_filter(topology, {options.include, options.exclude});
    has_updated = update_topology(topology, result, context) || has_updated;
    if (result.format == TopologyFormat::conf) fit_into_conf(draft, topology, *context.notices);
  }
  if (result.format == TopologyFormat::yaml && options.topology_names.empty())
    has_updated = update_filtered_topologies(result, context) || has_updated;
  if (!has_updated) {
    throw Error("the filter stored in topology.yaml matches no machine in the inventory",
                "see its 'slurmtopo: include=' and 'exclude=' comments; --topology-name NAME with "
                "--include sets another");
  }
  drop_filters_from_conf(result, *context.notices);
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
  drop_filters_from_conf(result, *context.notices);
  note_lost_link_speeds(result, *context.notices);
  return result;
}

Generated set_alone(const TopologyFile* deployed, const Context& context) {
  const Options& options = context.options;
  Generated result{starting_draft(deployed, context)};
  const std::string name = options.topology_names.empty() ? "" : options.topology_names.front();
  DraftTopology* tree = find_topology(result.draft, TopologyKind::tree, name, {}, options);
  if (tree == nullptr || deployed == nullptr) {
    throw Error("there is no tree to take nodes out of",
                "name the config directory with -C DIR, or give an inventory to make a tree from");
  }
  result.kinds = {TopologyKind::tree};
  result.format = options.format.value_or(deployed->format);
  require_release_for(result, context.cluster->release);
  tree->yaml.clear();
  update_tree(*tree, {}, context);
  if (result.format == TopologyFormat::conf) fit_into_conf(result.draft, *tree, *context.notices);
  return result;
}

}  // namespace slurmtopo::gen
