#include "model/jobs/admission/rules.hpp"

#include <algorithm>

#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/cluster/values.hpp"
#include "model/jobs/placement.hpp"
#include "model/releases/scheduling.hpp"

namespace slurmtopo::jobs {
namespace {

Limit limit_of(const Value& value) {
  const auto number = std::min<std::uint64_t>(value.number().value_or(unlimited), no_limit);
  return {static_cast<Count>(number), value.span()};
}

/// 0 where it is not set, or unlimited.
Limit amount_of(const Value& value) {
  const Limit limit = limit_of(value);
  return limit.value == no_limit ? Limit{} : limit;
}

Memory memory_in(const Values& values, std::string_view per_node, std::string_view per_cpu) {
  if (const Limit size = amount_of(values[Key(per_node)]); size.value > 0) {
    return {size.value, false, per_node, size.span};
  }
  const Limit size = amount_of(values[Key(per_cpu)]);
  return size.value > 0 ? Memory{size.value, true, per_cpu, size.span} : Memory{};
}

/// Follows `_get_def_mem` and `_valid_pn_min_mem` in slurmctld/job_mgr.c, and `_set_gpu_defaults`
/// in plugins/select/cons_tres/job_test.c.
void read_defaults(const Values& own, const Values& global, PartitionRules& rules) {
  const auto memory = [&](std::string_view per_node, std::string_view per_cpu) {
    const Memory of_partition = memory_in(own, per_node, per_cpu);
    return of_partition.size > 0 ? of_partition : memory_in(global, per_node, per_cpu);
  };
  const auto amount = [&](Key key) {
    return amount_of(own[key].is_set() ? own[key] : global[key]);
  };
  rules.default_memory = memory("DefMemPerNode", "DefMemPerCPU");
  rules.most_memory = memory("MaxMemPerNode", "MaxMemPerCPU");
  rules.default_cpus_per_gpu = amount("DefCpuPerGPU");
  rules.default_memory_per_gpu = amount("DefMemPerGPU");
  if (own["DefaultTime"].number()) rules.default_time = limit_of(own["DefaultTime"]);
}

/// Follows `_setup_cr_type` in plugins/select/cons_tres/job_test.c.
void read_selection(const Values& own, const Values& global, PartitionRules& rules) {
  std::string words = to_lower(global["SelectTypeParameters"].text);
  if (!shares_nodes_by_resource(global.cluster())) {
    rules.tracks_memory = has_word(words, "cr_memory");
    return;
  }
  rules.takes_least_loaded = has_word(words, "cr_lln") || own["LLN"].is_on();
  rules.tracks_memory = tracks_memory(global.cluster());
  const auto unit_in = [](std::string_view list) {
    if (has_word(list, "cr_socket") || has_word(list, "cr_socket_memory")) return Unit::socket;
    return has_word(list, "cr_core") || has_word(list, "cr_core_memory") ? Unit::core : Unit::cpu;
  };
  rules.unit = unit_in(words);
  if (rules.unit == Unit::cpu || !own["SelectTypeParameters"].is_set()) return;
  words = to_lower(own["SelectTypeParameters"].text);
  rules.unit = unit_in(words);
  rules.tracks_memory = words.ends_with("_memory");
}

/// Follows `build_part_bitmap` in slurmctld/partition_mgr.c.
void count_nodes(const Cluster& cluster, NodeSet nodes, PartitionRules& rules) {
  rules.nodes = std::move(nodes);
  for (auto [node, end] : rules.nodes.runs()) {
    while (node < end) {
      const NodeId next = std::clamp(cluster.line_of(node).nodes.end, node + 1, end);
      const Count cpus = cluster.kind_of(node).layout.cpus;
      rules.cpus += cpus * (next - node);
      rules.most_cpus_of_a_node = std::max(rules.most_cpus_of_a_node, cpus);
      node = next;
    }
  }
  if (rules.nodes.empty()) return;
  rules.memory_of_first_node = static_cast<Count>(
      std::min<std::uint64_t>(cluster.kind_of(rules.nodes.front()).job_memory, no_limit));
}

PartitionRules read_partition(const Cluster& cluster, const Partition& partition) {
  PartitionRules rules = rules_without_nodes(cluster, partition);
  count_nodes(cluster, listed_nodes(cluster, partition.nodes) & cluster.all_nodes(), rules);
  const Placement placement(cluster, partition);
  rules.why_topology_is_not_modelled = placement.why_not_modelled();
  if (placement.kind() != TopologyKind::flat && placement.why_not_modelled().empty()) {
    rules.topology = &resolve(cluster, *cluster.topology_of(partition));
  }
  return rules;
}

/// Follows `_build_license_list` in slurmctld/licenses.c.
std::map<std::string_view, Limit> licenses_in(const Field* field) {
  std::map<std::string_view, Limit> licenses;
  if (field == nullptr) return licenses;
  for (const std::string_view item : split(field->value, ",;")) {
    const std::size_t colon = std::min(item.find_first_of(":="), item.size());
    const Count count = colon < item.size() ? leading_integer(item.substr(colon + 1)) : 1;
    Limit& total = licenses[item.substr(0, colon)];
    total = {total.value + std::clamp<Count>(count, 0, 0xFFFF'FFFF), field->span_of(item)};
  }
  return licenses;
}

}  // namespace

PartitionRules rules_without_nodes(const Cluster& cluster, const Partition& partition) {
  const Values own(cluster, partition);
  const Values global(cluster);
  PartitionRules rules{.partition = &partition,
                       .nodes_span = own["Nodes"].span(),
                       .state_span = own["State"].span(),
                       .least_nodes = amount_of(own["MinNodes"]),
                       .most_nodes = limit_of(own["MaxNodes"]),
                       .most_time = limit_of(own["MaxTime"]),
                       .most_cpus_per_node = limit_of(own["MaxCPUsPerNode"]),
                       .most_cpus_per_socket = limit_of(own["MaxCPUsPerSocket"]),
                       .tier = amount_of(own["PriorityTier"]).value,
                       .sharing = sharing_of(cluster, partition)};
  if (own["ReqResv"].is_on()) rules.needs_reservation = own["ReqResv"].span();
  if (const Field* alternate = own["Alternate"].field) rules.alternate = alternate->value;
  read_defaults(own, global, rules);
  read_selection(own, global, rules);
  return rules;
}

PartitionRules rules_on_node(const Cluster& cluster, PartitionRules rules, NodeId node) {
  count_nodes(cluster, NodeSet(NodeSet::Run{node, node + 1}), rules);
  rules.least_nodes = {};
  return rules;
}

Rules::Rules(const Cluster& of)
    : cluster(&of),
      default_partition(slurmtopo::default_partition(of)),
      shares_nodes(shares_nodes_by_resource(of)),
      tracks_gres(Values(of)["SelectType"].has("select/cons_tres")),
      has_database(slurmtopo::has_database(of)),
      version_(of.release.version()) {
  const Values values(of);
  if (values["EnforcePartLimits"].has("any")) enforce = Enforce::any;
  if (values["EnforcePartLimits"].has("all")) enforce = Enforce::all;
  has_one_task_per_core = values["SelectTypeParameters"].has("CR_ONE_TASK_PER_CORE");
  enforces_binding = values["SelectTypeParameters"].has("ENFORCE_BINDING_GRES");
  preempts = !values["PreemptType"].words().empty();
  takes_any_feature = values["SchedulerParameters"].has("ignore_prefer_validation") ||
                      values["SchedulerParameters"].has("ignore_constraint_validation");
  may_bind_gpus = of.gres_conf && std::ranges::any_of(of.gres_conf->fields, [](const Field& field) {
                    return field.key == "Cores" || field.key == "CPUs" || field.key == "AutoDetect";
                  });
  for (const Value& plugins : {values["JobSubmitPlugins"], values["CliFilterPlugins"]}) {
    for (const std::string& name : plugins.words()) {
      if (name == "job_submit/require_timelimit") {
        needs_time_limit = plugins.span();
      } else if (name == "job_submit/all_partitions") {
        tries_all_partitions = true;
      } else {
        filters.push_back(name);
      }
    }
  }
  array_limit = limit_of(values["MaxArraySize"]);
  job_limit = limit_of(values["MaxJobCount"]);
  for (const std::string& name : values["GresTypes"].words()) gres_names.insert(name);
  gres_names_span = values["GresTypes"].span();
  licenses = licenses_in(values["Licenses"].field);
  for (const Partition& each : of.partitions) by_name_[each.name.value] = &each;
}

const PartitionRules* Rules::partition(std::string_view name) const {
  const auto named = by_name_.find(name);
  if (named == by_name_.end()) return nullptr;
  const auto [rules, is_new] = read_.try_emplace(named->second);
  if (is_new) rules->second = read_partition(*cluster, *named->second);
  return &rules->second;
}

}  // namespace slurmtopo::jobs
