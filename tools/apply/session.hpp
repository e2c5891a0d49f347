#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tools/apply/settings.hpp"
#include "tools/apply/state_directory.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/site.hpp"
#include "tools/system/controller.hpp"

namespace slurmtopo::apply {

using commands::Console;
using commands::Exit;
using commands::Site;

/// What the steps of one run of apply share.
class ApplySession {
 public:
  ApplySession(Console& terminal, Site deployed, ApplySettings apply_settings);

  Console& console;
  Site site;
  ApplySettings settings;
  StateDirectory state;

  /// Makes this the only run, and starts its log. False if there is another.
  [[nodiscard]] bool lock();
  /// Does nothing without the lock, as in a dry run.
  void log(std::string_view event);
  /// Both print and log.
  void say(std::string_view message);
  Exit fail(Exit exit, std::string_view message, std::string_view help);

  /// Reaches the controller that the deployed files name at the first call.
  sys::Controller& controller();
  /// The same, for a caller that has read them.
  sys::Controller& controller(const Cluster& deployed);
  /// Runs the command of apply.distribute, if there is one. Failure is an `Error`.
  enum class Stoppable : std::uint8_t { no, by_signal };
  void distribute(std::span<const FileStep> steps, Stoppable stoppable);

 private:
  std::unique_ptr<sys::Controller> controller_;
  bool keeps_log_ = false;
};

}  // namespace slurmtopo::apply
