#include <fmt/format.h>

#include <utility>

#include "tests/support/catch.hpp"
#include "tests/support/fake_site.hpp"
#include "tools/apply/guard.hpp"

namespace slurmtopo::testing {
namespace {

void expect_refusal(FakeSite& site, const ConfigFiles& staged, const std::string& reason) {
  const ConfigFiles before = site.deployed();
  const int reconfigures = site.slurmctld.reconfigures;
  CHECK(site.apply_directory(staged) == 1);
  CHECK_THAT(site.said, ContainsSubstring(reason));
  CHECK(site.deployed() == before);
  CHECK(site.slurmctld.reconfigures == reconfigures);
}

void expect_applied(FakeSite& site, const ConfigFiles& staged) {
  const int exit = site.apply_directory(staged);
  INFO(site.said);
  CHECK(exit == 0);
  CHECK(site.deployed() == staged);
}

void expect_refusal_until_allowed(FakeSite& site, const ConfigFiles& staged,
                                  const std::string& guard) {
  for (const std::string_view other : apply::guard_names()) {
    if (other != guard) site.settings.policy.allowed.emplace_back(other);
  }
  expect_refusal(site, staged, "--allow " + guard + "\n");
  CHECK_THAT(site.stored("log"), ContainsSubstring("[" + guard + "]"));
  site.settings.policy.allowed = {guard};
  expect_applied(site, staged);
}

void expect_firm_refusal(FakeSite& site, const ConfigFiles& staged, const std::string& reason) {
  for (const std::string_view guard : apply::guard_names())
    site.settings.policy.allowed.emplace_back(guard);
  expect_refusal(site, staged, reason);
  CHECK_THAT(site.said, !ContainsSubstring("--allow"));
}

ConfigFiles with_topology_edit(std::string_view from, std::string_view to) {
  return replaced(rack_config(), "topology.conf", from, to);
}

ConfigFiles with_last_rack_unlisted() {
  return with_topology_edit("BlockName=b10 Nodes=n[37-40]\n", "");
}

ConfigFiles with_renamed_rack() { return with_topology_edit("=b1 ", "=first "); }

/// The guards that judge the files alone must say the same with and without a controller.
void maybe_without_controller(FakeSite& site) {
  if (GENERATE(true, false)) return;
  site.slurmctld.health = FakeSlurmctld::Health::down;
  site.settings.policy.may_reconfigure = false;
}

}  // namespace

TEST_CASE("nothing lifts the refusal of a result that slurmctld would not start with") {
  FakeSite site;
  maybe_without_controller(site);
  expect_firm_refusal(site, with_topology_edit("=b2 ", "=b1 "), "duplicate-block");
  CHECK(site.said.find("[duplicate-block]") == site.said.rfind("[duplicate-block]"));
}

TEST_CASE("an Include outside the directory must be readable") {
  FakeSite site;
  const ConfigFiles staged = rack_config(10, "Include /opt/more.conf\n");
  SECTION("missing") { expect_firm_refusal(site, staged, "an Include cannot be read"); }
  SECTION("present") {
    site.disk.put("/opt/more.conf", "# nothing yet\n");
    expect_applied(site, staged);
  }
}

TEST_CASE("a block that a dynamic node names must stay") {
  FakeSite site(rack_config(10, "MaxNodeCount=100\n"));
  site.slurmctld.live.nodes.push_back(
      {.name = "d1", .state = "IDLE+DYNAMIC_NORM", .topology = "default:b1"});
  site.slurmctld.load();
  SECTION("its block") {
    expect_firm_refusal(site, replaced(site.deployed(), "topology.conf", "=b1 ", "=x "),
                        "d1: in block 'b1'");
  }
  SECTION("another block") {
    expect_applied(site, replaced(site.deployed(), "topology.conf", "=b2 ", "=x "));
  }
}

TEST_CASE("what needs a restart is only written, and only with --no-reconfigure") {
  FakeSite site;
  ConfigFiles staged = rack_config(11);
  SECTION("a port") { staged = rack_config(10, "SlurmdPort=7000\n"); }
  SECTION("another controller") {
    staged = replaced(rack_config(), "slurm.conf", "=head", "=other");
  }
  SECTION("new nodes, before 23.11") {
    site.slurmctld.version = "23.02.7";
    site.edit(replaced({{"slurm.conf", rack_config().at("slurm.conf")}}, "slurm.conf",
                       "TopologyPlugin=topology/block\n", ""));
    site.disk.remove("/etc/slurm/topology.conf");
    site.slurmctld.load();
    staged = replaced(site.deployed(), "slurm.conf", "40]", "44]");
  }
  expect_firm_refusal(site, staged, "needs a restart for this change");
  site.settings.policy.may_reconfigure = false;
  expect_applied(site, staged);
  CHECK(site.slurmctld.reconfigures == 0);
}

TEST_CASE("a change to a partition that KeepPartInfo would ignore is refused") {
  FakeSite site(rack_config(10, "ReconfigFlags=KeepPartInfo\n"));
  const auto limited = [](const ConfigFiles& files) {
    return replaced(files, "slurm.conf", "Default=YES", "Default=YES MaxTime=01:00:00");
  };
  SECTION("with the flag") {
    expect_firm_refusal(site, limited(site.deployed()), "ignores changes to partitions");
  }
  SECTION("with the flag taken out") { expect_applied(site, limited(rack_config())); }
}

TEST_CASE("new-errors refuses only an error that the change adds") {
  FakeSite site;
  maybe_without_controller(site);
  SECTION("added") { expect_refusal_until_allowed(site, with_last_rack_unlisted(), "new-errors"); }
  SECTION("partly fixed") {
    site.edit({{"topology.conf", rack_config(8).at("topology.conf")}});
    site.slurmctld.load();
    expect_applied(site, with_last_rack_unlisted());
  }
}

TEST_CASE("many-nodes counts the nodes that are removed or moved") {
  FakeSite site;
  maybe_without_controller(site);
  SECTION("six moved") {
    const auto shuffled = with_topology_edit(
        "01-04]\nBlockName=b2 Nodes=n[05-08]\nBlockName=b3 Nodes=n[09-12]\nBlockName=b4 "
        "Nodes=n[13-16",
        "01-03,05]\nBlockName=b2 Nodes=n[04,06-08]\nBlockName=b3 "
        "Nodes=n[09-10,13-14]\nBlockName=b4 Nodes=n[11-12,15-16");
    expect_refusal_until_allowed(site, shuffled, "many-nodes");
  }
  SECTION("eight removed") { expect_refusal_until_allowed(site, rack_config(8), "many-nodes"); }
  SECTION("four removed") { expect_applied(site, rack_config(9)); }
  SECTION("four added") { expect_applied(site, rack_config(11)); }
  SECTION("every block renamed") {
    ConfigFiles staged = rack_config();
    for (int rack = 1; rack <= 10; ++rack)
      staged = replaced(staged, "topology.conf", "Name=b", "Name=rack");
    expect_applied(site, staged);
  }
}

TEST_CASE("the jobs guard refuses a change that takes away what a job needs") {
  FakeSite site;
  auto& jobs = site.slurmctld.live.jobs;
  SECTION("a running job's node") {
    jobs = {{.id = "7", .state = "RUNNING", .partitions = "p", .nodes = "n40"}};
    expect_refusal(site, rack_config(9), "running job 7: n40 would be removed");
    expect_refusal_until_allowed(site, rack_config(9), "jobs");
    CHECK(site.slurmctld.ended_jobs == std::vector<std::string>{"7"});
  }
  SECTION("a waiting job's size") {
    jobs = {{.id = "7", .state = "PENDING", .partitions = "p", .options = {"--nodes=40"}}};
    expect_refusal_until_allowed(site, rack_config(9), "jobs");
  }
  SECTION("nothing of either") {
    jobs = {{.id = "7", .state = "RUNNING", .partitions = "p", .nodes = "n01"},
            {.id = "8", .state = "PENDING", .partitions = "p", .options = {"--nodes=4"}}};
    expect_applied(site, rack_config(9));
    CHECK(jobs.size() == 2);
  }
}

TEST_CASE("live-edits refuses to undo what scontrol has set") {
  FakeSite site;
  SECTION("a weight") {
    site.slurmctld.node("n03").weight = 50;
    expect_refusal_until_allowed(site, with_renamed_rack(), "live-edits");
  }
  SECTION("a partition") {
    site.slurmctld.live.partitions.push_back({.name = "urgent", .nodes = "n01"});
    expect_refusal_until_allowed(site, with_renamed_rack(), "live-edits");
  }
  SECTION("a time, which scontrol writes otherwise than the file") {
    site.edit(replaced(rack_config(), "slurm.conf", "Default=YES", "Default=YES MaxTime=60"));
    site.slurmctld.load();
    site.slurmctld.live.partitions.at(0).values["MaxTime"] = "01:30:00";
    expect_refusal(site, replaced(site.deployed(), "topology.conf", "=b1 ", "=x "),
                   "MaxTime would go from '01:30:00' to '60' (1 hour)");
  }
  SECTION("a place in another block") {
    site.slurmctld.node("n05").topology = "default:b3";
    expect_refusal(site, with_renamed_rack(), "n05: Topology would go from 'default:b3' to none");
  }
  SECTION("the place that the file gives too") {
    site.slurmctld.node("n05").topology = "default:b2";
    expect_applied(site, with_renamed_rack());
  }
  SECTION("a drain, which a reconfigure keeps") {
    site.slurmctld.node("n03").state = "IDLE+DRAIN";
    expect_applied(site, with_renamed_rack());
  }
}

TEST_CASE("pending-edits refuses to load what somebody else has written") {
  FakeSite site;
  const auto renamed = [&] { return replaced(site.deployed(), "topology.conf", "=b1 ", "=x "); };
  SECTION("a setting") {
    site.edit(rack_config(10, "MaxJobCount=5000\n"));
    expect_refusal_until_allowed(site, renamed(), "pending-edits");
  }
  SECTION("a comment") {
    site.edit(rack_config(10, "# a note\n"));
    expect_applied(site, renamed());
  }
}

TEST_CASE("plugin-change refuses to replace a plugin, but not to set the first") {
  ConfigFiles tree = replaced(rack_config(), "slurm.conf", "/block", "/tree");
  tree["topology.conf"] = "";
  for (int rack = 1; rack <= 10; ++rack) {
    tree["topology.conf"] +=
        fmt::format("SwitchName=s{} Nodes=n[{:02}-{:02}]\n", rack, 4 * rack - 3, 4 * rack);
  }
  tree["topology.conf"] += "SwitchName=top Switches=s[1-10]\n";
  FakeSite site;
  maybe_without_controller(site);
  SECTION("replaced") { expect_refusal_until_allowed(site, tree, "plugin-change"); }
  SECTION("the first") {
    site.edit(replaced(rack_config(), "slurm.conf", "TopologyPlugin=topology/block\n", ""));
    site.slurmctld.load();
    expect_applied(site, tree);
  }
}

TEST_CASE("state-loss refuses another state directory, but not another spelling") {
  FakeSite site;
  maybe_without_controller(site);
  SECTION("another") {
    expect_refusal_until_allowed(site, rack_config(10, "StateSaveLocation=/new\n"), "state-loss");
  }
  SECTION("the same") { expect_applied(site, rack_config(10, "StateSaveLocation=/var/spool/\n")); }
}

TEST_CASE("managed-file refuses to edit a file that another tool claims") {
  FakeSite site;
  maybe_without_controller(site);
  SECTION("a topology file") {
    site.edit(with_topology_edit("BlockName", "# Ansible managed\nBlockName"));
    expect_refusal_until_allowed(site, rack_config(), "managed-file");
  }
  SECTION("slurm.conf") {
    site.edit(rack_config(10, "# Managed by Puppet.\n"));
    expect_refusal_until_allowed(site, rack_config(), "managed-file");
  }
  SECTION("no claim") {
    site.edit(
        rack_config(10, "# generated by configurator.html\n# no longer managed by Ansible\n"));
    expect_applied(site, rack_config());
  }
}

TEST_CASE("distribution refuses a first topology file that a slurmd may lack") {
  ConfigFiles flat = replaced(rack_config(), "slurm.conf", "TopologyPlugin=topology/block\n", "");
  flat.erase("topology.conf");
  FakeSite site(flat);
  site.slurmctld.node("n01").has_registered = true;
  SECTION("on another host") { expect_refusal_until_allowed(site, rack_config(), "distribution"); }
  SECTION("on this host") {
    site.slurmctld.node("n01").host = "head";
    expect_applied(site, rack_config());
  }
  SECTION("with a shared directory") {
    site.settings.policy.files_reach_nodes = true;
    expect_applied(site, rack_config());
  }
}

TEST_CASE("upgrade refuses a reconfigure that would start another release") {
  FakeSite site;
  SECTION("another release") {
    site.host.installed = parse_version("25.11.0");
    expect_refusal_until_allowed(site, with_renamed_rack(), "upgrade");
  }
  SECTION("another patch level") {
    site.host.installed = parse_version("25.05.3");
    expect_applied(site, with_renamed_rack());
  }
}

TEST_CASE("repeat refuses a reconfigure that has not helped before") {
  FakeSite site;
  site.edit(with_renamed_rack());
  const auto load =
      std::exchange(site.slurmctld.on_reconfigure, [] { return FakeSlurmctld::Reconfigured{}; });
  REQUIRE(site.apply_directory(with_renamed_rack()) == 4);
  site.slurmctld.on_reconfigure = load;
  SECTION("the same files") { expect_refusal_until_allowed(site, with_renamed_rack(), "repeat"); }
  SECTION("other files") {
    site.edit(with_topology_edit("=b1 ", "=x "));
    expect_applied(site, site.deployed());
  }
}

TEST_CASE("later-edits refuses a rollback that would undo more than the change") {
  FakeSite site;
  maybe_without_controller(site);
  REQUIRE(site.apply_directory(rack_config(11)) == 0);
  site.edit(rack_config(11, "MaxJobCount=5000\n"));
  CHECK(site.roll_back() == 1);
  CHECK_THAT(site.said, ContainsSubstring("--allow later-edits"));
  site.settings.policy.allowed = {"later-edits"};
  CHECK(site.roll_back() == 0);
  CHECK(site.deployed() == rack_config());
}

}  // namespace slurmtopo::testing
