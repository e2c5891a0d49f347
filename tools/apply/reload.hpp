#pragma once

#include <optional>
#include <string>

#include "model/live/live.hpp"
#include "tools/apply/node_outcome.hpp"
#include "tools/apply/session.hpp"

namespace slurmtopo::apply {

struct Reload {
  sys::Controller::Reply reply = sys::Controller::Reply::accepted;
  /// What went wrong, as a clause; empty if the controller runs the files.
  std::string failure;
  /// Nothing if the controller does not answer.
  std::optional<LiveState> live;
  /// Whether it lets questions wait, as a busy or frozen one does, and is not plainly dead.
  bool is_stalled = false;
};

/// Reconfigures once, and waits until the controller runs `files`, which must be the deployed
/// ones, or plainly will not. `earlier` is its state before.
Reload reload(Session& session, const Cluster& files, const LiveState& earlier);

/// After a reload that went well, waits until every slurmd has registered again, or has had its
/// time. It keeps the nodes of `reload` up to date, and its failure if the controller goes away.
void await_nodes(Session& session, Reload& reload, const NodeWatch& watch);

}  // namespace slurmtopo::apply
