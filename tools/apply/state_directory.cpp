#include "tools/apply/state_directory.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <nlohmann/json.hpp>
#include <set>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "model/base/text.hpp"
#include "tools/apply/stored_json.hpp"
#include "tools/system/atomic_write.hpp"
#include "tools/system/host.hpp"

namespace slurmtopo::apply {
namespace {

namespace fs = std::filesystem;

std::string_view stage_name(StateDirectory::Stage stage) {
  constexpr std::array names{"distributing", "reconfiguring", "undoing"};
  return names.at(static_cast<std::size_t>(stage));
}

sys::Descriptor open_state_file(const fs::path& path, int flags) {
  return sys::Descriptor(
      ::open(path.c_str(), flags | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

void move_state(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) throw sys::write_failure(to, sys::last_error());
  sys::sync_directory(to.parent_path());
  sys::sync_directory(from.parent_path());
}

}  // namespace

StateDirectory::StateDirectory(const fs::path& config_directory)
    : path_((config_directory / ".slurmtopo").lexically_normal()) {}

bool StateDirectory::try_lock() {
  if (::mkdir(path_.c_str(), S_IRWXU) == 0) {
    sys::sync_directory(path_.parent_path());
  } else if (errno != EEXIST) {
    throw sys::write_failure(path_, sys::last_error());
  }
  // Its journal names files that will be written with this user's rights.
  if (const auto reason = sys::why_untrusted(path_)) {
    throw Error(fmt::format("cannot trust {}: {}", quote(path_.native()), *reason),
                "run apply as the user who ran it before, or give the directory to this user with "
                "mode 700");
  }
  lock_ = open_state_file(path_ / "lock", O_RDWR);
  if (lock_.is_open() && ::flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) {
    if (!fs::exists(path_ / ".gitignore")) sys::write_atomically(path_ / ".gitignore", "*\n");
    return true;
  }
  if (errno == EWOULDBLOCK) return false;
  throw sys::write_failure(path_ / "lock", sys::last_error());
}

bool StateDirectory::log(std::string_view event) const {
  std::error_code absent;
  if (fs::file_size(path_ / "log", absent) > 4 * limits::mebibyte && !absent) {
    fs::rename(path_ / "log", path_ / "log.1", absent);
  }
  const sys::Descriptor file = open_state_file(path_ / "log", O_WRONLY | O_APPEND);
  return sys::write_all(file.get(), fmt::format("{} pid={} uid={} {}\n", utc_now(), ::getpid(),
                                                ::getuid(), printable(event)));
}

std::optional<ChangeRecord> StateDirectory::interrupted() const {
  return read_record(journal_path());
}

void StateDirectory::begin(ChangeRecord& record) {
  remove_record(journal_path());
  sys::make_directories(path_ / "backups");
  try {
    write_record(journal_path(), record);
  } catch (const Error&) {
    // On a full disk, the copies must not keep the little space that there is.
    remove_record(journal_path());
    throw;
  }
}

void StateDirectory::enter(Stage stage) const {
  const fs::path mark = journal_path() / stage_name(stage);
  if (!open_state_file(mark, O_WRONLY).is_open()) throw sys::write_failure(mark, sys::last_error());
  sys::sync_directory(journal_path());
}

bool StateDirectory::has_entered(Stage stage) const {
  return fs::exists(journal_path() / stage_name(stage));
}

fs::path StateDirectory::commit() {
  sys::make_directories(path_ / "backups");
  const auto numbers = backup_numbers();
  fs::path backup = backup_path(numbers.empty() ? 1 : numbers.front() + 1);
  move_state(journal_path(), backup);
  return backup;
}

void StateDirectory::abandon() {
  remove_record(path_ / "failed");
  move_state(journal_path(), path_ / "failed");
}

void StateDirectory::keep_found(const fs::path& file, std::string_view content) const {
  sys::make_directories(journal_path() / "found");
  sys::write_atomically(journal_path() / "found" / file.filename(), content, file);
}

void StateDirectory::rotate_backups(std::size_t kept) {
  for (auto numbers = backup_numbers(); numbers.size() > kept; numbers.pop_back()) {
    remove_record(backup_path(numbers.back()));
  }
}

std::optional<StateDirectory::Backup> StateDirectory::last_backup() const {
  std::set<std::uint32_t> undone;
  for (const std::uint32_t number : backup_numbers()) {
    auto record = undone.contains(number) ? std::nullopt : read_record(backup_path(number));
    if (!record) continue;
    if (!record->undoes) return Backup{number, std::move(*record)};
    undone.insert(*record->undoes);
  }
  return std::nullopt;
}

ControllerMemory StateDirectory::memory() const {
  ControllerMemory memory;
  read_stored_json(path_ / "controller.json", [&memory](const Json& stored) {
    stored.at("awaited_nodes").get_to(memory.awaited_nodes);
    if (stored.contains("misprints")) stored.at("misprints").get_to(memory.printing_differences);
    stored.at("stuck_at").get_to(memory.stuck_at);
    stored.at("futile_reconfigures").get_to(memory.futile_reconfigures);
  });
  return memory;
}

void StateDirectory::remember(const ControllerMemory& memory) {
  if (memory == this->memory()) return;
  write_stored_json(path_ / "controller.json",
                    {{"awaited_nodes", memory.awaited_nodes},
                     {"misprints", memory.printing_differences},
                     {"stuck_at", memory.stuck_at},
                     {"futile_reconfigures", memory.futile_reconfigures}});
}

fs::path StateDirectory::backup_path(std::uint32_t number) const {
  return path_ / "backups" / fmt::format("{:06}", number);
}

std::vector<std::uint32_t> StateDirectory::backup_numbers() const {
  std::vector<std::uint32_t> numbers;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(path_ / "backups", absent)) {
    if (const auto number = parse_decimal(entry.path().filename().native())) {
      numbers.push_back(static_cast<std::uint32_t>(*number));
    }
  }
  std::ranges::sort(numbers, std::greater{});
  return numbers;
}

std::string utc_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace slurmtopo::apply
