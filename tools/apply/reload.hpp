#pragma once

#include <optional>
#include <string>

#include "model/live/live.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::apply {

struct Reload {
  sys::Controller::Reply reply = sys::Controller::Reply::accepted;
  /// What went wrong, as a clause; empty if the controller runs the files.
  std::string failure;
  /// Nothing if the controller does not answer.
  std::optional<LiveState> live;
};

/// Reconfigures once, and waits until the controller runs `files`, which must be the deployed
/// ones, or plainly will not. `earlier` is its state before.
Reload reload(Session& session, const Cluster& files, const LiveState& earlier);

}  // namespace slurmtopo::apply
