#include <fmt/format.h>

#include <set>
#include <utility>

#include "tests/support/catch.hpp"
#include "tests/support/fake_site.hpp"

namespace slurmtopo::testing {
namespace {

using Reply = sys::Controller::Reply;
using Reconfigured = FakeSlurmctld::Reconfigured;

/// A change of two files that is distributed, so that it passes through every stage.
struct GrowingSite : FakeSite {
  GrowingSite() {
    settings.distribute = {"push"};
    host.on_run = [this](const sys::Process&) {
      on_nodes = deployed();
      return 0;
    };
  }

  int grow() { return apply_directory(new_files); }
  [[nodiscard]] bool has_journal() const { return !stored("journal/change.json").empty(); }
  void check_everywhere(const ConfigFiles& files) const {
    CHECK(deployed() == files);
    CHECK(on_nodes == files);
    CHECK(slurmctld.loaded == files);
  }
  /// Lets the next reconfigure load the files, and then go wrong.
  void after_next_load(const std::function<void()>& mishap) {
    slurmctld.on_reconfigure = [this, mishap, next = slurmctld.reconfigures + 1] {
      slurmctld.load();
      if (slurmctld.reconfigures == next) mishap();
      return Reconfigured{};
    };
  }

  ConfigFiles old_files = rack_config();
  ConfigFiles new_files = rack_config(11);
  ConfigFiles on_nodes = old_files;
};

/// Whether the run was killed. Its log is written between any two steps, so no gap is left out.
bool is_killed_at(GrowingSite& site, int step) {
  site.disk.before_change = [&step](const auto&) {
    if (--step == 0) throw Killed();
  };
  bool is_killed = false;
  try {
    site.grow();
  } catch (const Killed&) {
    is_killed = true;
  }
  site.disk.before_change = [](const auto&) {};
  return is_killed;
}

}  // namespace

TEST_CASE("whichever change to the disk fails, the exit code is true") {
  const bool stays_full = GENERATE(false, true);
  std::set<int> exits;
  for (int step = 1;; ++step) {
    GrowingSite site;
    int changes = 0;
    site.disk.before_change = [&](const auto&) {
      ++changes;
      if (changes == step || (stays_full && changes > step)) throw sys::WriteError("disk full");
    };
    const int exit = site.grow();
    if (changes < step) break;
    INFO(fmt::format("step {}, exit code {}:\n{}", step, exit, site.said));
    exits.insert(exit);
    if (exit != 4) site.check_everywhere(exit == 0 ? site.new_files : site.old_files);
    if (exit == 4) CHECK(site.has_journal());
    site.disk.before_change = [](const auto&) {};
    CHECK(site.grow() == 0);
    site.check_everywhere(site.new_files);
  }
  CHECK(exits == (stays_full ? std::set{0, 3, 4} : std::set{0, 3}));
}

TEST_CASE("after a kill at any step, the next run finishes and can be rolled back", "[kills]") {
  int step = 1;
  for (;; ++step) {
    GrowingSite site;
    if (!is_killed_at(site, step)) break;
    CAPTURE(step);
    CHECK(site.grow() == 0);
    site.check_everywhere(site.new_files);
    CHECK(site.slurmctld.reconfigures == 1);
    CHECK(site.roll_back() == 0);
    site.check_everywhere(site.old_files);
  }
  CHECK(step > 20);
}

TEST_CASE("a kill at any step of an undo loses nothing", "[kills]") {
  int step = 1;
  for (;; ++step) {
    GrowingSite site;
    site.after_next_load([&] { site.slurmctld.node("n41").state = "IDLE+DRAIN+INVALID_REG"; });
    if (!is_killed_at(site, step)) break;
    CAPTURE(step);
    site.after_next_load([&] {
      for (LiveNode& node : site.slurmctld.live.nodes) node.state = "IDLE";
    });
    site.settings.policy.allowed = {"repeat"};
    CHECK(site.grow() == 0);
    site.check_everywhere(site.new_files);
    CHECK(site.roll_back() == 0);
    site.check_everywhere(site.old_files);
  }
  CHECK(step > 25);
}

TEST_CASE("a failure before the reconfigure leaves the controller alone") {
  GrowingSite site;
  SECTION("scontrol cannot read slurm.conf") {
    site.slurmctld.on_check = [] { throw sys::ControllerError("bad line"); };
  }
  SECTION("a signal") { site.host.has_signal = true; }
  SECTION("the files cannot be distributed") {
    site.host.on_run = [&](const sys::Process&) {
      site.on_nodes = site.deployed();
      return site.on_nodes == site.new_files ? 1 : 0;
    };
  }
  CHECK(site.grow() == 3);
  site.check_everywhere(site.old_files);
  CHECK(site.slurmctld.reconfigures == 0);
  CHECK_FALSE(site.has_journal());
}

TEST_CASE("a reconfigure that does not load the files is undone") {
  GrowingSite site;
  const Reply reply = GENERATE(Reply::accepted, Reply::refused, Reply::none);
  site.slurmctld.on_reconfigure = [reply] { return Reconfigured{reply, "it failed"}; };
  CHECK(site.grow() == 3);
  CHECK_THAT(site.said, ContainsSubstring("runs as it did before"));
  site.check_everywhere(site.old_files);
}

TEST_CASE("a reconfigure that is not answered stands if it shows") {
  GrowingSite site;
  site.slurmctld.on_reconfigure = [&] {
    site.slurmctld.load();
    return Reconfigured{Reply::none, "timed out"};
  };
  CHECK(site.grow() == 0);
  site.check_everywhere(site.new_files);
}

TEST_CASE("a controller that dies or freezes on the reconfigure needs a person") {
  GrowingSite site;
  const auto health = GENERATE(FakeSlurmctld::Health::down, FakeSlurmctld::Health::frozen);
  site.after_next_load([&] { site.slurmctld.health = health; });
  CHECK(site.grow() == 4);
  CHECK_THAT(site.said, ContainsSubstring("the controller does not answer"));
  if (health == FakeSlurmctld::Health::down) {
    CHECK(site.host.waited < site.settings.time_limit);
  } else {
    CHECK(site.host.waited >= site.settings.time_limit);
  }
}

TEST_CASE("a change that drains a node is undone, unless that would end a job") {
  GrowingSite site;
  const std::string job_node = GENERATE("n02", "n41");
  site.after_next_load([&] {
    site.slurmctld.node("n01").state = "IDLE+DRAIN+INVALID_REG";
    site.slurmctld.live.jobs = {
        {.id = "7", .state = "RUNNING", .partitions = "p", .nodes = job_node}};
  });
  CHECK(site.grow() == 4);
  CHECK_THAT(site.said, ContainsSubstring("NodeName=n01"));
  site.check_everywhere(job_node == "n41" ? site.new_files : site.old_files);
  CHECK(site.slurmctld.ended_jobs.empty());
  CHECK_FALSE(site.has_journal());
}

TEST_CASE("old files that cannot be distributed need a person until they can") {
  GrowingSite site;
  const auto push = std::exchange(site.host.on_run, [](const sys::Process&) { return 1; });
  CHECK(site.grow() == 4);
  CHECK(site.deployed() == site.old_files);
  CHECK(site.grow() == 4);
  site.host.on_run = push;
  CHECK(site.grow() == 0);
  site.check_everywhere(site.new_files);
}

TEST_CASE("an edit during a change is kept aside when the change is undone") {
  GrowingSite site;
  site.slurmctld.on_check = [&] { site.edit({{"topology.conf", "# mine\n"}}); };
  CHECK(site.grow() == 3);
  site.check_everywhere(site.old_files);
  CHECK(site.stored("failed/found/topology.conf") == "# mine\n");
}

TEST_CASE("an edit after a kill is not overwritten") {
  GrowingSite site;
  const auto push =
      std::exchange(site.host.on_run, [](const sys::Process&) -> int { throw Killed(); });
  CHECK_THROWS_AS(site.grow(), Killed);
  site.host.on_run = push;
  site.edit({{"topology.conf", "# mine\n"}});
  CHECK(site.grow() == 4);
  CHECK_THAT(site.said, ContainsSubstring("edited since"));
  CHECK(site.deployed().at("topology.conf") == "# mine\n");
}

TEST_CASE("a journal of a later format is left alone") {
  GrowingSite site;
  site.edit({{".slurmtopo/journal/change.json", R"({"format": 2})"}});
  CHECK(site.grow() == 2);
  CHECK_THAT(site.said, ContainsSubstring("later slurmtopo"));
  site.check_everywhere(site.old_files);
  CHECK(site.has_journal());
}

}  // namespace slurmtopo::testing
