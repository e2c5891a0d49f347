#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tools/system/controller.hpp"
#include "tools/system/process.hpp"
#include "tools/system/second_controller.hpp"

namespace slurmtopo::sys {

/// A machine: its programs, its clock, and the signals to this process.
class Host {
 public:
  virtual ~Host() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Who runs this program, or ran sudo for it, as the environment says; otherwise "uid N".
  [[nodiscard]] virtual std::string user() const = 0;
  /// Whether this host's resolver gives a loopback address for the name.
  [[nodiscard]] virtual bool is_loopback(const std::string& name) const = 0;
  [[nodiscard]] virtual std::optional<Version> installed_slurm() const = 0;
  virtual ProcessResult run(const Process& process) = 0;
  virtual std::unique_ptr<Controller> connect(const Cluster& deployed,
                                              ControllerOptions options) = 0;
  virtual TrialResult try_second_controller(const Trial& trial) = 0;

  [[nodiscard]] virtual std::chrono::steady_clock::time_point now() const = 0;
  virtual void sleep(std::chrono::milliseconds time) = 0;

  /// From now on, a signal that would end the program is only noted, and a write to a closed pipe
  /// only fails: a change that has begun is finished or undone, and the exit code is true.
  virtual void hold_signals() = 0;
  [[nodiscard]] virtual bool is_asked_to_stop() const = 0;
};

Host& this_host();

enum class AnswerFrom : std::uint8_t { terminal, standard_input };
/// A line from the terminal or from standard input; nothing at the end, or with no terminal.
std::optional<std::string> read_answer(AnswerFrom from, std::string_view question);

}  // namespace slurmtopo::sys
