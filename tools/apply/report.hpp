#pragma once

#include "tools/apply/plan.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::commands {

/// The differences, on stdout.
void show_differences(Console& console, const plan::apply::Plan& plan);
/// The notes, the guards that were lifted and the refusals, on stderr and in the log.
void show_verdict(ApplySession& session, const plan::apply::Plan& plan, const Cluster& after);
/// "write topology.conf and reconfigure the controller".
std::string describe_steps(const plan::apply::Plan& plan);

}  // namespace slurmtopo::commands
