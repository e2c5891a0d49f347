#include "parsers/conf/config_files.hpp"

#include <fmt/format.h>

#include "model/base/error.hpp"
#include "model/base/text.hpp"

namespace slurmtopo {

std::optional<std::string> read_if_present(const Files& files, const std::filesystem::path& path) {
  FileContent content = files.read(path);
  if (content.status == FileContent::Status::missing) return std::nullopt;
  if (content.status != FileContent::Status::read) {
    throw Error(fmt::format("cannot read {}: {}", quote(path.native()), content.reason),
                "it must be a regular file that this user may read");
  }
  return std::move(content.bytes);
}

std::filesystem::path path_from(const std::filesystem::path& directory,
                                const std::filesystem::path& path) {
  return absolute(path).lexically_normal().lexically_relative(
      absolute(directory / ".").lexically_normal());
}

std::optional<std::filesystem::path> name_below(const std::filesystem::path& directory,
                                                const std::filesystem::path& path) {
  std::filesystem::path name = path_from(directory, path);
  if (name.empty() || *name.begin() == "..") return std::nullopt;
  return name;
}

}  // namespace slurmtopo
