#include "tools/apply/stored_json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "parsers/conf/config_files.hpp"
#include "tools/system/atomic_write.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::apply {
namespace {

constexpr int stored_format = 1;

}  // namespace

void write_stored_json(const std::filesystem::path& path, const Json& members) {
  Json document{{"format", stored_format}};
  document.update(members);
  sys::write_atomically(path, json_text(document));
}

bool read_stored_json(const std::filesystem::path& path,
                      const std::function<void(const Json&)>& take) {
  const auto content = read_if_present(sys::disk(), path);
  if (!content) return false;
  try {
    const Json document = Json::parse(*content);
    if (document.at("format").get<int>() > stored_format) {
      throw Error(quote(path.native()) + " was written by a later slurmtopo",
                  "use that release of slurmtopo, or a later one");
    }
    take(document);
    return true;
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{} is damaged: {}", printable(path.native()), printable(error.what())),
                "check the config with 'slurmtopo diff --live', then remove that file");
  }
}

}  // namespace slurmtopo::apply
