#include "tools/apply/state_directory.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "model/base/limits.hpp"
#include "model/base/text.hpp"
#include "parsers/conf/config_files.hpp"

namespace slurmtopo::apply {
namespace {

namespace fs = std::filesystem;

std::string_view stage_name(StateDirectory::Stage stage) {
  constexpr std::array names{"distributing", "reconfiguring", "undoing"};
  return names.at(static_cast<std::size_t>(stage));
}

}  // namespace

bool StateDirectory::try_lock() {
  disk_.make_directories(path_, sys::Disk::Access::owner_only);
  // Its journal names files that will be written with this user's rights.
  if (const auto reason = disk_.why_untrusted(path_)) {
    throw Error(fmt::format("cannot trust {}: {}", quote(path_.native()), *reason),
                "run apply as the user who ran it before, or give the directory to this user with "
                "mode 700");
  }
  lock_ = disk_.try_lock(path_ / "lock");
  if (lock_ && !disk_.exists(path_ / ".gitignore")) disk_.write(path_ / ".gitignore", "*\n");
  return lock_ != nullptr;
}

void StateDirectory::log(std::string_view event) const {
  const auto file = disk_.status(path_ / "log");
  if (file && std::cmp_greater(file->st_size, 4 * limits::mebibyte))
    disk_.move(path_ / "log", path_ / "log.1");
  disk_.append(path_ / "log", fmt::format("{} pid={} uid={} {}\n", utc_now(), ::getpid(),
                                          ::getuid(), printable(event)));
}

std::optional<ChangeRecord> StateDirectory::interrupted() const {
  return read_record(disk_, journal_path());
}

void StateDirectory::begin(ChangeRecord& record) {
  remove_record(disk_, journal_path());
  disk_.make_directories(path_ / "backups");
  try {
    write_record(disk_, journal_path(), record);
  } catch (const Error&) {
    // On a full disk, the copies must not keep the little space that there is.
    remove_record(disk_, journal_path());
    throw;
  }
}

void StateDirectory::enter(Stage stage) const {
  disk_.write(journal_path() / stage_name(stage), "", path_ / "lock");
}

void StateDirectory::leave(Stage stage) const { disk_.remove(journal_path() / stage_name(stage)); }

bool StateDirectory::has_entered(Stage stage) const {
  return read_if_present(disk_, journal_path() / stage_name(stage)).has_value();
}

fs::path StateDirectory::commit() {
  disk_.make_directories(path_ / "backups");
  const auto numbers = backup_numbers();
  fs::path backup = backup_path(numbers.empty() ? 1 : numbers.front() + 1);
  disk_.move(journal_path(), backup);
  return backup;
}

void StateDirectory::abandon() {
  remove_record(disk_, path_ / "failed");
  disk_.move(journal_path(), path_ / "failed");
}

void StateDirectory::keep_found(const fs::path& file, std::string_view content) const {
  disk_.make_directories(journal_path() / "found");
  disk_.write(journal_path() / "found" / file.filename(), content, file);
}

void StateDirectory::rotate_backups(std::size_t kept) {
  for (auto numbers = backup_numbers(); numbers.size() > kept; numbers.pop_back()) {
    remove_record(disk_, backup_path(numbers.back()));
  }
}

std::optional<ChangeRecord> StateDirectory::backup(std::uint32_t number) const {
  return read_record(disk_, backup_path(number));
}

std::vector<FailedChange> StateDirectory::failures() const {
  std::vector<FailedChange> failures;
  read_stored_json(disk_, path_ / "failures.json", [&failures](const Json& stored) {
    for (const Json& each : stored.at("failures")) {
      FailedChange& failure = failures.emplace_back();
      each.at("time").get_to(failure.time);
      each.at("reason").get_to(failure.reason);
      each.at("digest").get_to(failure.digest);
      each.at("files").get_to(failure.files);
      each.at("invalid_nodes").get_to(failure.invalid_nodes);
      each.at("lost_nodes").get_to(failure.lost_nodes);
    }
  });
  return failures;
}

void StateDirectory::remember(const std::vector<FailedChange>& failures) {
  Json stored = Json::array();
  for (const FailedChange& each : failures) {
    stored.push_back({{"time", each.time},
                      {"reason", each.reason},
                      {"digest", each.digest},
                      {"files", each.files},
                      {"invalid_nodes", each.invalid_nodes},
                      {"lost_nodes", each.lost_nodes}});
  }
  write_stored_json(disk_, path_ / "failures.json", {{"failures", stored}});
}

ControllerMemory StateDirectory::memory() const {
  ControllerMemory memory;
  read_stored_json(disk_, path_ / "controller.json", [&memory](const Json& stored) {
    stored.at("awaited_nodes").get_to(memory.awaited_nodes);
    stored.at("stuck_at").get_to(memory.stuck_at);
    stored.at("futile_reconfigures").get_to(memory.futile_reconfigures);
  });
  return memory;
}

void StateDirectory::remember(const ControllerMemory& memory) {
  if (memory == this->memory()) return;
  write_stored_json(disk_, path_ / "controller.json",
                    {{"awaited_nodes", memory.awaited_nodes},
                     {"stuck_at", memory.stuck_at},
                     {"futile_reconfigures", memory.futile_reconfigures}});
}

fs::path StateDirectory::backup_path(std::uint32_t number) const {
  return path_ / "backups" / fmt::format("{:06}", number);
}

std::vector<std::uint32_t> StateDirectory::backup_numbers() const {
  std::vector<std::uint32_t> numbers;
  for (const std::string& name : disk_.list(path_ / "backups")) {
    if (const auto number = parse_decimal(name))
      numbers.push_back(static_cast<std::uint32_t>(*number));
  }
  std::ranges::sort(numbers, std::greater{});
  return numbers;
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace slurmtopo::apply
