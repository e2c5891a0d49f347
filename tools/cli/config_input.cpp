#include "tools/cli/config_input.hpp"

#include <fmt/format.h>

#include "parsers/conf/cluster_reader.hpp"
#include "parsers/edit/patch_reader.hpp"

namespace slurmtopo::commands {
namespace {

namespace fs = std::filesystem;

fs::path shown_name(const fs::path& path) {
  return path == "-" ? fs::path(sys::input_name(path)) : path;
}

/// Its name tells more than its content, which may be broken or all commented out.
std::string_view slurm_name_of(const fs::path& path, std::string_view content) {
  for (const ConfigFile& file : config_files) {
    if (path.filename().native().starts_with(file.name)) return file.name;
  }
  if (path.filename().native().find("slurmdbd") != std::string::npos) return "slurmdbd.conf";
  const std::string_view guess = guess_file_name(content);
  if ((path.extension() == ".yaml" || path.extension() == ".yml") && !guess.ends_with(".yaml")) {
    return file_name(TopologyFormat::yaml);
  }
  return guess.empty() ? file_name(TopologyFormat::conf) : guess;
}

/// What a lone slurm.conf lacks may stand in a part that was not handed in.
void treat_as_fragment(Cluster& cluster) {
  if (!cluster.slurm_conf) return;
  cluster.slurm_conf->is_complete = false;
  if (cluster.setting("SlurmctldHost") == nullptr && cluster.setting("ControlMachine") == nullptr) {
    cluster.knows_all_nodes = false;
  }
}

/// The files that a pasted text includes are wherever it came from.
class OutOfReach final : public Files {
 public:
  [[nodiscard]] FileContent read(const fs::path& /*path*/) const override {
    return {.status = FileContent::Status::failed, .reason = "only standard input is read"};
  }
};

Overlay files_of(plan::Proposal proposal, Console& console) {
  if (const auto& obstacle = proposal.obstacle) {
    console.warn(fmt::format("apply would refuse this: {}", obstacle->what()), obstacle->help());
  }
  return std::move(proposal.files);
}

}  // namespace

std::unique_ptr<Cluster> ConfigInput::read(const Files& from) const {
  SiteFacts facts = site.facts();
  facts.hardware = hardware;
  facts.host = host;
  auto cluster = read_cluster(from, site, site.release, std::move(facts));
  read_slurmdbd_conf(*cluster, from);
  if (is_lone_file) treat_as_fragment(*cluster);
  return cluster;
}

ConfigInput lone_file(const Invocation& invocation, const fs::path& path) {
  std::string content = sys::read_input(path);
  if (trim(content).empty()) throw plan::empty_input(sys::input_name(path));
  return lone_file(invocation, path, std::move(content));
}

ConfigInput lone_file(const Invocation& invocation, const fs::path& path, std::string content) {
  const fs::path directory = path.has_parent_path() ? path.parent_path() : ".";
  ConfigInput input{.site = invocation.site_at(directory), .is_lone_file = true};
  input.site.slurm_conf_name = "slurm.conf";
  static const OutOfReach out_of_reach;
  if (path == "-") input.files = Overlay(&out_of_reach);
  for (const ConfigFile& file : config_files) input.files.remove(directory / file.name);
  input.stand_in = {(directory / slurm_name_of(path, content)).lexically_normal(),
                    shown_name(path)};
  input.files.write(input.stand_in.read_as, std::move(content));
  return input;
}

ConfigInput proposed_config(const Invocation& invocation, const Site& site, const Cluster& deployed,
                            const fs::path& path) {
  if (!is_a_directory(path))
    return proposed_topology(invocation, site, deployed, sys::read_input(path), path);
  Site staged = site;
  staged.directory = path;
  ConfigInput input{site, files_of(plan::propose_directory(sys::disk(), deployed, *staged.read()),
                                   invocation.console())};
  FileContent database = sys::disk().read(path / "slurmdbd.conf");
  const fs::path target = site.directory / "slurmdbd.conf";
  if (database.status == FileContent::Status::read &&
      database.bytes != sys::disk().read(target).bytes) {
    invocation.console().note("apply does not deploy slurmdbd.conf: copy it, and restart slurmdbd");
    input.files.write(target, std::move(database.bytes));
  }
  return input;
}

ConfigInput proposed_topology(const Invocation& invocation, const Site& site,
                              const Cluster& deployed, std::string content, const fs::path& path) {
  if (plan::is_patch(content)) {
    const auto patch = plan::read_patch(content, sys::input_name(path));
    return {site,
            files_of(plan::propose_patch(sys::disk(), deployed, patch), invocation.console())};
  }
  auto topology = plan::recognise_topology(std::move(content), sys::input_name(path));
  const fs::path read_as = (site.directory / file_name(topology.format)).lexically_normal();
  return {site,
          files_of(plan::propose_topology(sys::disk(), deployed, std::move(topology)),
                   invocation.console()),
          {read_as, shown_name(path)}};
}

bool is_a_directory(const fs::path& path) {
  std::error_code unreachable;
  return path != "-" && fs::is_directory(path, unreachable);
}

}  // namespace slurmtopo::commands
