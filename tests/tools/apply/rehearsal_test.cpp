#include <csignal>

#include "model/base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fake_site.hpp"

namespace slurmtopo::testing {
namespace {

/// A site with a job, whose second controller is the real one with `differ` done to it.
struct RehearsingSite : FakeSite {
  RehearsingSite() {
    slurmctld.live.jobs = {{.id = "7",
                            .state = "RUNNING",
                            .partitions = "p",
                            .nodes = "n01",
                            .number = 7,
                            .priority = 1}};
    host.on_trial = [this](const sys::Trial& trial) {
      trials.push_back(trial.files);
      LiveState state = slurmctld.live;
      state.config = slurmctld.config();
      sys::TrialResult result{.state = state, .log = "slurmctld: Recovered JobId=7 Assoc=0\n"};
      differ(result);
      return result;
    };
  }

  std::function<void(sys::TrialResult&)> differ = [](sys::TrialResult&) {};
  std::vector<sys::FileContents> trials;

  int apply_change() {
    const int exit =
        apply_topology(replaced(rack_config(), "topology.conf", "=b1 ", "=x ").at("topology.conf"));
    // Without the wrapping.
    std::string words;
    for (const std::string_view word : split(said, white_space)) words.append(word) += ' ';
    said = words;
    return exit;
  }

  void make_job_wait() {
    slurmctld.live.jobs[0].state = "PENDING";
    slurmctld.live.jobs[0].nodes.clear();
  }

  void fail_with(int exit_status, const std::string& log) {
    differ = [=](sys::TrialResult& second) { second = {.exit_status = exit_status, .log = log}; };
  }
};

void end_the_job(sys::TrialResult& second) {
  second.state->jobs.at(0).state = "COMPLETING";
  second.log += "[2026-01-15T09:30:00.000] error: Aborting JobId=7 due to cores\n";
}

}  // namespace

TEST_CASE("a rehearsal gets the new files, and lets a harmless change pass") {
  RehearsingSite site;
  site.settings.is_dry_run = GENERATE(false, true);
  CHECK(site.apply_change() == 0);
  REQUIRE(site.trials.size() == 1);
  CHECK_THAT(site.trials[0].at("/etc/slurm/topology.conf").value(), ContainsSubstring("=x "));
  CHECK_THAT(site.said, ContainsSubstring("rehearsed the change"));
  CHECK(site.apply_change() == 0);
  CHECK(site.trials.size() == (site.settings.is_dry_run ? 2 : 1));
}

TEST_CASE("a job that ends in the rehearsal is refused until that is allowed") {
  RehearsingSite site;
  site.differ = end_the_job;
  CHECK(site.apply_change() == 1);
  CHECK_THAT(site.said, ContainsSubstring("harmed 1 job [jobs] running job 7 would end; Slurm logs "
                                          "\"error: Aborting JobId=7 due to cores\""));
  CHECK(site.deployed() == rack_config());
  site.settings.policy.allowed = {"jobs"};
  CHECK(site.apply_change() == 0);
  CHECK_THAT(site.said, ContainsSubstring("allowed: a rehearsal"));
}

TEST_CASE("a job that ends in the rehearsal is refused, even if a later step of it fails") {
  RehearsingSite site;
  site.settings.is_dry_run = true;
  site.disk.put("/var/spool/job_state", "");
  std::function<void(sys::TrialResult&)> also;
  site.differ = [&](sys::TrialResult& second) {
    if (site.trials.size() > 1) throw Error("too little memory is free");
    end_the_job(second);
    also(second);
  };
  SECTION("the start on a newer saved state") {
    also = [&](sys::TrialResult&) { site.disk.entries.at("/var/spool/job_state").modified = 1; };
  }
  SECTION("the start with the old files") {
    also = [](sys::TrialResult& second) { second.state->nodes.at(3).weight = 9; };
  }
  SECTION("asking the real controller again") {
    also = [&](sys::TrialResult&) { site.slurmctld.health = FakeSlurmctld::Health::down; };
  }
  CHECK(site.apply_change() == 1);
  CHECK_THAT(site.said, ContainsSubstring("running job 7 would end"));
}

TEST_CASE("a job that has ended by itself meanwhile is no loss") {
  RehearsingSite site;
  site.differ = [&](sys::TrialResult& second) {
    second.state->jobs.clear();
    site.slurmctld.live.jobs.clear();
  };
  CHECK(site.apply_change() == 0);
}

TEST_CASE("a running job that waits in the rehearsal was requeued, or its start was not saved") {
  RehearsingSite site;
  const bool was_requeued = GENERATE(true, false);
  site.differ = [&](sys::TrialResult& second) {
    second.state->jobs.at(0).state = "PENDING";
    if (was_requeued) second.log += "requeue job JobId=3_1(7) due to failure of node n01\n";
  };
  CHECK(site.apply_change() == (was_requeued ? 1 : 0));
  CHECK_THAT(site.said, ContainsSubstring(was_requeued ? "job 7 would be requeued"
                                                       : "saved state is out of date: 7"));
}

TEST_CASE("a waiting job that is held or gone is refused, unless the sandbox is the cause") {
  const auto [log, exit] = GENERATE(table<std::string, int>(
      {{"", 1},
       {"sched: Allocate JobId=7 NodeList=n01\n", 0},
       {"_job_fail_account: JobId=7 ineligible due to invalid association\n", 0}}));
  const bool is_gone = GENERATE(true, false);
  RehearsingSite site;
  site.make_job_wait();
  site.differ = [&, more = log](sys::TrialResult& second) {
    second.state->jobs.at(0).priority = 0;
    if (is_gone) second.state->jobs.clear();
    second.log += more;
  };
  CHECK(site.apply_change() == exit);
}

TEST_CASE("a reservation must keep its number of nodes") {
  const auto [nodes, exit] =
      GENERATE(table<std::string, int>({{"n[07-08]", 0}, {"n05", 1}, {"", 1}}));
  RehearsingSite site;
  site.slurmctld.live.reservations = {{.name = "r", .nodes = "n[05-06]"}};
  site.differ = [left = nodes](sys::TrialResult& second) {
    second.state->reservations.at(0).nodes = left;
    if (left.empty()) second.state->reservations.clear();
  };
  CHECK(site.apply_change() == exit);
  CHECK(contains_ignoring_case(site.said, "reservation 'r' would") == (exit == 1));
}

TEST_CASE("a value is a lost edit only if the old files lose it too") {
  RehearsingSite site;
  const bool follows_from_change = GENERATE(true, false);
  site.differ = [&](sys::TrialResult& second) {
    if (site.trials.size() == 1 || !follows_from_change) second.state->nodes.at(3).weight = 9;
  };
  CHECK(site.apply_change() == (follows_from_change ? 0 : 1));
  CHECK(site.trials.at(1).at("/etc/slurm/topology.conf") == rack_config().at("topology.conf"));
  CHECK(contains_ignoring_case(site.said, "[live-edits] n04: Weight") == !follows_from_change);
}

TEST_CASE("a rehearsal is repeated on a newer saved state") {
  RehearsingSite site;
  site.disk.put("/var/spool/job_state", "");
  site.differ = [&](sys::TrialResult& second) {
    if (site.trials.size() > 1) return;
    second = {.state = LiveState{.config = second.state->config,
                                 .nodes = second.state->nodes,
                                 .partitions = second.state->partitions}};
    site.disk.entries.at("/var/spool/job_state").modified = 1;
  };
  CHECK(site.apply_change() == 0);
  CHECK(site.trials.size() == 2);
  CHECK_THAT(site.said, !ContainsSubstring("out of date"));
}

TEST_CASE("a second controller that does not start is a refusal that nothing lifts") {
  RehearsingSite site;
  site.fail_with(1, "slurmctld: error: lua: no end\nslurmctld: fatal: bad StoragePass=secret\n");
  CHECK(site.apply_change() == 1);
  CHECK_THAT(site.said,
             ContainsSubstring("did not start with the result error: lua: no end fatal:"));
  CHECK_THAT(site.said, !ContainsSubstring("secret") && !ContainsSubstring("--allow"));
  site.fail_with(128 + SIGSEGV, "");
  CHECK(site.apply_change() == 1);
  CHECK_THAT(site.said, ContainsSubstring("killed by signal 11"));
}

TEST_CASE("a start that fails for want of the database, a disk or memory is no verdict") {
  const auto [status, log] = GENERATE(table<int, std::string>(
      {{1, "fatal: Problem adding tres to the database, can't continue\n"},
       {1, "error: open /var/x: Read-only file system\nfatal: failed to initialize plugin\n"},
       {128 + SIGABRT, "xmalloc.c:10: slurm_xcalloc: malloc failed\n"},
       {128 + SIGKILL, ""}}));
  RehearsingSite site;
  site.fail_with(status, log);
  CHECK(site.apply_change() == 0);
  CHECK_THAT(site.said, ContainsSubstring("not rehearsed") && ContainsSubstring("sandbox lacks"));
}

TEST_CASE("without a rehearsal, apply says why") {
  RehearsingSite site;
  site.differ = end_the_job;
  SECTION("by choice") {
    site.settings.rehearses = false;
    CHECK(site.apply_change() == 0);
    CHECK_THAT(site.said, ContainsSubstring("--no-rehearsal is given"));
  }
  SECTION("with another release installed") {
    site.host.installed = parse_version("24.11.5");
    site.settings.policy.allowed = {"upgrade"};
    CHECK(site.apply_change() == 0);
    CHECK_THAT(site.said, ContainsSubstring("a different release"));
  }
  CHECK(site.trials.empty());
}

}  // namespace slurmtopo::testing
