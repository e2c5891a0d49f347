#include "tools/apply/rehearsal/saved_state.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace slurmtopo::apply::rehearsal {
namespace {

using namespace std::chrono_literals;

constexpr std::array state_files{"job_state", "node_state", "part_state", "resv_state"};

/// SAVE_MAX_WAIT, and the second for which slurmctld_state_save sleeps (slurmctld/state_save.c).
constexpr auto longest_lag = 6200ms;

}  // namespace

SavedState::SavedState(Session& session, std::filesystem::path directory)
    : session_(&session), directory_(std::move(directory)) {}

SavedState::Time SavedState::last_save() const {
  Time last;
  for (const char* name : state_files) {
    if (const auto status = session_->disk.status(directory_ / name)) {
      last = std::max(last, Time(std::chrono::seconds(status->st_mtim.tv_sec) +
                                 std::chrono::nanoseconds(status->st_mtim.tv_nsec)));
    }
  }
  return last;
}

bool SavedState::is_being_written() const {
  return std::ranges::any_of(state_files, [this](const std::string& name) {
    return session_->disk.exists(directory_ / (name + ".new"));
  });
}

bool SavedState::await_newer() {
  // A save that has ended well after that began after it too.
  if (known_save_ > shown_at_ + 1s && known_save_ <= std::chrono::system_clock::now()) return false;
  sys::Host& host = session_->host;
  const auto start = host.now();
  const auto age = std::max(std::chrono::system_clock::now() - known_save_, Time::duration());
  bool has_told = false;
  for (Time seen = known_save_; host.now() - start < session_->settings.time_limit;) {
    host.sleep(50ms);
    const Time previous = std::exchange(seen, last_save());
    const bool is_at_rest = previous == seen && !is_being_written();
    if (is_at_rest && (seen != known_save_ || age + (host.now() - start) > longest_lag)) break;
    if (host.now() - start > 1s && !std::exchange(has_told, true))
      session_->console.say("waiting for the controller to save its state");
  }
  const Time earlier = std::exchange(known_save_, last_save());
  return earlier != known_save_;
}

}  // namespace slurmtopo::apply::rehearsal
