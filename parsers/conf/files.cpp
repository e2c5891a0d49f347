#include "parsers/conf/files.hpp"

namespace slurmtopo {

void Overlay::write(const std::filesystem::path& path, std::string content) {
  changes_[path.lexically_normal()] = std::move(content);
}

void Overlay::remove(const std::filesystem::path& path) {
  changes_[path.lexically_normal()] = std::nullopt;
}

FileContent Overlay::read(const std::filesystem::path& path) const {
  const auto change = changes_.find(path.lexically_normal());
  if (change == changes_.end()) return beneath_ != nullptr ? beneath_->read(path) : FileContent{};
  const auto& content = change->second;
  if (!content) return {};
  return {.status = FileContent::Status::read, .bytes = *content, .reason = {}};
}

}  // namespace slurmtopo
