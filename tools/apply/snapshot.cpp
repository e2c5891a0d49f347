#include "tools/apply/snapshot.hpp"

namespace slurmtopo::apply {

FileContent Snapshot::read(const std::filesystem::path& path) const {
  const auto seen = seen_.find(path);
  return (seen != seen_.end() ? seen : seen_.emplace(path, source_->read(path)).first)->second;
}

std::vector<std::filesystem::path> Snapshot::changed(
    std::span<const plan::FileChange> written) const {
  Overlay expected(this);
  for (const plan::FileChange& change : written) {
    if (change.after) {
      expected.write(change.path, *change.after);
    } else {
      expected.remove(change.path);
    }
  }
  std::vector<std::filesystem::path> paths;
  for (const auto& [path, first_seen] : seen_) {
    const FileContent then = expected.read(path);
    const FileContent now = source_->read(path);
    if (now.status != then.status || now.bytes != then.bytes) paths.push_back(path);
  }
  return paths;
}

}  // namespace slurmtopo::apply
