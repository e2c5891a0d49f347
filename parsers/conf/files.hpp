#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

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
  /// The names in a directory, in no order.
  [[nodiscard]] virtual std::vector<std::string> list(
      const std::filesystem::path& /*directory*/) const {
    return {};
  }
  /// With every symlink resolved, also in its directories and to a file that does not exist yet.
  [[nodiscard]] virtual std::filesystem::path real_path(const std::filesystem::path& path) const {
    return absolute(path).lexically_normal();
  }

  /// Without "." and "..", as the kernel follows them: ".." after a symlink leads to the parent of
  /// its target. Other symlinks keep their names.
  [[nodiscard]] std::filesystem::path normal_path(const std::filesystem::path& path) const;
};

/// Files as they would be after some changes. With nothing beneath, files in memory.
class Overlay final : public Files {
 public:
  Overlay() = default;
  explicit Overlay(const Files* beneath) : beneath_(beneath) {}

  void write(const std::filesystem::path& path, std::string content);
  void remove(const std::filesystem::path& path);

  [[nodiscard]] FileContent read(const std::filesystem::path& path) const override;
  [[nodiscard]] std::vector<std::string> list(
      const std::filesystem::path& directory) const override;
  [[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path) const override;
  /// By normal path; no content means removed.
  [[nodiscard]] const auto& changes() const { return changes_; }

 private:
  const Files* beneath_ = nullptr;
  std::map<std::filesystem::path, std::optional<std::string>> changes_;
};

}  // namespace slurmtopo
