#include "parsers/scontrol/live_cluster.hpp"

#include <algorithm>

#include "model/base/number.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/conf/cluster_reader.hpp"

namespace slurmtopo {
namespace {

/// Without the units and the words for "unset" that scontrol adds. api/config_info.c, and
/// api/partition_info.c: slurm_sprint_partition_info
std::string_view as_in_slurm_conf(const KeySpec& spec, Form form, std::string_view printed) {
  const Key key(spec.name);
  if (largest_value(spec.type) > 0 || form == Form::count ||
      key.is_any_of({"SlurmUser", "SlurmdUser"})) {
    printed = printed.substr(0, printed.find_first_of(" ("));
  }
  if (form == Form::memory && printed == "UNLIMITED") return "0";
  const bool takes_none = form == Form::parameters ||
                          key.is_any_of({"CpuBind", "TaskPluginParam"}) ||
                          (form == Form::plain && spec.type == ValueType::text);
  const bool is_unset = printed == "(null type)" || printed == "GLOBAL" ||
                        (!takes_none && equal_ignoring_case(printed, "NONE"));
  return is_unset ? "" : printed;
}

/// Makes the records of a `ConfFile` whose values stand in no file.
class RecordBuilder {
 public:
  explicit RecordBuilder(Cluster& cluster) : cluster_(&cluster) {}

  void add_settings(const LiveFields& printed) {
    for_each_value(Section::global, printed, [this](std::string_view name, std::string_view value) {
      for (const std::string_view line : split(value, "\n")) start(name, line);
    });
  }

  void add_node(const LiveNode& node) {
    start("NodeName", node.name);
    add("Boards", std::to_string(node.layout.boards));
    add("Sockets", std::to_string(node.layout.sockets));
    add("CoresPerSocket", std::to_string(node.layout.cores_per_socket));
    add("ThreadsPerCore", std::to_string(node.layout.threads_per_core));
    add("CPUs", std::to_string(node.layout.cpus));
    add("RealMemory", std::to_string(node.real_memory));
    if (node.tmp_disk > 0) add("TmpDisk", std::to_string(node.tmp_disk));
    if (node.system_memory > 0) add("MemSpecLimit", std::to_string(node.system_memory));
    add("CpuSpecList", node.system_cpus);
    // Once a slurmd has chosen the cores, both are printed.
    if (node.system_cores > 0 && node.system_cpus.empty()) {
      add("CoreSpecCount", std::to_string(node.system_cores));
    }
    add("Weight", std::to_string(node.weight));
    add("Features", node.features);
    add("Gres", node.gres);
    add("Topology", node.topology);
  }

  void add_partition(const LivePartition& partition, const LiveConfig& config) {
    start("PartitionName", partition.name);
    for_each_value(
        Section::partition, partition.values, [&](std::string_view name, std::string_view value) {
          // Where a partition has none of its own, scontrol prints the cluster's.
          const Key key(name);
          const bool is_the_clusters = key.is_any_of({"DisableRootJobs", "PreemptMode"}) &&
                                       equal_ignoring_case(value, live_value(config.values, key));
          if (!is_the_clusters) add(name, value);
        });
  }

  ConfFile finish() {
    conf_.link_records(field_counts_);
    return std::move(conf_);
  }

 private:
  void for_each_value(Section section, const LiveFields& printed, const auto& take) {
    for (const KeySpec& spec : key_specs) {
      if (spec.section != section || !cluster_->release.has(spec.releases)) continue;
      const Key key(spec.name);
      const std::string_view value = live_value(printed, key);
      if (value.empty() || section_after(section, key)) continue;
      take(spec.name,
           as_in_slurm_conf(spec, traits_of(section, key, cluster_->release).form, value));
    }
  }

  void start(std::string_view name, std::string_view value) {
    conf_.records.emplace_back();
    field_counts_.push_back(0);
    add(name, value);
  }

  void add(std::string_view name, std::string_view value) {
    if (value.empty()) return;
    conf_.fields.push_back({Key(name), name, cluster_->sources.keep(std::string(value))});
    ++field_counts_.back();
  }

  Cluster* cluster_;
  ConfFile conf_;
  std::vector<std::uint32_t> field_counts_;
};

std::unique_ptr<Cluster> unread_copy_of(const Cluster& config) {
  auto cluster = std::make_unique<Cluster>(config.directory, config.release);
  cluster->installed_at = config.installed_at;
  cluster->slurm_conf_name = config.slurm_conf_name;
  cluster->site = config.site;
  return cluster;
}

}  // namespace

std::unique_ptr<Cluster> with_dynamic_nodes(const Cluster& config, const Files& files,
                                            std::span<const LiveNode> nodes) {
  auto cluster = unread_copy_of(config);
  RecordBuilder records(*cluster);
  for (const LiveNode& node : nodes) {
    if (node.is_dynamic()) records.add_node(node);
  }
  cluster->dynamic_nodes = records.finish();
  read_files(*cluster, files);
  return cluster;
}

std::unique_ptr<Cluster> running_cluster(const Cluster& config, const Files& files,
                                         const LiveState& live) {
  auto cluster = unread_copy_of(config);
  RecordBuilder records(*cluster);
  records.add_settings(live.config.values);
  for (const LiveNode& node : live.nodes) records.add_node(node);
  for (const LivePartition& partition : live.partitions)
    records.add_partition(partition, live.config);
  cluster->slurm_conf = records.finish();
  read_files(*cluster, files);
  return cluster;
}

bool can_be_compared(const LiveFields& printed, const Value& running, const Value& written) {
  const Key key = written.key;
  // Slurm works these out, hides them, or lets an option of slurmctld alter them.
  if (key.is_any_of({"AccountingStoragePass", "AccountingStorageUser", "CpuFreqDef", "GpuFreqDef",
                     "JobCompPass", "MaxDBDMsgs", "MaxNodeCount", "Nodes", "SlurmctldHost",
                     "SlurmctldLogFile", "TopologyPlugin"})) {
    return false;
  }
  // Their defaults depend on the build, the host or a plugin.
  if (!written.is_set() &&
      key.is_any_of({"JobCompLoc", "JobCompPort", "MailProg", "PluginDir", "PlugStackConfig",
                     "SlurmctldPidFile", "SlurmdPidFile"})) {
    return false;
  }
  // A partition's values are printed on one line, with no quotes.
  if (written.spec != nullptr && written.spec->section == Section::partition &&
      written.text.find(' ') != std::string::npos) {
    return false;
  }
  // Slurm keeps both limits on memory in one number, whose top bit says which it is.
  if (written.form == Form::memory && std::max(running.number(), written.number()) >= unlimited / 2)
    return false;
  const bool is_printed_only_if_set =
      written.form == Form::memory ||
      key.is_any_of({"Alternate", "DefCpuPerGPU", "DefMemPerGPU", "DenyAccounts", "DenyQos",
                     "Epilog", "EpilogSlurmctld", "Prolog", "PrologSlurmctld", "Topology",
                     "TRESBillingWeights"});
  return running.is_set() || printed.contains(key) || is_printed_only_if_set;
}

}  // namespace slurmtopo
