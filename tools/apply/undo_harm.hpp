#pragma once

#include <optional>
#include <string>

#include "tools/apply/session.hpp"

namespace slurmtopo::apply {

/// What going back from the files of a change to the old ones would do to jobs.
class UndoHarm {
 public:
  /// Whatever is on the disk, it compares the two sides of `record`.
  UndoHarm(const Session& session, const ChangeRecord& record);
  UndoHarm(const UndoHarm&) = delete;
  UndoHarm& operator=(const UndoHarm&) = delete;
  UndoHarm(UndoHarm&&) = delete;
  UndoHarm& operator=(UndoHarm&&) = delete;
  ~UndoHarm() = default;

  /// Whether any job could depend on the new files. None depends on a topology: jobs run on.
  [[nodiscard]] bool is_possible() const;
  /// The harm to the jobs of `now`, as a clause, or nothing. `earlier` is the controller before
  /// the change, if that is known: what was so then is no reason to keep files that have failed.
  [[nodiscard]] std::optional<std::string> to_jobs(LiveState now, const LiveState* earlier) const;

 private:
  /// Whether the disk has the new files.
  bool is_written_ = true;
  Overlay new_files_;
  plan::Proposal way_back_;
  std::unique_ptr<Cluster> new_config_;
  std::unique_ptr<Cluster> old_config_;
};

}  // namespace slurmtopo::apply
