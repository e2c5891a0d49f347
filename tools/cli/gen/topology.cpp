#include "tools/cli/gen/results.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "model/releases/topology.hpp"
#include "parsers/inventory/config_nodes.hpp"
#include "parsers/inventory/reader.hpp"
#include "tools/cli/config_edits.hpp"
#include "tools/cli/gen/options.hpp"
#include "tools/gen/check.hpp"
#include "tools/system/input_stream.hpp"

namespace slurmtopo::commands {
namespace {

inventory::ByteWindow open_inventory(const std::filesystem::path& path) {
  return {sys::input_name(path), sys::open_stream(path)};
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

using GenResult = std::variant<std::string, std::vector<plan::FileChange>>;

class TopologyRun {
 public:
  TopologyRun(const Invocation& invocation, const GenTarget& target, Notices& notices)
      : invocation_(&invocation),
        target_(&target),
        site_(&target.site()),
        notices_(&notices),
        read_options_(read_options_of(invocation, *site_)),
        options_(plan_options_of(invocation, *site_)) {
    if (!invocation.has("format") && target.format()) options_.format = target.format();
  }

  GenResult run() {
    try {
      return read_and_generate();
    } catch (const Error& error) {
      if (stand_in_) throw stand_in_->with_real_path(error);
      throw;
    }
  }

 private:
  GenResult read_and_generate() {
    bool takes_config_nodes =
        read_options_.source == "slurm.conf" ||
        inventory::is_config_field(read_options_.domain_field) ||
        std::ranges::any_of(read_options_.switch_fields, inventory::is_config_field);
    const bool sets_alone = invocation_->has("alone") || invocation_->has("alone-unlisted");
    const bool may_lack_input =
        sets_alone && !takes_config_nodes && invocation_->operands().empty();
    if (may_lack_input && ::isatty(STDIN_FILENO) == 1) return set_alone();
    const std::vector<std::string> paths =
        takes_config_nodes ? invocation_->operands() : operands_or_stdin();
    Inventory inventory;
    Notices of_input;
    inventory::Reader reader(read_options_, inventory, of_input);
    for (const std::string& path : paths) {
      inventory::ByteWindow input = open_inventory(path);
      input.extend(0, 1);
      if (may_lack_input && input.end() == 0) return set_alone();
      auto file = reader.read(std::move(input));
      if (file && file->name != "slurm.conf") {
        require_only_input(path);
        if (!sets_alone) return convert(path, std::move(*file));
        stand_in_.emplace(files_, site_->directory, file->name, std::move(file->content), path);
        return set_alone();
      }
      if (target_->would_replace(path)) {
        throw Error(fmt::format("-o would replace the inventory {}", quote(path)),
                    "name another file to write");
      }
      if (!file) continue;
      files_.write(site_->directory / file->name, std::move(file->content));
      takes_config_nodes = true;
    }
    if (const auto names = names_path()) reader.read_names(open_inventory(*names));
    reader.finish();

    stand_in_ = target_->show_replaced_topology(files_);
    const auto cluster = site_->read(files_);
    if (takes_config_nodes) inventory::read_config_nodes(*cluster, read_options_, inventory);
    const TopologyFile* deployed =
        invocation_->has("fresh") ? nullptr : deployed_topology(*cluster, *notices_);
    options_.tells_only_changes = deployed != nullptr && invocation_->console().is_quiet();
    const gen::Context context = context_for(*cluster);
    for (const Notice& notice : of_input.all()) {
      if (notice.kind == Notice::Kind::note) {
        notices_->note(notice.message, notice.help);
      } else {
        context.remind(notice.message, notice.help);
      }
    }
    if (!options_.with_nodes)
      return checked(gen::generate(inventory, deployed, context), cluster->names, context);
    if (takes_config_nodes) throw needs_inventory();
    require_editable(*cluster);
    const gen::Generated result = gen::generate(inventory, deployed, context);
    warn_of_idle_options(*invocation_, result.kinds, *notices_);
    return with_node_changes(*invocation_, *site_, result, context);
  }

  static Error needs_inventory() {
    return Error("--with-nodes needs an inventory of machines",
                 "name one, or leave --with-nodes out");
  }

  std::string set_alone() {
    if (options_.with_nodes) throw needs_inventory();
    if (!stand_in_) stand_in_ = target_->show_replaced_topology(files_);
    const auto cluster = site_->read(files_);
    const gen::Context context = context_for(*cluster);
    return checked(gen::set_alone(deployed_topology(*cluster, *notices_), context), cluster->names,
                   context);
  }

  void require_only_input(const std::filesystem::path& path) const {
    if (options_.with_nodes) throw needs_inventory();
    if (invocation_->operands().size() > 1) {
      throw Error(
          sys::input_name(path) + " is a topology file, which gen converts only on its own",
          "to keep its names for an inventory, name its directory with -C or the file with -o");
    }
  }

  std::string convert(const std::filesystem::path& path, inventory::SlurmFile file) {
    // The file is read where it lies, so that its Includes are found.
    Site home = *site_;
    home.directory = path.parent_path();
    Overlay alone(&sys::disk());
    for (const std::string_view name : main_files) alone.remove(home.directory / name);
    stand_in_.emplace(alone, home.directory, file.name, std::move(file.content), path);
    const auto source = home.read(alone);
    const auto& topologies = source->topology_yaml ? source->topology_yaml : source->topology_conf;
    const auto deployed = site_->read();
    const gen::Context context = context_for(*deployed);
    gen::Context at_source = context;
    at_source.cluster = source.get();
    source->release = deployed->release;
    return checked(gen::convert(*topologies, at_source), source->names, context);
  }

  [[nodiscard]] std::vector<std::string> operands_or_stdin() const {
    if (!invocation_->operands().empty()) return invocation_->operands();
    if (::isatty(STDIN_FILENO) == 0) return {"-"};
    throw Error("gen needs an inventory",
                "name a file, or pipe one in; see 'slurmtopo gen --help'");
  }

  [[nodiscard]] std::optional<std::filesystem::path> names_path() const {
    const auto path = invocation_->value("names", site_);
    if (!path || invocation_->has("names")) return path;
    return site_->settings.path().parent_path() / *path;
  }

  /// Where there is no slurm.conf and no release is named, most results need not ask for it.
  gen::Context context_for(Cluster& cluster) const {
    if (!cluster.slurm_conf && !invocation_->has("slurm-version") &&
        !site_->settings.has("slurm_version")) {
      cluster.release = Release(known_releases.back(), Release::Origin::assumed);
    }
    return {&cluster, site_->release, options_, notices_};
  }

  [[nodiscard]] std::string checked(const gen::Generated& result, const NodeNames& names,
                                    const gen::Context& context) const {
    target_->refuse_to_replace_part_of(*context.cluster);
    warn_of_idle_options(*invocation_, result.kinds, *notices_);
    return gen::write_checked(result, names, files_, {site_->directory, site_->installed_at},
                              context);
  }

  const Invocation* invocation_;
  const GenTarget* target_;
  const Site* site_;
  Notices* notices_;
  inventory::ReadOptions read_options_;
  gen::Options options_;
  Overlay files_{&sys::disk()};
  std::optional<StandIn> stand_in_;
};

}  // namespace

GenResult generate_topology(const Invocation& invocation, const GenTarget& target,
                            Notices& notices) {
  return TopologyRun(invocation, target, notices).run();
}

}  // namespace slurmtopo::commands
