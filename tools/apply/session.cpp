#include "tools/apply/session.hpp"

#include <fmt/format.h>

namespace slurmtopo::apply {

std::filesystem::path Session::name_of(const std::filesystem::path& path) const {
  const auto inner = path.lexically_relative(target.directory.lexically_normal());
  return !inner.empty() && *inner.begin() != ".." ? inner : std::filesystem::absolute(path);
}

bool Session::lock() {
  const bool is_locked = state.try_lock();
  keeps_log_ = true;
  return is_locked;
}

void Session::log(std::string_view event) {
  try {
    if (keeps_log_) state.log(event);
  } catch (const Error&) {
    keeps_log_ = false;
    console.warn("cannot write the log in .slurmtopo", "check the free space");
  }
}

void Session::say(std::string_view message) {
  log(message);
  console.say(message);
}

Exit Session::fail(Exit exit, std::string_view message, std::string_view help) {
  log(fmt::format("error: {}", message));
  console.error(message, help);
  return exit;
}

sys::Controller& Session::controller(const Cluster* deployed) {
  if (controller_) return *controller_;
  if (deployed == nullptr) return controller(read(disk).get());
  controller_ =
      host.connect(*deployed, {.time_limit = settings.time_limit,
                               .on_wait = [this](std::string_view what) { console.say(what); }});
  return *controller_;
}

std::optional<LiveState> Session::try_live_state(sys::Controller::Jobs jobs) {
  try {
    return controller().state(jobs);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Session::distribute(std::span<const FileStep> steps, Stoppable stoppable) {
  if (settings.distribute.empty()) return;
  std::string names;
  for (const FileStep& step : steps) names += step.name.native() + "\n";
  const std::string program = quote(settings.distribute.front());
  const auto should_stop = [&] {
    return stoppable == Stoppable::by_signal && host.is_asked_to_stop();
  };
  const sys::ProcessResult result = host.run(
      {.arguments = settings.distribute,
       .environment = {{"SLURMTOPO_CONFIG_DIR", target.installed_at}, {"SLURMTOPO_FILES", names}},
       .time_limit = settings.distribute_time_limit,
       .on_slow = [&] { console.say("waiting for " + program); },
       .should_stop = should_stop,
       .is_watched = true});
  if (should_stop()) throw Error("stopped by a signal");
  if (!result.succeeded()) {
    throw Error(fmt::format("distributing the files failed: {} {}", program,
                            sys::describe_failure(result, settings.distribute_time_limit)));
  }
  log("distributed the files with " + program);
}

}  // namespace slurmtopo::apply
