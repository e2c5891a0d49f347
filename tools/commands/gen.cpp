#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "model/releases/topology.hpp"
#include "parsers/inventory/config_nodes.hpp"
#include "parsers/inventory/reader.hpp"
#include "tools/commands/gen_options.hpp"
#include "tools/commands/gen_target.hpp"
#include "tools/plan/gen/check.hpp"
#include "tools/system/input_stream.hpp"

namespace slurmtopo::commands {
namespace {

/// All that the operands hold.
struct GenInputs {
  Inventory inventory;
  /// Whether the nodes of slurm.conf are part of the inventory.
  bool takes_config_nodes = false;
  std::optional<inventory::SlurmFile> slurm_conf;
  /// A topology file to convert, and its path.
  std::optional<inventory::SlurmFile> topology;
  std::filesystem::path topology_path;
};

inventory::ByteWindow open_input(const std::filesystem::path& path) {
  return {sys::input_name(path), sys::open_stream(path)};
}

GenInputs read_inputs(const Invocation& invocation, const GenTarget& target,
                      const inventory::ReadOptions& options, Notices& notices) {
  GenInputs inputs;
  inputs.takes_config_nodes =
      options.source == "slurm.conf" || inventory::is_config_field(options.domain_field) ||
      std::ranges::any_of(options.switch_fields, inventory::is_config_field);
  std::vector<std::string> paths = invocation.operands();
  if (paths.empty() && !inputs.takes_config_nodes) {
    if (::isatty(STDIN_FILENO) == 1)
      throw Error("gen needs an inventory",
                  "name a file, or pipe one in; see 'slurmtopo gen --help'");
    paths = {"-"};
  }
  inventory::Reader reader(options, inputs.inventory, notices);
  for (const std::string& path : paths) {
    auto file = reader.read(open_input(path));
    if (file && file->name != "slurm.conf") {
      if (paths.size() > 1)
        throw Error(
            sys::input_name(path) + " is a topology file, which gen converts only on its own",
            "to keep its names for an inventory, name its directory with -C or the file with -o");
      inputs.topology = std::move(file);
      inputs.topology_path = path;
    } else if (target.would_replace(path)) {
      throw Error(fmt::format("-o would replace the inventory {}", quote(path)),
                  "name another file to write");
    } else if (file) {
      inputs.slurm_conf = std::move(file);
      inputs.takes_config_nodes = true;
    }
  }
  const Site& site = target.site();
  if (const auto names = invocation.value("names", &site)) {
    reader.read_names(open_input(invocation.has("names")
                                     ? std::filesystem::path(*names)
                                     : site.settings.path().parent_path() / *names));
  }
  reader.finish();
  return inputs;
}

/// Where nothing is deployed and no release is named, most results need not ask for it.
gen::Context make_context(const Invocation& invocation, const GenTarget& target, Cluster& cluster,
                          Notices& notices) {
  const Site& site = target.site();
  gen::Context context{&cluster, site.release, plan_options_of(invocation, site), &notices};
  if (!invocation.has("format") && target.format()) context.options.format = target.format();
  if (!cluster.slurm_conf && !invocation.has("slurm-version") &&
      !site.settings.has("slurm_version")) {
    cluster.release = Release(known_releases.back(), Release::Origin::assumed);
  }
  return context;
}

const TopologyFile* deployed_topology(const Cluster& cluster, Notices& notices) {
  const bool is_yaml = cluster.topology_yaml &&
                       (!cluster.topology_conf || cluster.release.has(behaviour::topology_yaml));
  const auto& file = is_yaml ? cluster.topology_yaml : cluster.topology_conf;
  if (!file) return nullptr;
  const SourceFile& source = cluster.sources[file->file];
  if (!source.content.empty()) return &*file;
  notices.warn(
      fmt::format("{} is empty, so there are no names to keep", printable(source.path.native())),
      "the shell's '>' empties a file before gen reads it: use -o instead");
  return nullptr;
}

std::string converted_text(const Invocation& invocation, const GenTarget& target, GenInputs& inputs,
                           Notices& notices) {
  // The file is read where it lies, so that its Includes are found.
  Site home = target.site();
  home.directory = inputs.topology_path.parent_path();
  Overlay files(&sys::disk());
  files.remove(home.directory / "slurm.conf");
  show_as_topology(files, home.directory, inputs.topology->name,
                   std::move(inputs.topology->content));
  const auto source = home.read(files);
  const TopologyFile& file =
      source->topology_yaml ? *source->topology_yaml : *source->topology_conf;
  gen::Generated result = gen::convert(file, make_context(invocation, target, *source, notices));

  const Site& site = target.site();
  const auto deployed = site.read();
  const gen::Context context = make_context(invocation, target, *deployed, notices);
  return gen::write_checked(result, source->names, sys::disk(), {site.directory, site.installed_at},
                            context);
}

std::string topology_text(const Invocation& invocation, const GenTarget& target, Notices& notices) {
  const Site& site = target.site();
  const inventory::ReadOptions read_options = read_options_of(invocation, site);
  GenInputs inputs = read_inputs(invocation, target, read_options, notices);
  if (inputs.topology) return converted_text(invocation, target, inputs, notices);

  Overlay files(&sys::disk());
  target.show_replaced_topology(files);
  if (inputs.slurm_conf)
    files.write(site.directory / "slurm.conf", std::move(inputs.slurm_conf->content));
  const auto cluster = site.read(files);
  if (inputs.takes_config_nodes)
    inventory::read_config_nodes(*cluster, read_options, inputs.inventory);
  const gen::Context context = make_context(invocation, target, *cluster, notices);
  const TopologyFile* deployed =
      invocation.has("fresh") ? nullptr : deployed_topology(*cluster, notices);
  return gen::write_checked(gen::generate(inputs.inventory, deployed, context), cluster->names,
                            files, {site.directory, site.installed_at}, context);
}

void print_notices(const Notices& notices, Console& console) {
  for (const auto& [kind, message, help] : notices.all()) {
    if (kind == Notice::Kind::note) {
      console.note(message, help);
    } else {
      console.warn(message, help);
    }
  }
}

Exit run_gen(Invocation& invocation) {
  const GenTarget target(invocation);
  Notices notices;
  std::string text;
  try {
    text = topology_text(invocation, target, notices);
  } catch (const Error&) {
    // What was skipped or left out often explains the refusal.
    print_notices(notices, invocation.console());
    throw;
  }
  print_notices(notices, invocation.console());
  target.write(text);
  return Exit::done;
}

}  // namespace

Command gen_command() {
  return {
      .name = "gen",
      .summary = "generate a topology from an inventory",
      .synopses = {"[INVENTORY...|-] [-o FILE] [OPTION...]",
                   "topology.conf|topology.yaml [--format FORMAT]"},
      .description = {"Reads lists of machines and prints topology.conf or topology.yaml. An "
                      "inventory is the JSON of Crusoe, AWS, "
                      "Google Cloud, OCI, Nebius or Kubernetes, any other JSON list, nvidia-smi's "
                      "fabric ids as pdsh or clush collect "
                      "them, the output of ibnetdiscover, a CSV or TSV table, or slurm.conf "
                      "itself. Several files merge. A topology "
                      "file as the only input is converted to the other format.",
                      "gen keeps what is deployed: the names, order and sizes of blocks, the "
                      "format, comments, and other topologies. "
                      "A node that the inventory lacks stays in its block while slurm.conf defines "
                      "it, so a stopped VM changes nothing. "
                      "A block or switch with the comment '# slurmtopo: keep' above or beside it "
                      "is left as it is.",
                      "gen checks its own result, and writes nothing that would stop the target "
                      "release from starting."},
      .operands = Completes::files,
      .options = gen_options(),
      .settings = gen_settings(),
      .examples = {{"See what would change", "slurmtopo gen slurm.json | slurmtopo diff -"},
                   {"Update the file in a config repo",
                    "slurmtopo gen slurm.json -o cluster/topology.conf"},
                   {"A tree from the InfiniBand fabric",
                    "ibnetdiscover | slurmtopo gen --topology tree"},
                   {"Blocks from the features in slurm.conf",
                    "slurmtopo gen --group-by feature:rack"}},
      .exits = {{Exit::done, "The result is written."},
                {Exit::bad_input,
                 "Bad usage, unusable input, or a result that Slurm would not load. Nothing is "
                 "written."}},
      .run = run_gen,
  };
}

}  // namespace slurmtopo::commands
