#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

/// A file that is read as if it were the only topology file of a directory.
class StandIn {
 public:
  /// `name` is "topology.conf" or "topology.yaml", and `real_path` is where the content is from.
  StandIn(Overlay& files, const std::filesystem::path& directory, std::string_view name,
          std::string content, const std::filesystem::path& real_path);

  /// The error, with the file's real path in place of the one under which it was read.
  [[nodiscard]] Error with_real_path(const Error& error) const;

 private:
  std::string shown_;
  std::string real_;
};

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
  /// An `Error` if a topology would replace another file of the config, such as an Include.
  void refuse_to_replace_part_of(const Cluster& cluster) const;

  /// Shows the topology file that -o would replace in place of the site's own, unless -C names a
  /// config that has one and -o lies outside any config directory.
  std::optional<StandIn> show_replaced_topology(Overlay& files) const;

  /// A file that already has this text is left alone. A terminal gets it printable.
  void write(std::string_view text) const;

 private:
  const Invocation* invocation_;
  /// Nothing for standard output.
  std::optional<std::filesystem::path> path_;
  Site site_;
};

}  // namespace slurmtopo::commands
