#include "tools/cli/invocation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace slurmtopo::commands {

bool Invocation::has(std::string_view option) const { return arguments_.options.contains(option); }

std::vector<std::string> Invocation::values(std::string_view option, const Site* site) const {
  const Option* spec = find_option(arguments_.command, option);
  if (spec == nullptr) throw std::logic_error(fmt::format("no option --{}", option));
  if (has(option)) return arguments_.options.find(option)->second;
  if (spec->setting.empty()) return {};
  const Settings& settings = (site != nullptr ? *site : this->site()).settings;
  auto items = settings.list(spec->setting);
  for (const std::string& item : items) {
    if (const auto error = check_choice(*spec, item)) {
      throw settings.error(spec->setting,
                           fmt::format("'{}' cannot be {}", spec->setting, quote(item)),
                           error->help());
    }
  }
  return items;
}

std::optional<std::string> Invocation::value(std::string_view option, const Site* site) const {
  const auto items = values(option, site);
  if (items.empty()) return std::nullopt;
  return has(option) ? items.back() : fmt::to_string(fmt::join(items, ","));
}

bool Invocation::flag(std::string_view option, const Site* site) const {
  return has(option) || value(option, site) == "true";
}

std::optional<std::uint32_t> Invocation::count(std::string_view option) const {
  const auto text = value(option);
  if (!text) return std::nullopt;
  const std::uint64_t number = parse_decimal(*text).value_or(0);
  if (number == 0 || number > std::numeric_limits<std::int32_t>::max()) {
    throw Error(fmt::format("--{} cannot be {}", option, quote(*text)),
                "give a whole number from 1");
  }
  return static_cast<std::uint32_t>(number);
}

const Site& Invocation::site() const {
  if (!site_) {
    const auto directory = deployed_directory(arguments_);
    std::error_code unreachable;
    site_ = open_site(arguments_, directory,
                      std::filesystem::exists(directory, unreachable) ? directory : ".");
  }
  return *site_;
}

std::unique_ptr<Cluster> Invocation::read_deployed() const {
  auto cluster = site().read();
  if (!cluster->slurm_conf) {
    throw Error(fmt::format("there is no {} in {}", printable(site().slurm_conf_name),
                            quote(site().directory.native())),
                "name the config directory with -C DIR");
  }
  return cluster;
}

std::unique_ptr<Cluster> Invocation::read_whole_config() const {
  auto cluster = read_deployed();
  for (const Problem& problem : cluster->problems) {
    using enum Problem::Kind;
    const bool loses_text = problem.kind == syntax || problem.kind == broken_include ||
                            problem.kind == unreadable_include || problem.kind == bad_hostlist ||
                            problem.kind == bad_yaml;
    const TopologyFile* topology = cluster->loaded_topology_file();
    const FileId file = problem.span.file;
    const bool matters = cluster->slurm_conf->holds(file) ||
                         (topology != nullptr && (topology->format == TopologyFormat::conf
                                                      ? cluster->topology_lines->holds(file)
                                                      : topology->file == file));
    if (loses_text && matters) {
      throw Error(fmt::format("{}: {}", cluster->sources.place(problem.span), problem.message),
                  problem.help);
    }
  }
  return cluster;
}

Site Invocation::site_at(const std::filesystem::path& directory) const {
  return open_site(arguments_, directory, directory);
}

}  // namespace slurmtopo::commands
