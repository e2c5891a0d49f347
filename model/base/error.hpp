#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace slurmtopo {

/// Bad usage or unreadable input: the program says so and exits with 2.
class Error : public std::runtime_error {
 public:
  /// `message` names the file and the place; `help` names the way out.
  explicit Error(const std::string& message, std::string help = {})
      : std::runtime_error(message), help_(std::move(help)) {}

  [[nodiscard]] const std::string& help() const { return help_; }

 private:
  std::string help_;
};

}  // namespace slurmtopo
