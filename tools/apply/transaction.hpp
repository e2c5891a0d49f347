#pragma once

#include <functional>

#include "tools/apply/plan.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::commands {

/// A plan that nothing refuses, ready to be carried out.
struct Transaction {
  const plan::apply::Request& request;
  const plan::apply::Plan& plan;
  /// The plan's writes.
  sys::ChangeRecord record;
  /// Called just before the reconfigure. It throws if the plan no longer holds.
  std::function<void()> recheck;
};

/// Whatever goes wrong, it says what state things are in, and the exit code is true.
Exit carry_out(ApplySession& session, Transaction transaction);

/// Keeps what later runs cannot ask of a controller that now runs `files`.
void remember_agreement(ApplySession& session, const Cluster& files, const LiveState& live);

}  // namespace slurmtopo::commands
