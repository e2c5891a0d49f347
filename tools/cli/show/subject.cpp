#include "tools/cli/show/subject.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "lint/engine/engine.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/cli/expand/names.hpp"

namespace slurmtopo::commands {

void allow_only(const Invocation& invocation, std::initializer_list<std::string_view> options,
                std::initializer_list<std::string_view> formats) {
  const std::string& subject = invocation.operands().front();
  const Command& show = *std::ranges::find(all_commands(), "show", &Command::name);
  for (const Option& option : show.options) {
    if (option.name == "format" || !invocation.has(option.name)) continue;
    if (std::ranges::find(options, option.name) == options.end()) {
      throw Error(fmt::format("'show {}' has no option --{}", subject, option.name),
                  "see 'slurmtopo show --help'");
    }
  }
  const std::string format = invocation.value("format").value_or("text");
  if (std::ranges::find(formats, format) == formats.end()) {
    throw Error(fmt::format("'show {}' has no format {}", subject, quote(format)),
                fmt::format("choose one of {}", fmt::join(formats, ", ")));
  }
}

void warn_if_fatal(const Cluster& cluster, Console& console) {
  const std::vector<lint::Finding> findings =
      lint::run_rules(cluster, {.least = lint::Level::fatal});
  const auto fatal = std::ranges::find(findings, lint::Level::fatal, &lint::Finding::level);
  if (fatal == findings.end()) return;
  console.warn(fmt::format("Slurm {} will not start with this config: {}", cluster.release.name(),
                           fatal->message),
               "'slurmtopo lint' says more");
}

NodeSet typed_nodes(const Invocation& invocation, const Cluster& cluster,
                    const std::vector<std::string>& hostlists, std::string_view help,
                    std::set<std::string>* units) {
  NodeSetUnion nodes;
  NodeNames unknown;
  TypedHostlists typed(invocation, &cluster);
  typed.expand(hostlists, [&](std::string_view name) {
    const auto node = cluster.knows_all_nodes ? cluster.find_node(name) : cluster.names.find(name);
    if (node) {
      nodes.add(*node);
    } else {
      unknown.intern(name);
    }
  });
  if (unknown.size() > 0) {
    throw Error("the config has no node " + fold_briefly(unknown.all(), cluster.release),
                cluster.has_dynamic_nodes() && !invocation.has("live")
                    ? "--live asks the controller for dynamic nodes"
                    : std::string(help));
  }
  if (units != nullptr) *units = typed.units();
  return nodes.result();
}

std::vector<const Partition*> named_partitions(const Invocation& invocation,
                                               const Cluster& cluster) {
  return partitions_named(cluster, invocation.values("partition"));
}

std::vector<const Partition*> partitions_named(const Cluster& cluster,
                                               const std::vector<std::string>& lists) {
  std::vector<const Partition*> named;
  std::set<const Partition*> seen;
  for (const std::string& list : lists) {
    for (const std::string_view name : split(list)) {
      if (const Partition* found = cluster.find_partition(name)) {
        if (seen.insert(found).second) named.push_back(found);
        continue;
      }
      std::vector<std::string_view> names;
      names.reserve(cluster.partitions.size());
      for (const Partition& partition : cluster.partitions) names.push_back(partition.name.value);
      throw Error("slurm.conf has no partition " + quote(name),
                  did_you_mean(name, names, "'slurmtopo show partition' lists them"));
    }
  }
  return named;
}

}  // namespace slurmtopo::commands
