#include "tools/gen/members.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "model/base/error.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "tools/gen/name_patterns.hpp"
#include "tools/gen/node_aliases.hpp"
#include "tools/gen/switch_paths.hpp"

namespace slurmtopo::gen {
namespace {

bool has_place(const Host& host) {
  return !host.domain.empty() || !host.pod.empty() ||
         !std::ranges::all_of(host.switches, &std::string_view::empty);
}

/// The name that the config has for the host, else the inventory's.
std::string_view node_name_of(const Host& host, const Inventory& inventory,
                              const Context& context) {
  std::string_view name = host.name;
  if (!inventory.names.empty()) {
    auto mapped = inventory.names.find(host.id);
    if (mapped == inventory.names.end()) mapped = inventory.names.find(name);
    if (mapped != inventory.names.end()) name = mapped->second;
  }
  const Cluster& cluster = *context.cluster;
  if (cluster.node_count() > 0 && !name.empty() && !cluster.find_node(name)) {
    if (const auto node = cluster.derived<NodeAliases>().find(name)) return cluster.names[*node];
  }
  return context.options.short_names && !cluster.find_node(name) ? short_host_name(name) : name;
}

void merge_record(Host& known, const Host& record) {
  const auto merge = [&](std::string_view& first, std::string_view second, std::string_view what,
                         std::string_view help =
                             "a node has one place: list it once, from a fresh inventory") {
    if (first.empty()) first = second;
    if (second.empty() || first == second) return;
    throw Error(
        fmt::format("{}: node {} has two {}: {} here and {} at {}", to_string(record.place),
                    quote(record.name), what, quote(second), quote(first), to_string(known.place)),
        std::string(help));
  };
  merge(known.domain, record.domain, "domains");
  merge(known.pod, record.pod, "pods");
  merge(known.id, record.id, "instances",
        "choose a field that names each instance differently with --name-field");
  if (known.machine_type.empty()) known.machine_type = record.machine_type;
  // Sources differ in how far up they see, so two paths are compared from the leaf.
  auto level = known.switches.size();
  for (const std::string_view label : record.switches | std::views::reverse) {
    if (label.empty()) continue;
    while (level > 0 && known.switches[level - 1].empty()) --level;
    if (level == 0) {
      known.switches.insert(known.switches.begin(), label);
    } else {
      merge(known.switches[--level], label, "switches");
    }
  }
}

bool takes_only_defined(const Inventory& inventory, const Context& context) {
  const Cluster& cluster = *context.cluster;
  const bool is_wanted =
      context.options.only_defined.value_or(inventory.is_fabric_dump && cluster.slurm_conf);
  if (!is_wanted || cluster.knows_all_nodes) return is_wanted;
  if (!cluster.slurm_conf) {
    throw Error(fmt::format("--only-defined needs a slurm.conf, and {} has none",
                            quote(cluster.directory.native())),
                "name the config directory with -C DIR");
  }
  throw Error("cannot tell which nodes slurm.conf defines, since a part of it is unreadable",
              "mend what 'slurmtopo lint' reports, or pass --keep-undefined");
}

void require_safe_name(const Host& host) {
  if (const auto reason = unsafe_name_reason(host.name)) {
    throw Error(
        fmt::format("{}: {} cannot be a node name: {}", to_string(host.place), quote(host.name),
                    *reason),
        "rename the machine, give it another name with --names, or leave it out with --exclude");
  }
}

[[noreturn]] void refuse_no_members(const Members& members, std::size_t records, bool has_names) {
  if (records == 0) {
    throw Error("the inventory lists no machines",
                has_names ? "it only names instances: give the list that has their topology too"
                          : "check the project and the filters of the command that lists them");
  }
  if (members.nameless.size() < records) {
    throw Error(fmt::format("none of the {} is left", counted(records, "machine")),
                "check --include, --exclude and --only-defined against the names in the inventory");
  }
  throw Error(fmt::format("{}: no machine in the inventory has a name",
                          to_string(members.nameless.front().place)),
              members.nameless.front().id.empty() ? "say which field holds it with --name-field"
                                                  : "add the cloud's list of instances as a second "
                                                    "file, or a map of ids to names with --names");
}

}  // namespace

bool Members::have_domains() const {
  return std::ranges::any_of(all, [this](const Member& member) {
    return !member.host.domain.empty() || (!member.host.pod.empty() && !is_fabric_dump);
  });
}

bool Members::have_switches() const {
  return std::ranges::any_of(all,
                             [](const Member& member) { return !member.host.switches.empty(); });
}

Members select_members(Inventory& inventory, const Context& context) {
  Cluster& cluster = *context.cluster;
  const NamePatterns included(context.options.include, "--include");
  const NamePatterns excluded(context.options.exclude, "--exclude");
  const bool only_defined = takes_only_defined(inventory, context);
  std::vector<Host> records = std::move(inventory.hosts);
  Members members{.is_fabric_dump = inventory.is_fabric_dump,
                  .has_typed_labels = inventory.has_typed_labels};
  members.all.reserve(records.size());
  cluster.names.reserve(records.size());
  constexpr std::uint32_t unseen = ~0U;
  std::vector<std::uint32_t> member_of(cluster.names.size() + records.size(), unseen);
  NodeSetUnion undefined;
  for (Host& record : records) {
    record.name = node_name_of(record, inventory, context);
    if (record.name.empty()) {
      members.nameless.push_back(std::move(record));
      continue;
    }
    if (excluded.matches(record.name) ||
        (!context.options.include.empty() && !included.matches(record.name))) {
      continue;
    }
    const NodeId node = cluster.names.intern(record.name);
    if (only_defined && !cluster.is_defined(node)) {
      undefined.add(node);
      continue;
    }
    if (has_place(record)) require_safe_name(record);
    if (member_of[node] == unseen) {
      member_of[node] = static_cast<std::uint32_t>(members.all.size());
      members.all.push_back({node, std::move(record)});
    } else if (Host& known = members.all[member_of[node]].host; !has_place(known)) {
      known = std::move(record);
    } else if (has_place(record)) {
      merge_record(known, record);
    }
  }
  if (const NodeSet left_out = undefined.result(); !left_out.empty()) {
    context.notices->note(fmt::format("left out {} that slurm.conf does not define: {}",
                                      counted(left_out.size(), "host"),
                                      fold_briefly(left_out, cluster)));
  }
  if (members.all.empty()) refuse_no_members(members, records.size(), !inventory.names.empty());
  settle_switch_paths(members.all, inventory);
  return members;
}

void warn_of_skipped(const Members& members, const NodeSet& unplaced, std::string_view place,
                     const Context& context) {
  std::vector<std::string> parts;
  if (!unplaced.empty()) {
    parts.push_back(fmt::format("{} with no {} ({})", counted(unplaced.size(), "machine"), place,
                                fold_briefly(unplaced, *context.cluster)));
  }
  if (!members.nameless.empty()) {
    const Host& first = members.nameless.front();
    parts.push_back(
        fmt::format("{} with no name ({}{}{})", counted(members.nameless.size(), "machine"),
                    members.nameless.size() > 1 ? "first " : "",
                    first.id.empty() ? "at " : quote(first.id) + " at ", to_string(first.place)));
  }
  if (!parts.empty()) context.notices->warn(fmt::format("skipped {}", fmt::join(parts, " and ")));
}

}  // namespace slurmtopo::gen
