#include "tools/apply/journal.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "model/base/text.hpp"
#include "parsers/conf/config_files.hpp"

namespace slurmtopo::apply {
namespace {

namespace fs = std::filesystem;

constexpr int stored_format = 1;
constexpr std::string_view manifest_name = "change.json";

Json store_state(sys::Disk& disk, const fs::path& directory, const fs::path& copy,
                 FileState& state) {
  Json stored = Json::object();
  if (state.content) {
    disk.write(directory / copy, *state.content, state.like, state.mode);
    state.like = directory / copy;
    stored["copy"] = copy.native();
  }
  if (!state.link.empty()) stored["link"] = state.link.native();
  if (state.mode) stored["mode"] = *state.mode;
  return stored;
}

FileState load_state(const sys::Disk& disk, const fs::path& directory, const Json& stored) {
  FileState state{.link = stored.value("link", "")};
  if (stored.contains("mode")) state.mode = stored.at("mode").get<mode_t>();
  if (stored.contains("copy")) {
    state.like = directory / stored.at("copy").get<std::string>();
    FileContent copy = disk.read(state.like);
    if (copy.status != FileContent::Status::read)
      throw Error(fmt::format("cannot read {}: {}", printable(state.like.native()), copy.reason),
                  "put that copy back, or remove the directory that holds change.json");
    state.content = std::move(copy.bytes);
  }
  return state;
}

}  // namespace

void write_stored_json(sys::Disk& disk, const fs::path& path, const Json& members) {
  Json document{{"format", stored_format}};
  document.update(members);
  disk.write(path, json_text(document));
}

void read_stored_json(const sys::Disk& disk, const fs::path& path,
                      const std::function<void(const Json&)>& take) {
  const auto content = read_if_present(disk, path);
  if (!content) return;
  try {
    const Json document = Json::parse(*content);
    if (document.at("format").get<int>() > stored_format) {
      throw Error(quote(path.native()) + " was written by a later slurmtopo",
                  "use that release of slurmtopo, or a later one");
    }
    take(document);
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{} is damaged: {}", printable(path.native()), printable(error.what())),
                "check the config with 'slurmtopo diff --live', then remove that file");
  }
}

void write_record(sys::Disk& disk, const fs::path& directory, ChangeRecord& record) {
  disk.make_directories(directory / "before");
  disk.make_directories(directory / "after");
  Json manifest{{"time", record.time}, {"files", Json::array()}};
  if (record.undoes) manifest["undoes"] = *record.undoes;
  if (record.returns_to) manifest["returns_to"] = *record.returns_to;
  manifest.update(
      {{"user", record.user}, {"input", record.input}, {"difference", record.difference}});
  for (FileStep& step : record.steps) {
    const std::string copy =
        fmt::format("{}-{}", manifest["files"].size() + 1, step.name.filename().native());
    manifest["files"].push_back(
        {{"path", step.name.native()},
         {"before", store_state(disk, directory, "before/" + copy, step.before)},
         {"after", store_state(disk, directory, "after/" + copy, step.after)}});
  }
  write_stored_json(disk, directory / manifest_name, manifest);
}

std::optional<ChangeRecord> read_record(const sys::Disk& disk, const fs::path& directory) {
  std::optional<ChangeRecord> record;
  read_stored_json(disk, directory / manifest_name, [&](const Json& manifest) {
    record = {.time = manifest.at("time").get<std::string>(),
              .user = manifest.value("user", ""),
              .input = manifest.value("input", ""),
              .difference = manifest.value("difference", "")};
    if (manifest.contains("returns_to"))
      record->returns_to = manifest.at("returns_to").get<std::uint32_t>();
    if (manifest.contains("undoes")) record->undoes = manifest.at("undoes").get<std::uint32_t>();
    for (const Json& file : manifest.at("files")) {
      record->steps.push_back({file.at("path").get<std::string>(),
                               load_state(disk, directory, file.at("before")),
                               load_state(disk, directory, file.at("after"))});
    }
  });
  return record;
}

void remove_record(sys::Disk& disk, const fs::path& directory) {
  disk.remove(directory / manifest_name);
  disk.remove_tree(directory);
}

void install(sys::Disk& disk, const fs::path& path, const FileState& state) {
  disk.remove_drafts(path);
  if (!state.link.empty() && !disk.exists(path) && disk.read_link(path).empty())
    disk.make_link(path, state.link);
  const FileContent present = disk.read(path);
  if (!state.content) {
    disk.remove(state.link.empty() ? path : disk.real_path(path));
  } else if (present.status != FileContent::Status::read || present.bytes != *state.content) {
    disk.make_directories(path.parent_path());
    disk.write(path, *state.content, state.like, state.mode);
  }
}

}  // namespace slurmtopo::apply
