#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace slurmtopo::sys {

struct Process {
  /// The program, found on PATH, and its arguments. No shell is involved.
  std::vector<std::string> arguments;
  /// Changes to our own environment; no value removes the variable.
  std::map<std::string, std::optional<std::string>> environment;
  std::chrono::milliseconds time_limit = std::chrono::seconds(30);
  /// Called once, if the process is still running after a second.
  std::function<void()> on_slow;
  /// Asked often; true ends the process as its time limit would.
  std::function<bool()> should_stop;
  /// Whether it and all that it has started are ended if this program dies, even by SIGKILL.
  bool is_watched = false;
};

struct ProcessResult {
  enum class End : std::uint8_t { exited, killed_by_signal, timed_out, not_started };

  End end = End::not_started;
  /// The exit status, the signal, or why it did not start as an errno.
  int code = 0;
  std::string out;
  std::string err;

  [[nodiscard]] bool succeeded() const { return end == End::exited && code == 0; }
};

/// What follows a command's name in a message: "exited with 1: " and its last words.
std::string describe_failure(const ProcessResult& result, std::chrono::seconds time_limit);

/// As exec takes them, with a null pointer last.
std::vector<char*> pointers_to(std::vector<std::string>& words);

/// Runs a process with no input. At the time limit, it and its children are killed.
ProcessResult run(const Process& process);

}  // namespace slurmtopo::sys
