#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cli/arguments.hpp"
#include "tools/cli/site.hpp"
#include "tools/output/console.hpp"

namespace slurmtopo::commands {

/// What a subcommand runs with.
class Invocation {
 public:
  Invocation(Arguments arguments, Console& console)
      : arguments_(std::move(arguments)), console_(&console) {}

  [[nodiscard]] Console& console() const { return *console_; }
  [[nodiscard]] const std::vector<std::string>& operands() const { return arguments_.operands; }
  /// Whether the option stands on the command line.
  [[nodiscard]] bool has(std::string_view option) const;

  /// These fall back on the option's setting, at `site` or else at the deployed site.
  [[nodiscard]] bool flag(std::string_view option, const Site* site = nullptr) const;
  [[nodiscard]] std::optional<std::string> value(std::string_view option,
                                                 const Site* site = nullptr) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view option,
                                                const Site* site = nullptr) const;
  /// A value that must be a whole number from 1.
  [[nodiscard]] std::optional<std::uint32_t> count(std::string_view option) const;

  /// The deployed config. Where its directory does not exist, settings come from the working one.
  [[nodiscard]] const Site& site() const;
  /// The same, for a command that cannot do without slurm.conf: its absence is an `Error`.
  [[nodiscard]] std::unique_ptr<Cluster> read_deployed() const;
  /// The same, for an answer that a line left unread would make wrong: that is an `Error` too.
  [[nodiscard]] std::unique_ptr<Cluster> read_whole_config() const;
  /// Another directory, with the settings that are nearest to it.
  [[nodiscard]] Site site_at(const std::filesystem::path& directory) const;

 private:
  Arguments arguments_;
  Console* console_;
  mutable std::optional<Site> site_;
};

}  // namespace slurmtopo::commands
