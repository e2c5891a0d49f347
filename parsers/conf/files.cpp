#include "parsers/conf/files.hpp"

#include <set>

namespace slurmtopo {

std::filesystem::path Files::normal_path(const std::filesystem::path& path) const {
  std::filesystem::path normal;
  for (const std::filesystem::path& part : path) {
    if (part == ".." && !normal.empty()) {
      const auto real_parent = real_path(normal).parent_path();
      normal = (normal / part).lexically_normal();
      if (!normal.has_filename()) normal = normal.parent_path();
      if (real_path(normal) != real_parent) normal = real_parent;
    } else if (part != ".") {
      normal /= part;
    }
  }
  return normal.empty() ? path.lexically_normal() : normal.lexically_normal();
}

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

std::vector<std::string> Overlay::list(const std::filesystem::path& directory) const {
  std::set<std::string> names;
  if (beneath_ != nullptr) {
    for (std::string& name : beneath_->list(directory)) names.insert(std::move(name));
  }
  for (const auto& [path, content] : changes_) {
    if (path != (directory / path.filename()).lexically_normal()) continue;
    if (content) {
      names.insert(path.filename());
    } else {
      names.erase(path.filename());
    }
  }
  return {names.begin(), names.end()};
}

std::filesystem::path Overlay::real_path(const std::filesystem::path& path) const {
  return beneath_ != nullptr ? beneath_->real_path(path) : Files::real_path(path);
}

}  // namespace slurmtopo
