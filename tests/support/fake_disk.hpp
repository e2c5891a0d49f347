#pragma once

#include <functional>
#include <map>

#include "tools/system/disk.hpp"

namespace slurmtopo::testing {

/// Thrown by a test in place of SIGKILL. It is no std::exception, so the product cannot catch it.
struct Killed {};

/// Files in memory, by absolute path, all owned by root.
class FakeDisk final : public sys::Disk {
 public:
  struct Entry {
    std::string content;
    mode_t mode = S_IFREG | 0644;
    /// Its ctime, which only a test sets.
    time_t changed = 0;
    time_t modified = 0;
  };

  std::map<Path, Entry> entries{{"/", {.mode = S_IFDIR | 0755}}};
  /// Called before each change, which does not happen if it throws.
  std::function<void(const Path&)> before_change = [](const Path&) {};

  /// Sets a file and its directories up, without `before_change`.
  void put(const Path& path, std::string content);

  [[nodiscard]] FileContent read(const Path& path) const override;
  [[nodiscard]] std::optional<sys::FileStatus> status(const Path& path) const override;
  [[nodiscard]] Path read_link(const Path& path) const override;
  [[nodiscard]] Path real_path(const Path& path) const override;
  [[nodiscard]] std::vector<std::string> list(const Path& directory) const override;
  void write(const Path& path, std::string_view content, const Path& like,
             std::optional<mode_t> mode) override;
  void remove_drafts(const Path& /*path*/) override {}
  void append(const Path& path, std::string_view text) override;
  void remove(const Path& path) override;
  void remove_tree(const Path& directory) override;
  void move(const Path& from, const Path& to) override;
  void make_link(const Path& path, const Path& target) override;
  void make_directories(const Path& directory, Access access) override;
  std::shared_ptr<void> try_lock(const Path& path) override;

 private:
  void begin_change(const Path& path) const;
  /// The path itself comes first.
  [[nodiscard]] std::vector<Path> tree_at(const Path& path) const;

  std::map<Path, std::weak_ptr<void>> locks_;
};

}  // namespace slurmtopo::testing
