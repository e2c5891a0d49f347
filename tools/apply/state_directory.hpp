#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/apply/journal.hpp"

namespace slurmtopo::apply {

/// What cannot be asked of the controller, and must be remembered from run to run.
struct ControllerMemory {
  /// Names in the topology that were no nodes at the last reconfigure.
  std::vector<std::string> awaited_nodes;
  /// A digest of the files and of what the controller showed, when reconfiguring did not help.
  std::string stuck_at;
  std::uint32_t futile_reconfigures = 0;

  bool operator==(const ControllerMemory&) const = default;
};

/// A change that the controller or the nodes did not take.
struct FailedChange {
  std::string time;
  std::string reason;
  /// Of the config before it, and of what it wrote.
  std::string digest;
  /// Those that it wrote, as the journal names them.
  std::vector<std::string> files;
  /// The nodes whose registration the controller refused.
  std::vector<std::string> invalid_nodes;
  /// Those that it took out of service otherwise. While they stay so, they cannot fail again.
  std::vector<std::string> lost_nodes;
};

/// .slurmtopo in a config directory. Only the holder of its lock may change anything.
class StateDirectory {
 public:
  /// Touches nothing.
  StateDirectory(sys::Disk& disk, const std::filesystem::path& config_directory)
      : disk_(disk), path_((config_directory / ".slurmtopo").lexically_normal()) {}

  [[nodiscard]] bool is_readable() const {
    return disk_.read(path_ / "controller.json").status != FileContent::Status::failed;
  }
  /// Creates the directory if need be. False if another run holds the lock.
  [[nodiscard]] bool try_lock();
  void log(std::string_view event) const;

  /// How far a change has come beyond writing its files. Each is noted before it begins.
  enum class Stage : std::uint8_t { distributing, reconfiguring, undoing };

  [[nodiscard]] std::filesystem::path journal_path() const { return path_ / "journal"; }
  /// The copy of the files that the controller has loaded.
  [[nodiscard]] std::filesystem::path loaded_path() const { return path_ / "loaded"; }
  /// The change that a killed run left unfinished.
  [[nodiscard]] std::optional<ChangeRecord> interrupted() const;
  void begin(ChangeRecord& record);
  void enter(Stage stage) const;
  void leave(Stage stage) const;
  [[nodiscard]] bool has_entered(Stage stage) const;
  /// Turns the journal into the newest backup, in one step that needs no space.
  std::filesystem::path commit();
  /// Sets the journal of a change that was undone aside, in place of the last such.
  void abandon();
  /// Keeps what somebody else wrote to a file of the change, before undoing overwrites it.
  void keep_found(const std::filesystem::path& file, std::string_view content) const;
  void rotate_backups(std::size_t kept);

  /// Newest first.
  [[nodiscard]] std::vector<std::uint32_t> backup_numbers() const;
  /// Nothing if it is not kept.
  [[nodiscard]] std::optional<ChangeRecord> backup(std::uint32_t number) const;

  /// Oldest first.
  [[nodiscard]] std::vector<FailedChange> failures() const;
  void remember(const std::vector<FailedChange>& failures);

  [[nodiscard]] ControllerMemory memory() const;
  void remember(const ControllerMemory& memory);

 private:
  [[nodiscard]] std::filesystem::path backup_path(std::uint32_t number) const;

  sys::Disk& disk_;
  std::filesystem::path path_;
  std::shared_ptr<void> lock_;
};

/// "2026-01-15T09:30:00Z".
std::string utc_now();

}  // namespace slurmtopo::apply
