#include "tools/cli/gen/target.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "parsers/conf/cluster_reader.hpp"
#include "parsers/conf/config_files.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::commands {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> output_path(const Invocation& invocation) {
  // Behind these may be a regular file that the shell has opened: a rename would cut it off.
  constexpr std::array<std::string_view, 4> standard_output{"-", "/dev/stdout", "/dev/fd/1",
                                                            "/proc/self/fd/1"};
  const auto path = invocation.value("output");
  if (!path || std::ranges::count(standard_output, *path) > 0) return std::nullopt;
  return *path;
}

bool is_regular(const fs::path& path) {
  std::error_code unreachable;
  return fs::is_regular_file(path, unreachable);
}

/// The directory of the file, if it has a slurm.conf.
std::optional<fs::path> config_around(const fs::path& file) {
  const fs::path directory = file.has_parent_path() ? file.parent_path() : ".";
  return is_regular(directory / "slurm.conf") ? std::optional(directory) : std::nullopt;
}

Site site_for(const Invocation& invocation, const std::optional<fs::path>& output) {
  if (invocation.has("config-dir")) return invocation.site();
  auto directory = output ? config_around(*output) : std::nullopt;
  for (const fs::path input : invocation.operands()) {
    const bool is_config = std::ranges::count(main_files, input.filename().native()) > 0;
    if (!directory && is_config) directory = config_around(input);
  }
  return directory ? invocation.site_at(*directory) : invocation.site();
}

Error another_kind_of_file(const fs::path& path) {
  return Error(fmt::format("-o would replace {} with another kind of file", quote(path.native())),
               "name the file to write, such as topology.conf");
}

/// A name must keep its bytes in a file, whatever a terminal would make of them.
std::string text_for_terminal(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find_first_of("\t\n")) != std::string_view::npos;) {
    shown.append(printable(text.substr(0, end))) += text[end];
    text.remove_prefix(end + 1);
  }
  return shown + printable(text);
}

}  // namespace

StandIn::StandIn(Overlay& files, const fs::path& directory, std::string_view name,
                 std::string content, const fs::path& real_path)
    : shown_(printable((directory / name).lexically_normal().native())),
      real_(sys::input_name(real_path)) {
  for (const auto format : {TopologyFormat::conf, TopologyFormat::yaml})
    files.remove(directory / file_name(format));
  files.write(directory / name, std::move(content));
}

Error StandIn::with_real_path(const Error& error) const {
  const std::string_view message = error.what();
  if (!message.starts_with(shown_)) return error;
  return Error(real_ + std::string(message.substr(shown_.size())), error.help());
}

GenTarget::GenTarget(const Invocation& invocation)
    : invocation_(&invocation), path_(output_path(invocation)), site_(site_for(invocation, path_)) {
  if (!path_) return;
  const std::string name = path_->filename();
  const bool is_own =
      invocation.value("format", &site_) == "gres" ? name == "gres.conf" : is_topology_name(name);
  if (!is_own && find_config_file(name) != nullptr) throw another_kind_of_file(*path_);
}

void GenTarget::refuse_to_replace_part_of(const Cluster& cluster) const {
  for (FileId file = 0; path_ && file < cluster.sources.size(); ++file) {
    if (!would_replace(cluster.sources[file].path)) continue;
    for (const ConfFile* conf : cluster.conf_files()) {
      if (conf != cluster.conf_named(file_name(TopologyFormat::conf)) && conf->holds(file))
        throw another_kind_of_file(*path_);
    }
  }
}

std::optional<TopologyFormat> GenTarget::format() const {
  const fs::path extension = path_.value_or("").extension();
  if (extension == ".yaml" || extension == ".yml") return TopologyFormat::yaml;
  return extension == ".conf" ? std::optional(TopologyFormat::conf) : std::nullopt;
}

bool GenTarget::would_replace(const fs::path& input) const {
  std::error_code absent;
  return path_ && fs::equivalent(*path_, input, absent);
}

std::optional<StandIn> GenTarget::show_replaced_topology(Overlay& files) const {
  if (!path_ || !is_regular(*path_)) return std::nullopt;
  bool site_has_topology = false;
  for (const auto format : {TopologyFormat::conf, TopologyFormat::yaml}) {
    if (would_replace(site_.directory / file_name(format))) return std::nullopt;
    site_has_topology = site_has_topology || is_regular(site_.directory / file_name(format));
  }
  if (site_has_topology && invocation_->has("config-dir") && !config_around(*path_))
    return std::nullopt;
  std::string content = read_if_present(sys::disk(), *path_).value_or("");
  const std::string_view name = guess_file_name(content);
  if (!is_topology_name(name)) return std::nullopt;
  return StandIn(files, site_.directory, name, std::move(content), *path_);
}

void GenTarget::write(std::string_view text) const {
  if (!path_) {
    Console& console = invocation_->console();
    if (::isatty(STDOUT_FILENO) == 1) {
      console.print(text_for_terminal(text));
    } else {
      console.print(text);
    }
    return;
  }
  if (*path_ == "/dev/null") return;
  const FileContent old = sys::disk().read(*path_);
  if (old.status != FileContent::Status::read || old.bytes != text) sys::disk().write(*path_, text);
}

}  // namespace slurmtopo::commands
