#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lint/engine/rule.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"
#include "model/cluster/plugins.hpp"
#include "model/releases/config.hpp"
#include "model/schema/key_table.hpp"
#include "parsers/gres/gres_setups.hpp"
#include "parsers/host/plugin_version.hpp"

namespace slurmtopo::lint::host_plugin {
namespace {

namespace fs = std::filesystem;

/// common/plugin.c: plugin_load_and_link
class Libraries {
 public:
  Libraries(const Cluster& cluster, const Field* plugin_dir)
      : view_(cluster.derived<ThisHost>().view) {
    if (plugin_dir != nullptr) {
      for (const std::string_view directory : split(plugin_dir->value, ":"))
        directories_.emplace_back(directory);
    } else if (auto usual = view_->plugin_directory(cluster.release)) {
      directories_.push_back(std::move(*usual));
    }
    // Another rule reports a directory that is missing.
    const auto is_there = [this](const fs::path& directory) {
      return view_->status(directory).has_value();
    };
    if (!std::ranges::all_of(directories_, is_there)) directories_.clear();
  }

  /// False also where the directories are not known.
  [[nodiscard]] bool lacks_file(const fs::path& name) const {
    const auto lacks_it = [&](const fs::path& directory) {
      return !view_->status(directory / name) &&
             view_->read(directory / name).status == FileContent::Status::missing;
    };
    return name.is_absolute()
               ? lacks_it("/")
               : !directories_.empty() && std::ranges::all_of(directories_, lacks_it);
  }

  /// Nothing also where it cannot be seen.
  [[nodiscard]] std::optional<fs::path> find(const fs::path& name) const {
    for (const fs::path& directory :
         name.is_absolute() ? std::vector<fs::path>{"/"} : directories_) {
      if (view_->status(directory / name)) return directory / name;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Finding> lack_of(std::string_view plugin, Span span) const {
    std::string name = std::string(plugin == "cred/slurm" ? "auth/slurm" : plugin) + ".so";
    std::ranges::replace(name, '/', '_');
    if (!lacks_file(name)) return std::nullopt;
    return Finding{
        .span = span,
        .message = fmt::format("{} is not installed: there is no {} in {}", printable(plugin),
                               printable(name), quote(directories_.front().native())),
        .help = "install the package that has it, or build Slurm with the library that it needs"};
  }

 private:
  const HostView* view_;
  std::vector<fs::path> directories_;
};

bool is_real_plugin(const Cluster& cluster, std::string_view name) {
  return knows_word(Vocabulary::plugin, name, cluster.release) || name == "cred/slurm" ||
         name.starts_with("mpi/pmix_v") || std::ranges::count(cluster.site.plugins, name) > 0;
}

void check_slurm_conf(const Cluster& cluster, const ThisHost& host, const Libraries& libraries,
                      Report& report) {
  using Loader = PluginKey::Loader;
  for (const PluginKey& key : plugin_keys()) {
    const bool is_for_nodes = key.loader == Loader::nodes || key.kind == "auth" ||
                              key.kind == "cred" || key.kind == "select" ||
                              key.kind.starts_with("acct_gather") || key.kind == "jobacct_gather";
    const bool stops_controller = key.loader == Loader::controller && host.runs(Daemon::slurmctld);
    const bool stops_node = is_for_nodes && key.key != "AuthAltTypes" && host.runs(Daemon::slurmd);
    if (!stops_controller && !stops_node && key.loader != Loader::commands) continue;
    for (const PluginUse& use : plugins_named_by(cluster, key)) {
      auto finding =
          is_real_plugin(cluster, use.name)
              ? libraries.lack_of(use.name, cluster.setting(key.key)->span_of(use.written))
              : std::nullopt;
      if (!finding) continue;
      finding->given_level = Level::error;
      finding->effect = "srun fails on this host";
      if (key.kind == "jobcomp" && !cluster.release.has(behaviour::jobcomp_failure_is_fatal)) {
        finding->effect = "no job is recorded";
      } else if (stops_controller || stops_node) {
        finding =
            stopping(stops_controller ? Daemon::slurmctld : Daemon::slurmd, std::move(*finding));
      }
      report.add(std::move(*finding));
    }
  }
}

/// common/plugin.c: _verify_syms
std::optional<Finding> why_not_loaded(const Cluster& cluster, const Libraries& libraries,
                                      const Field& plugin) {
  const auto& host = cluster.derived<ThisHost>();
  const fs::path name = plugin.value.starts_with('/') ? fs::absolute(host.locate(plugin.value))
                                                      : fs::path(plugin.value);
  const auto finding = [&plugin](std::string_view fault, std::string help) {
    return Finding{.span = plugin.span,
                   .message = fmt::format("the SPANK plugin {} {}", quote(plugin.value), fault),
                   .help = std::move(help)};
  };
  if (libraries.lacks_file(name))
    return finding("is not on this host", "install it, or correct its path");
  const auto path = libraries.find(name);
  if (!path) return std::nullopt;
  const FileContent file = host.view->read(*path);
  if (file.status == FileContent::Status::failed) return std::nullopt;
  if (!file.bytes.starts_with("\177ELF") || file.bytes.find("plugin_version") == std::string::npos)
    return finding("is not a SPANK library", "name the plugin's .so file");
  if (cluster.release.origin() == Release::Origin::assumed) return std::nullopt;
  const auto built_for = plugin_version_in(file.bytes);
  const std::string wanted = release_name(cluster.release.version());
  if (!built_for || release_name(*built_for) == wanted) return std::nullopt;
  return finding("was built for Slurm " + release_name(*built_for),
                 "build it again, with the headers of Slurm " + wanted);
}

/// common/spank.c: _spank_stack_process_line
void check_spank(const Cluster& cluster, const ThisHost& host, const Libraries& libraries,
                 Report& report) {
  const ConfFile* conf = cluster.conf_named("plugstack.conf");
  if (conf == nullptr) return;
  std::set<std::string_view> seen;
  for (const Record& line : conf->records) {
    const Field& plugin = line.head();
    if (plugin.value.ends_with('\r') || !seen.insert(plugin.value).second) continue;
    auto finding = why_not_loaded(cluster, libraries, plugin);
    if (!finding) continue;
    finding->given_level = host.node ? Level::warning : Level::note;
    finding->effect = "Slurm goes on without it";
    if (plugin.name == "required") {
      finding->given_level = Level::error;
      finding->effect =
          host.node ? "slurmd will not start on this host" : "sbatch and srun fail on this host";
    }
    report.add(std::move(*finding));
  }
}

/// interfaces/gpu.c: _get_gpu_type
void check_detector(const Cluster& cluster, NodeId node, const Libraries& libraries,
                    Report& report) {
  for (const GresSetup& setup : cluster.derived<GresSetups>().all) {
    if (setup.detector == nullptr || !setup.nodes.contains(node)) continue;
    const std::string plugin = "gpu/" + to_lower(setup.detector->value);
    auto finding = is_real_plugin(cluster, plugin) ? libraries.lack_of(plugin, setup.detector->span)
                                                   : std::nullopt;
    if (!finding) continue;
    finding->given_level = Level::error;
    finding->effect = "slurmd finds no GPUs, or will not start";
    report.add(std::move(*finding));
  }
}

/// cgroup/v2/cgroup_v2.c: _init_slurmd_system_scope
bool lacks_systemd_scope(const ThisHost& host, const Values& values) {
  const auto is_scope = [](std::string_view name) { return name.ends_with("slurmstepd.scope"); };
  return !host.is_stand_in && !values["IgnoreSystemd"].is_on() &&
         !values["IgnoreSystemdOnFailure"].is_on() && !host.view->status("/run/systemd/system") &&
         !host.view->status("/run/dbus/system_bus_socket") &&
         std::ranges::none_of(
             host.view->list(fs::path(values["CgroupMountpoint"].text) / "system.slice"), is_scope);
}

/// interfaces/cgroup.c: autodetect_cgroup_version
void check_cgroups(const Cluster& cluster, const ThisHost& host, const Libraries& libraries,
                   Report& report) {
  const Values values = values_of(cluster, "cgroup.conf");
  const Value plugin = values["CgroupPlugin"];
  const fs::path root = values["CgroupMountpoint"].text;
  const bool has_v2 = host.view->status(root / "cgroup.controllers").has_value();
  if (plugin.text == "disabled" || (!has_v2 && !host.view->status(root / "freezer"))) return;
  const std::string mounted = has_v2 ? "cgroup/v2" : "cgroup/v1";
  const Span span = plugin.is_set() ? plugin.span() : Span{cluster.slurm_conf->file, 0, 0};
  const Values settings(cluster);
  const bool is_used = settings["ProctrackType"].has("proctrack/cgroup") ||
                       settings["TaskPlugin"].has("task/cgroup");
  if (plugin.text.starts_with("cgroup/v") && plugin.text != mounted) {
    if (has_v2 && !is_used) return;
    report.add(
        stopping(Daemon::slurmd, {.span = span,
                                  .message = fmt::format("CgroupPlugin is {}, but this host has {}",
                                                         quote(plugin.text), mounted),
                                  .help = "set CgroupPlugin=autodetect"}));
  } else if (auto finding = libraries.lack_of(mounted, span)) {
    report.add(stopping(Daemon::slurmd, std::move(*finding)));
  } else if (has_v2 && lacks_systemd_scope(host, values)) {
    report.add(
        stopping(Daemon::slurmd,
                 {.span = span,
                  .message = "cgroup/v2 needs systemd and D-Bus, which this host does not run",
                  .help = "set IgnoreSystemd=yes in cgroup.conf"}));
  }
}

void check_database(const Cluster& cluster, Report& report) {
  const Values values = values_of(cluster, "slurmdbd.conf");
  const Field* directories = values.find("PluginDir");
  const Libraries libraries(cluster, directories);
  for (const Key key : {Key("AuthType"), Key("AuthAltTypes"), Key("StorageType")}) {
    const Value value = values[key];
    for (const std::string& name : value.words()) {
      auto finding = value.is_set() && is_real_plugin(cluster, name)
                         ? libraries.lack_of(name, value.span())
                         : std::nullopt;
      if (finding) report.add(stopping(Daemon::slurmdbd, std::move(*finding)));
    }
  }
}

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  if (host.runs(Daemon::slurmdbd)) check_database(cluster, report);
  if (!host.runs(Daemon::slurmctld) && !host.node) return;
  const Field* directories = cluster.setting("PluginDir");
  const Libraries libraries(cluster, directories);
  if (directories != nullptr) {
    // Nothing starts without it, so it tells a directory that holds none of Slurm's plugins.
    const std::string first = Values(cluster)["AuthType"].normal_form();
    auto finding = cluster.setting("AuthType") == nullptr
                       ? libraries.lack_of(first, directories->span)
                       : std::nullopt;
    if (finding) report.add(stopping(host.daemons.front(), std::move(*finding)));
  }
  check_slurm_conf(cluster, host, libraries, report);
  check_spank(cluster, host, libraries, report);
  if (!host.node) return;
  check_detector(cluster, *host.node, libraries, report);
  check_cgroups(cluster, host, libraries, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-plugin",
    .level = Level::fatal,
    .summary = "A plugin or SPANK library that the config needs is not installed on this host.",
    .why =
        "Slurm builds many plugins only if their library is found at build time, and distributions "
        "split them into packages. lint looks for them in PluginDir, or beside the installed "
        "daemons. A SPANK plugin must be built for the same release. CgroupPlugin must be the "
        "version that the host has mounted.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "MpiDefault=pmix\n"
                          "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .host = "-rwxr-xr-x root /usr/lib/slurm/mpi_pmi2.so\n"},
    .good = {.host = "-rwxr-xr-x root /usr/lib/slurm/mpi_pmix.so\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_plugin
