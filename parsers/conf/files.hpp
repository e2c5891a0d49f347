#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace slurmtopo {

struct FileContent {
  enum class Status : std::uint8_t {
    read,
    missing,
    /// A FIFO, device or directory; it is never opened for reading.
    special,
    failed,
  };

  Status status = Status::missing;
  std::string bytes;
  /// Why it was not read: "Permission denied".
  std::string reason = "No such file or directory";
};

/// Where parsers get config files.
class Files {
 public:
  Files() = default;
  Files(const Files&) = default;
  Files& operator=(const Files&) = default;
  Files(Files&&) = default;
  Files& operator=(Files&&) = default;
  virtual ~Files() = default;

  [[nodiscard]] virtual FileContent read(const std::filesystem::path& path) const = 0;
};

/// Files as they would be after some changes. With nothing beneath, files in memory.
class Overlay final : public Files {
 public:
  Overlay() = default;
  explicit Overlay(const Files* beneath) : beneath_(beneath) {}

  void write(const std::filesystem::path& path, std::string content);
  void remove(const std::filesystem::path& path);

  [[nodiscard]] FileContent read(const std::filesystem::path& path) const override;
  /// By normal path; no content means removed.
  [[nodiscard]] const auto& changes() const { return changes_; }

 private:
  const Files* beneath_ = nullptr;
  std::map<std::filesystem::path, std::optional<std::string>> changes_;
};

}  // namespace slurmtopo
