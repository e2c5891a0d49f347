#include "tools/apply/journal.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/apply/stored_json.hpp"
#include "tools/system/atomic_write.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::apply {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view manifest_name = "change.json";

Json store_state(const fs::path& directory, const fs::path& copy, FileState& state) {
  Json stored = Json::object();
  if (state.content) {
    sys::write_atomically(directory / copy, *state.content, state.like);
    state.like = directory / copy;
    stored["copy"] = copy.native();
  }
  if (!state.link.empty()) stored["link"] = state.link.native();
  return stored;
}

FileState load_state(const fs::path& directory, const Json& stored) {
  FileState state{.link = stored.value("link", "")};
  if (stored.contains("copy")) {
    state.like = directory / stored.at("copy").get<std::string>();
    state.content = sys::read_input(state.like);
  }
  return state;
}

}  // namespace

void write_record(const fs::path& directory, ChangeRecord& record) {
  sys::make_directories(directory / "before");
  sys::make_directories(directory / "after");
  Json manifest{{"time", record.time}, {"files", Json::array()}};
  if (record.undoes) manifest["undoes"] = *record.undoes;
  for (FileStep& step : record.steps) {
    const std::string copy =
        fmt::format("{}-{}", manifest["files"].size() + 1, step.name.filename().native());
    manifest["files"].push_back({{"path", step.name.native()},
                                 {"before", store_state(directory, "before/" + copy, step.before)},
                                 {"after", store_state(directory, "after/" + copy, step.after)}});
  }
  write_stored_json(directory / manifest_name, manifest);
}

std::optional<ChangeRecord> read_record(const fs::path& directory) {
  std::optional<ChangeRecord> record;
  read_stored_json(directory / manifest_name, [&](const Json& manifest) {
    record = {.time = manifest.at("time").get<std::string>()};
    if (manifest.contains("undoes")) record->undoes = manifest.at("undoes").get<std::uint32_t>();
    for (const Json& file : manifest.at("files")) {
      record->steps.push_back({file.at("path").get<std::string>(),
                               load_state(directory, file.at("before")),
                               load_state(directory, file.at("after"))});
    }
  });
  return record;
}

void remove_record(const fs::path& directory) {
  sys::remove_file(directory / manifest_name);
  fs::remove_all(directory);
}

void install(const fs::path& path, const FileState& state) {
  sys::remove_drafts(path);
  if (!state.link.empty() && !fs::exists(fs::symlink_status(path))) {
    fs::create_symlink(state.link, path);
    sys::sync_directory(path.parent_path());
  }
  const FileContent present = sys::disk().read(path);
  if (!state.content) {
    sys::remove_file(state.link.empty() ? path : sys::link_target(path));
  } else if (present.status != FileContent::Status::read || present.bytes != *state.content) {
    sys::make_directories(path.parent_path());
    sys::write_atomically(path, *state.content, state.like);
  }
}

}  // namespace slurmtopo::apply
