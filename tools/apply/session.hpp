#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "parsers/conf/cluster_reader.hpp"
#include "tools/apply/settings.hpp"
#include "tools/apply/state_directory.hpp"
#include "tools/output/console.hpp"
#include "tools/system/host.hpp"

namespace slurmtopo::apply {

/// The deployed config directory, and how to read it.
struct Target : ClusterLocation {
  Release release;
  SiteFacts facts;
};

/// What the steps of one run share. It is their only way to the world outside.
class Session {
 public:
  Session(Console& terminal, sys::Disk& files, sys::Host& machine, Target deployed,
          ApplySettings options)
      : console(terminal),
        disk(files),
        host(machine),
        target(std::move(deployed)),
        settings(std::move(options)),
        state(disk, target.directory) {}

  Console& console;
  sys::Disk& disk;
  sys::Host& host;
  Target target;
  ApplySettings settings;
  StateDirectory state;

  [[nodiscard]] std::unique_ptr<Cluster> read(const Files& files) const {
    return read_cluster(files, target, target.release, target.facts);
  }
  [[nodiscard]] std::filesystem::path path_of(const FileStep& step) const {
    return (target.directory / step.name).lexically_normal();
  }

  /// The reverse of `path_of`.
  [[nodiscard]] std::filesystem::path name_of(const std::filesystem::path& path) const;

  /// Makes this the only run, and starts its log. False if there is another.
  [[nodiscard]] bool lock();
  /// Does nothing without the lock, as in a dry run.
  void log(std::string_view event);
  /// Both print and log.
  void say(std::string_view message);
  Exit fail(Exit exit, std::string_view message, std::string_view help);

  /// Reaches the controller that the files name at the first call: `deployed`, or those on disk.
  sys::Controller& controller(const Cluster* deployed = nullptr);
  /// Nothing if the controller does not answer.
  std::optional<LiveState> try_live_state(
      sys::Controller::Jobs jobs = sys::Controller::Jobs::left_out);
  enum class Stoppable : std::uint8_t { no, by_signal };
  /// Runs the command of apply.distribute, if there is one. Failure is an `Error`.
  void distribute(std::span<const FileStep> steps, Stoppable stoppable);

 private:
  std::unique_ptr<sys::Controller> controller_;
  bool keeps_log_ = false;
};

}  // namespace slurmtopo::apply
