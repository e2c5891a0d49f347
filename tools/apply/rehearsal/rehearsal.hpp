#pragma once

#include "tools/apply/plan.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::apply {

/// `make_plan`, with the refusals of a second slurmctld that has loaded the result, or with a note
/// on why there was none.
Plan make_rehearsed_plan(Session& session, const Request& request);

}  // namespace slurmtopo::apply
