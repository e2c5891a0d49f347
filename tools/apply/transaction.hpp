#pragma once

#include <functional>

#include "tools/apply/plan.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::apply {

/// A plan that nothing refuses, ready to be carried out.
struct Transaction {
  const Request& request;
  const Plan& plan;
  /// The plan's writes.
  ChangeRecord record;
  /// Called just before the reconfigure. It throws if the plan no longer holds.
  std::function<void()> recheck;
};

/// Whatever goes wrong, it says what state things are in, and the exit code is true.
Exit carry_out(Session& session, Transaction transaction);

/// Keeps what later runs cannot ask of a controller that now runs `files`.
void remember_agreement(Session& session, const Cluster& files, const LiveState& live);

}  // namespace slurmtopo::apply
