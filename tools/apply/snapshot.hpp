#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <vector>

#include "parsers/conf/files.hpp"
#include "parsers/edit/proposal.hpp"

namespace slurmtopo::apply {

/// Files as they were when first read, so that a plan rests on one state that can be checked.
class Snapshot final : public Files {
 public:
  explicit Snapshot(const Files& source) : source_(&source) {}

  [[nodiscard]] FileContent read(const std::filesystem::path& path) const override;
  [[nodiscard]] std::vector<std::string> list(
      const std::filesystem::path& directory) const override {
    return source_->list(directory);
  }
  [[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path) const override {
    return source_->real_path(path);
  }
  /// The files that have since changed, come or gone, other than by `written`.
  [[nodiscard]] std::vector<std::filesystem::path> changed(
      std::span<const plan::FileChange> written = {}) const;

 private:
  const Files* source_;
  mutable std::map<std::filesystem::path, FileContent> seen_;
};

}  // namespace slurmtopo::apply
