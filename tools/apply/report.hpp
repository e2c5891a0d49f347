#pragma once

#include "tools/apply/plan.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::apply {

/// The differences, on stdout.
void show_differences(Console& console, const Plan& plan);
/// The notes, the guards that were lifted and the refusals, on stderr and in the log.
void show_objections(Session& session, const Plan& plan, const Cluster& after);
/// The start of the difference, for the history.
std::string summary_of(const Plan& plan);
/// "write topology.conf and reconfigure the controller".
std::string describe_steps(const Plan& plan);

}  // namespace slurmtopo::apply
