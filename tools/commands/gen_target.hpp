#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "tools/commands/invocation.hpp"

namespace slurmtopo::commands {

/// Where gen's result goes, and which config it is meant for.
class GenTarget {
 public:
  /// Refuses an -o that names one of Slurm's other files.
  explicit GenTarget(const Invocation& invocation);

  /// That of -C; else the config directory in which -o or an input of Slurm's lies; else the
  /// deployed.
  [[nodiscard]] const Site& site() const { return site_; }
  /// The format that the name of the output file implies.
  [[nodiscard]] std::optional<TopologyFormat> format() const;
  /// Whether writing would replace `input`.
  [[nodiscard]] bool would_replace(const std::filesystem::path& input) const;

  /// Shows the topology file that -o would replace in place of the site's own, unless -C names a
  /// config that has one and -o lies outside any config directory.
  void show_replaced_topology(Overlay& files) const;

  /// A file that already has this text is left alone.
  void write(std::string_view text) const;

 private:
  const Invocation* invocation_;
  /// Nothing for standard output.
  std::optional<std::filesystem::path> path_;
  Site site_;
};

/// Makes `content` the only topology file of the directory.
void show_as_topology(Overlay& files, const std::filesystem::path& directory, std::string_view name,
                      std::string content);

}  // namespace slurmtopo::commands
