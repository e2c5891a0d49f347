#pragma once

#include <cstdint>

#include "model/live/live.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::apply {

/// Undoes the change in the journal, as far as it has come, and says what state things are in.
/// The new files stay if jobs depend on them, or may and the controller cannot be asked.
/// `earlier` is the controller's state before it, if one was asked.
Exit undo_change(Session& session, const ChangeRecord& record, const LiveState* earlier);

enum class Recovery : std::uint8_t { not_needed, finished, undone, needs_a_person };

/// Deals with what a killed run has left. It never reconfigures: that is for the plan that
/// follows, with its guards. `source` is that plan's.
Recovery recover_interrupted(Session& session, Source source);

}  // namespace slurmtopo::apply
