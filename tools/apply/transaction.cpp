#include "tools/apply/transaction.hpp"

#include <fmt/format.h>

#include "parsers/hostlist/fold.hpp"
#include "tools/apply/loaded_config.hpp"
#include "tools/apply/outcome.hpp"
#include "tools/apply/reload.hpp"
#include "tools/apply/undo.hpp"

namespace slurmtopo::apply {
namespace {

class TransactionRun {
 public:
  TransactionRun(Session& session, Transaction transaction)
      : session_(session), transaction_(std::move(transaction)), request_(transaction_.request) {}

  Exit run() {
    try {
      if (has_files()) session_.state.begin(transaction_.record);
    } catch (const std::exception& error) {
      return session_.fail(Exit::restored, error.what(),
                           "nothing was changed; check the permissions and the free space");
    }
    try {
      write_files();
      // A second opinion, since a slurm.conf that cannot be read may end the controller.
      if (transaction_.plan.reconfigures) session_.controller().check_slurm_conf();
      distribute();
      if (transaction_.plan.reconfigures) reconfigure();
    } catch (const std::exception& error) {
      session_.fail(Exit::restored, error.what(), {});
      return recover();
    }
    finish();
    return Exit::done;
  }

 private:
  using Stage = StateDirectory::Stage;

  [[nodiscard]] bool has_files() const { return !transaction_.record.steps.empty(); }

  void enter(Stage stage) {
    if (session_.host.is_asked_to_stop()) throw Error("stopped by a signal");
    if (has_files()) session_.state.enter(stage);
  }

  void write_files() {
    for (const FileStep& step : transaction_.record.steps) {
      const auto path = session_.path_of(step);
      install(session_.disk, path, step.after);
      session_.say(
          fmt::format("{} {}", step.after.content ? "wrote" : "removed", printable(path.native())));
    }
  }

  void distribute() {
    if (session_.settings.distribute.empty()) return;
    enter(Stage::distributing);
    session_.distribute(transaction_.record.steps, Session::Stoppable::by_signal);
  }

  void reconfigure() {
    transaction_.recheck();
    enter(Stage::reconfiguring);
    reload_ = reload(session_, request_.after, *request_.live);
    if (!reload_->failure.empty()) throw Error(reload_->failure);
    const auto drained =
        newly_drained(*request_.live, *reload_->live, request_.before, request_.after);
    if (drained.empty()) return;
    std::vector<std::string_view> names;
    names.reserve(drained.size());
    for (const LiveNode* node : drained) names.push_back(node->name);
    drained_ = fold(names, request_.after.release);
    throw Error(fmt::format("the reconfigure drained {}, with the reason {}",
                            fold_briefly(names, request_.after.release),
                            quote(drained.front()->reason)));
  }

  Exit recover() {
    try {
      const Exit exit = has_files() ? undo_change(session_, transaction_.record, request_.live)
                                    : judge_futile_reconfigure();
      if (drained_.empty()) return exit;
      return session_.fail(
          Exit::needs_a_person, "the nodes that were drained stay so",
          fmt::format("when they are sound, run: scontrol update NodeName={} State=RESUME",
                      printable(drained_)));
    } catch (const std::exception& error) {
      return session_.fail(
          Exit::needs_a_person, fmt::format("undoing the change failed: {}", error.what()),
          "run apply again, which takes up from there, and check with 'slurmtopo diff --live'");
    }
  }

  Exit judge_futile_reconfigure() {
    if (!reload_) return Exit::restored;
    if (!reload_->live) {
      return session_.fail(Exit::needs_a_person, "no file was changed, and the controller is down",
                           "see why in slurmctld's log, and start it; apply never does");
    }
    if (reload_->failure.empty()) return Exit::needs_a_person;
    const bool was_accepted = reload_->reply == sys::Controller::Reply::accepted;
    ControllerMemory memory = session_.state.memory();
    const std::string state = fingerprint(request_.before, *reload_->live);
    if (memory.stuck_at != state) memory.futile_reconfigures = 0;
    memory.stuck_at = state;
    // One that was not taken up may have met a passing fault; one that was has shown all it can do.
    memory.futile_reconfigures += was_accepted ? most_futile_reconfigures : 1;
    session_.state.remember(memory);
    return session_.fail(
        was_accepted ? Exit::needs_a_person : Exit::restored,
        "no file was changed, and the controller still differs from them",
        "see what differs with 'slurmtopo diff --live', and why in slurmctld's log");
  }

  /// The change stands whatever happens here.
  void finish() {
    if (reload_) session_.say("reconfigured; the controller runs the new config");
    try {
      if (has_files()) {
        session_.say("the backup is " + printable(session_.state.commit().native()));
        session_.state.rotate_backups(session_.settings.backups);
      }
      if (reload_) {
        remember_loaded(session_, {request_.proposal.files}, request_.after, reload_->live->config);
        remember_agreement(session_, request_.after, *reload_->live);
      }
    } catch (const std::exception& error) {
      session_.console.warn(error.what(), "the change itself is made");
    }
    if (!request_.policy.may_reconfigure) session_.say("the controller was not reconfigured");
  }

  Session& session_;
  Transaction transaction_;
  const Request& request_;
  std::optional<Reload> reload_;
  /// A hostlist.
  std::string drained_;
};

}  // namespace

Exit carry_out(Session& session, Transaction transaction) {
  // From here on nothing goes to stdout, where a failed write would be an error.
  session.console.flush();
  session.host.hold_signals();
  return TransactionRun(session, std::move(transaction)).run();
}

void remember_agreement(Session& session, const Cluster& files, const LiveState& live) {
  session.state.remember({.awaited_nodes = awaited_nodes(files, live)});
}

}  // namespace slurmtopo::apply
