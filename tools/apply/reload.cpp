#include "tools/apply/reload.hpp"

#include <algorithm>

#include "model/releases/controller.hpp"
#include "tools/apply/outcome.hpp"

namespace slurmtopo::apply {
namespace {

using namespace std::chrono_literals;
using Reply = sys::Controller::Reply;

/// Where no reply came, only a sign that differs from before shows that the files were read.
bool has_read_files(const LiveState& earlier, const LiveState& now) {
  if (behaviour::reconfigure_starts_afresh.holds_in(now.config.version) &&
      earlier.config.boot_time != now.config.boot_time) {
    return true;
  }
  return earlier.topologies != now.topologies;
}

std::string judge_reload(const Reload& reload, const Cluster& files, const LiveState& earlier) {
  if (!reload.live) return "the controller does not answer after the reconfigure";
  const std::string missing = shortfall(*reload.live, files);
  if (!missing.empty()) return "the controller " + missing;
  const bool is_proven = reload.reply != Reply::none || has_read_files(earlier, *reload.live);
  return is_proven ? "" : "the controller shows no sign of having read the files";
}

/// A controller that is busy lets a question wait, and gets the whole time limit. One that is dead,
/// or runs on as it was, answers at once; it gets a few seconds to change its mind.
void await_files(Session& session, Reload& reload, const Cluster& files, const LiveState& earlier) {
  const auto start = session.host.now();
  const auto patience = std::min(session.settings.time_limit, 5s);
  auto prompt_since = start;
  for (bool has_told = false;; session.host.sleep(200ms)) {
    const auto asked = session.host.now();
    reload.live = session.try_live_state();
    reload.failure = judge_reload(reload, files, earlier);
    const auto now = session.host.now();
    reload.is_stalled = !reload.live && now - asked >= 1s;
    if (reload.is_stalled) prompt_since = now;
    if (reload.failure.empty() || now - prompt_since > patience ||
        now - start > session.settings.time_limit) {
      return;
    }
    if (now - start > 1s && !std::exchange(has_told, true)) {
      session.console.say("waiting for the controller to load the files");
    }
  }
}

}  // namespace

void await_nodes(Session& session, Reload& reload, const NodeWatch& watch) {
  if (std::ranges::none_of(watch.earlier.nodes, &LiveNode::has_registered)) return;
  // An older controller does not forget that a node has registered, so only time tells.
  const bool shows_registration = watch.after.release.has(behaviour::reconfigure_starts_afresh);
  const auto least = session.settings.settle_time.value_or(shows_registration ? 0s : 3s);
  const auto most = std::max(least, session.settings.time_limit);
  const auto start = session.host.now();
  std::chrono::milliseconds pause = 50ms;
  for (bool has_told = false; reload.live && reload.failure.empty();) {
    const NodeOutcome nodes = judge_nodes(watch, reload.live->nodes);
    const auto waited = session.host.now() - start;
    // A slurmd that was not reached at once may have been busy starting anew.
    const bool are_all_back = nodes.silent.empty() && (nodes.unchecked.empty() || waited >= 3s);
    if ((are_all_back && waited >= least) || waited >= most) return;
    if (waited > 1s && !std::exchange(has_told, true))
      session.console.say("waiting for the nodes to register");
    session.host.sleep(pause);
    pause = std::min<std::chrono::milliseconds>(2 * pause, 1s);
    try {
      reload.live->nodes = session.controller().nodes();
    } catch (const Error&) {
      await_files(session, reload, watch.after, watch.earlier);
    }
  }
}

Reload reload(Session& session, const Cluster& files, const LiveState& earlier) {
  session.log("reconfiguring");
  const auto [reply, complaint] = session.controller().reconfigure();
  Reload result{.reply = reply};
  await_files(session, result, files, earlier);
  if (reply == Reply::refused || (reply == Reply::none && !result.failure.empty())) {
    result.failure = complaint + (result.live ? "" : ", and the controller does not answer");
  }
  return result;
}

}  // namespace slurmtopo::apply
