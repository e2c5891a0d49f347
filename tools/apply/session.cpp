#include "tools/apply/session.hpp"

#include <fmt/format.h>

#include "tools/system/host.hpp"
#include "tools/system/process.hpp"

namespace slurmtopo::apply {

ApplySession::ApplySession(Console& terminal, Site deployed, ApplySettings apply_settings)
    : console(terminal),
      site(std::move(deployed)),
      settings(std::move(apply_settings)),
      state(site.directory) {}

bool ApplySession::lock() {
  const bool is_locked = state.try_lock();
  keeps_log_ = true;
  return is_locked;
}

void ApplySession::log(std::string_view event) {
  if (!keeps_log_ || state.log(event)) return;
  keeps_log_ = false;
  console.warn("cannot write the log in .slurmtopo", "check the free space");
}

void ApplySession::say(std::string_view message) {
  log(message);
  console.say(message);
}

Exit ApplySession::fail(Exit exit, std::string_view message, std::string_view help) {
  log(fmt::format("error: {}", message));
  console.error(message, help);
  return exit;
}

sys::Controller& ApplySession::controller() {
  return controller_ ? *controller_ : controller(*site.read());
}

sys::Controller& ApplySession::controller(const Cluster& deployed) {
  if (!controller_) {
    controller_ =
        sys::connect(deployed, {.time_limit = settings.time_limit,
                                .on_wait = [this](std::string_view what) { console.say(what); }});
  }
  return *controller_;
}

void ApplySession::distribute(std::span<const FileStep> steps, Stoppable stoppable) {
  if (settings.distribute.empty()) return;
  std::string names;
  for (const FileStep& step : steps) names += step.name.native() + "\n";
  const std::string program = quote(settings.distribute.front());
  const auto should_stop = [stoppable] {
    return stoppable == Stoppable::by_signal && sys::is_asked_to_stop();
  };
  const sys::ProcessResult result = sys::run(
      {.arguments = settings.distribute,
       .environment = {{"SLURMTOPO_CONFIG_DIR", site.installed_at}, {"SLURMTOPO_FILES", names}},
       .time_limit = settings.distribute_time_limit,
       .on_slow = [&] { console.say("waiting for " + program); },
       .should_stop = should_stop});
  if (should_stop()) throw Error("stopped by a signal");
  if (!result.succeeded()) {
    throw Error(fmt::format("distributing the files failed: {} {}", program,
                            sys::describe_failure(result, settings.distribute_time_limit)));
  }
  log("distributed the files with " + program);
}

}  // namespace slurmtopo::apply
