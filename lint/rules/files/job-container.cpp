#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "lint/rules/files/shared/sound_conf.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"
#include "model/releases/files.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "parsers/plugins/node_settings.hpp"

namespace slurmtopo::lint::job_container {
namespace {

using Group = NodeSettings::Group;

constexpr std::string_view stops = "slurmd will not start";
constexpr std::string_view is_off = "jobs there get no private /tmp";

/// namespace/tmpfs/read_jcconf.c and namespace/linux/read_nsconf.c
class Checker {
 public:
  Checker(const Cluster& cluster, const ConfFile& conf, std::string_view name)
      : cluster_(&cluster),
        conf_(&conf),
        is_yaml_(name.ends_with(".yaml")),
        settings_(cluster, conf, name) {}

  void check(Report& report) {
    NodeSetUnion named;
    for (const Group& group : settings_.groups()) {
      const NodeSet nodes = nodes_of(group);
      named.add(nodes);
      // A line is dead if no slurmd goes by any of its names.
      const bool is_live =
          !nodes.empty() || !cluster_->knows_all_nodes || cluster_->has_dynamic_nodes();
      if (!is_live) continue;
      live_.insert(group.lines.begin(), group.lines.end());
      check_group(&group, nodes);
    }
    const NodeSet rest = cluster_->all_nodes() - named.result();
    if (!rest.empty() || settings_.groups().empty() ||
        settings_.find(nullptr, "BasePath").field != nullptr)
      check_group(nullptr, rest);
    for (const Record& line : conf_->records) check_line(line);
    findings_.move_to(report);
  }

 private:
  [[nodiscard]] NodeSet nodes_of(const Group& group) const {
    std::vector<NodeSet::Run> runs;
    for (const std::string& host : group.hosts) {
      if (const auto node = cluster_->find_node(host)) runs.push_back({*node, *node + 1});
    }
    return NodeSet(std::move(runs));
  }

  void add(Span span, std::string message, Level level, std::string_view effect, std::string help) {
    findings_.add({.span = span,
                   .message = std::move(message),
                   .given_level = level,
                   .effect = std::string(effect),
                   .help = std::move(help)});
  }

  void check_line(const Record& line) {
    const Field& head = line.head();
    if (line.is("NodeName") && !live_.contains(&line)) {
      const auto fault = check_hostlist(head.value, cluster_->release).fault;
      add(head.span, fmt::format("{} matches no node in slurm.conf", quote(head.value)),
          Level::warning, "the line has no effect",
          fault ? fault->help : "name nodes as their NodeName lines do");
    } else if (is_yaml_) {
      return;
    } else if (line.is("NodeName") && line.find("BasePath") == nullptr) {
      add(head.name_span(), "a NodeName line of job_container.conf has no BasePath", Level::error,
          "slurmd will not start on these nodes",
          "add BasePath to the line; BasePath=none turns the plugin off");
    } else if (head.key.is_any_of({"CloneNSEpilog", "CloneNSScript"})) {
      add(head.name_span(),
          fmt::format("{} has no effect on a line of its own", printable(head.name)),
          Level::warning, "the script is never run", "move it to the BasePath or NodeName line");
    }
  }

  void check_group(const Group* group, const NodeSet& nodes) {
    const auto [line, base] = settings_.find(group, "BasePath");
    if (base == nullptr) {
      if (group == nullptr || is_yaml_) report_no_base(nodes);
      return;
    }
    const Field* own =
        group != nullptr && !is_yaml_ ? group->lines.back()->find("BasePath") : nullptr;
    if (own != nullptr && own->value != base->value) {
      findings_.add({.span = own->span,
                     .message = "a later BasePath line overrides this one",
                     .given_level = Level::warning,
                     .related = {{base->span, "this one is used"}},
                     .effect = "these nodes use the later path",
                     .help = "put the line for all nodes first"});
    }
    if (starts_with_ignoring_case(base->value, "none") &&
        !cluster_->release.has(behaviour::every_node_needs_base_path))
      return;
    if (!base->value.starts_with('/')) {
      add(base->span, fmt::format("the base path {} is not absolute", quote(base->value)),
          Level::error, "jobs fail to start", "start it with '/'");
    }
    if (cluster_->release.has(behaviour::container_dirs)) {
      check_directories(group, *base);
    } else if (line->is("BasePath") &&
               (is_within(base->value, "/tmp") || is_within(base->value, "/dev/shm"))) {
      add(base->span, "BasePath is inside /tmp or /dev/shm", Level::error, stops,
          "choose another directory");
    }
  }

  void check_directories(const Group* group, const Field& base) {
    const Field* structured = settings_.find(group, "dir_confs").field;
    const Field* listed = structured != nullptr ? structured : settings_.find(group, "Dirs").field;
    const bool is_strict = is_yaml_ && cluster_->release.has(behaviour::namespace_dir_confs);
    std::set<std::string_view> seen;
    for (std::string_view path : split(listed != nullptr ? listed->value : "/tmp,/dev/shm",
                                       structured != nullptr ? ";" : ",")) {
      if (structured != nullptr) path = trim(path.substr(0, path.find(" {")));
      if (is_strict ? is_within(path, base.value) : path.starts_with(base.value)) {
        add(base.span,
            fmt::format("the private directory {} starts with the base path {}", quote(path),
                        quote(base.value)),
            Level::error,
            fmt::format("{}, unless it was built with --enable-multiple-slurmd", stops),
            "choose a base path outside the jobs' private directories");
      }
      if (listed == nullptr) continue;
      if (!seen.insert(path).second && is_strict)
        add(listed->span, fmt::format("{} is listed twice", quote(path)), Level::error, stops,
            "remove one");
      if (!path.starts_with('/')) {
        add(listed->span, fmt::format("the private directory {} is not absolute", quote(path)),
            Level::error, "jobs fail to start",
            "start it with '/', and put no space after a comma");
      }
    }
  }

  void report_no_base(const NodeSet& nodes) {
    const bool is_needed = cluster_->release.has(behaviour::every_node_needs_base_path);
    const bool has_any = Record{.fields = conf_->fields}.find("BasePath") != nullptr;
    // Leaving some nodes out is the documented way to spare them.
    const Level level = has_any ? Level::note : Level::warning;
    add({conf_->file, 0, 0},
        has_any && !nodes.empty()
            ? fmt::format("there is no base path for {}", fold_briefly(nodes, *cluster_))
            : "there is no base path",
        is_needed ? Level::error : level, is_needed ? stops : is_off,
        is_yaml_ ? "set base_path under defaults" : "add a BasePath line above the NodeName lines");
  }

  const Cluster* cluster_;
  const ConfFile* conf_;
  bool is_yaml_;
  NodeSettings settings_;
  std::set<const Record*> live_;
  FoldedFindings findings_;
};

void check(const Cluster& cluster, Report& report) {
  for (const std::string_view name : {"job_container.conf", "namespace.yaml"}) {
    if (const ConfFile* conf = sound_conf(cluster, name))
      Checker(cluster, *conf, name).check(report);
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "job-container",
    .level = Level::error,
    .summary = "job_container.conf or namespace.yaml gives nodes no usable base path.",
    .why =
        "Each NodeName line needs its own BasePath, and no private directory may start with it. "
        "From 23.11, a node with none runs its jobs without the plugin, and logs nothing.",
    .bad = {.slurm_conf = "JobContainerType=job_container/tmpfs\n"
                          "PrologFlags=Contain\n"
                          "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .other_name = "job_container.conf",
            .other = "BasePath=/tmp\n"},
    .good = {.other = "BasePath=/var/scratch\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::job_container
