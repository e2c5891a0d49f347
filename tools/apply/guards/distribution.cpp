#include <fmt/format.h>

#include <algorithm>

#include "model/releases/controller.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

bool is_served_configless(const PlannedChange& change, TopologyFormat format) {
  return has_word(live_value(change.live->config.values, "SlurmctldParameters"),
                  "enable_configless") &&
         (format == TopologyFormat::conf ||
          change.after.release.has(behaviour::configless_serves_topology_yaml));
}

std::optional<Objection> check_distribution(const PlannedChange& change) {
  const TopologyFile* file = change.after.loaded_topology_file();
  if (change.live == nullptr || file == nullptr || change.policy.files_reach_nodes ||
      is_served_configless(change, file->format)) {
    return std::nullopt;
  }
  const auto is_from_that_file = [file](const LiveTopology& each) {
    return each.format == file->format;
  };
  if (std::ranges::any_of(change.live->topologies, is_from_that_file)) return std::nullopt;
  std::vector<std::string_view> elsewhere;
  for (const LiveNode& node : change.live->nodes) {
    const bool is_here =
        change.circumstances.is_this_host(node.host) ||
        (node.host == node.name && change.circumstances.is_this_host(node.address));
    if (node.has_registered && !is_here && !node.is("POWERED_DOWN")) elsewhere.push_back(node.name);
  }
  if (elsewhere.empty()) return std::nullopt;
  return Objection{
      .message =
          fmt::format("{} is new, and a slurmd that lacks it dies a minute after the reconfigure",
                      file_name(file->format)),
      .details = {"on other hosts: " + fold_briefly(elsewhere, change.after.release)},
      .help =
          "in slurmtopo.toml, set apply.distribute to a command that copies the files, or "
          "apply.shared_directory = true if the nodes mount this directory"};
}

}  // namespace

const Guard guards::distribution{
    .name = "distribution", .binds_rollback = false, .check = check_distribution};

}  // namespace slurmtopo::apply
