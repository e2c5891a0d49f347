#pragma once

#include <chrono>
#include <filesystem>

#include "tools/apply/session.hpp"

namespace slurmtopo::apply::rehearsal {

/// Follows the controller's saving of its state, which lags by up to five seconds.
class SavedState {
 public:
  /// What the controller has shown by now is what must be saved.
  SavedState(Session& session, std::filesystem::path directory);

  /// Waits until the controller has saved again, or plainly has nothing to save. False if the
  /// files are as they were at the last call, or at the start.
  bool await_newer();

 private:
  using Time = std::chrono::system_clock::time_point;

  [[nodiscard]] Time last_save() const;
  [[nodiscard]] bool is_being_written() const;

  Session* session_;
  std::filesystem::path directory_;
  Time shown_at_ = std::chrono::system_clock::now();
  Time known_save_ = last_save();
};

}  // namespace slurmtopo::apply::rehearsal
