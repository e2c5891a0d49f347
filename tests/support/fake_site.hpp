#pragma once

#include <map>
#include <string>

#include "tests/support/fake_disk.hpp"
#include "tests/support/fake_host.hpp"
#include "tools/apply/run.hpp"

namespace slurmtopo::testing {

/// A config directory, by file name.
using ConfigFiles = std::map<std::string, std::string>;

/// A small block cluster, in which rack r holds the nodes 4r-3 to 4r. `more` ends its slurm.conf.
ConfigFiles rack_config(int racks = 10, const std::string& more = "");
/// With the first `from` in one file replaced.
ConfigFiles replaced(ConfigFiles files, const std::string& name, std::string_view from,
                     std::string_view to);

/// A config in /etc/slurm and a controller that has loaded it, to run all of apply on.
struct FakeSite {
  explicit FakeSite(const ConfigFiles& files = rack_config());

  FakeDisk disk;
  FakeSlurmctld slurmctld{disk};
  FakeHost host{slurmctld};
  apply::ApplySettings settings;
  /// All that the last run printed.
  std::string said;

  /// Each gives the exit code.
  int run(apply::Input input);
  int apply_topology(std::string text);
  int apply_directory(const ConfigFiles& files);
  int roll_back(std::optional<std::uint32_t> to = {}) { return run({.returns_to = to}); }
  int apply_in_place() { return run({.source = apply::Source::directory, .name = "/etc/slurm"}); }

  /// Writes files by hand.
  void edit(const ConfigFiles& files);
  /// All but .slurmtopo.
  [[nodiscard]] ConfigFiles deployed() const;
  /// A file in .slurmtopo.
  [[nodiscard]] std::string stored(const std::string& name) const;
};

}  // namespace slurmtopo::testing
