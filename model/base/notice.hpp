#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace slurmtopo {

/// Something that the user should hear of, and that does not stop the work.
struct Notice {
  enum class Kind : std::uint8_t { note, warning };

  Kind kind = Kind::note;
  std::string message;
  std::string help;
};

class Notices {
 public:
  void note(std::string message, std::string help = {}) {
    all_.push_back({Notice::Kind::note, std::move(message), std::move(help)});
  }
  void warn(std::string message, std::string help = {}) {
    all_.push_back({Notice::Kind::warning, std::move(message), std::move(help)});
  }
  [[nodiscard]] const std::vector<Notice>& all() const { return all_; }

 private:
  std::vector<Notice> all_;
};

}  // namespace slurmtopo
