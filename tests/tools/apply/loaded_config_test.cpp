#include <ctime>

#include "tests/support/catch.hpp"
#include "tests/support/fake_site.hpp"

namespace slurmtopo::testing {
namespace {

const LiveJob job_on_n01{.id = "7", .state = "RUNNING", .partitions = "p", .nodes = "n01"};

int rename_a_rack(FakeSite& site, const std::string& name = "x") {
  return site.apply_topology(
      replaced(rack_config(), "topology.conf", "=b1 ", "=" + name + " ").at("topology.conf"));
}

ConfigFiles with_time_limit() {
  return replaced(rack_config(), "slurm.conf", "Default=YES", "Default=YES MaxTime=01:00:00");
}

}  // namespace

TEST_CASE("a first apply needs no copy where nothing waits") {
  FakeSite site;
  site.edit({{"cgroup.conf", "ConstrainCores=yes\n"}});
  site.slurmctld.live.jobs = {job_on_n01};
  CHECK(rename_a_rack(site) == 0);
}

TEST_CASE("an edit that cannot be known is named, and refused while jobs run") {
  FakeSite site;
  std::string file = "slurm.conf";
  SECTION("by the hash") { site.edit(rack_config(10, "# who knows\n")); }
  SECTION("by the file's time") {
    file = "cgroup.conf";
    site.edit({{file, "ConstrainCores=yes\n"}});
    site.disk.entries.at("/etc/slurm/" + file).changed = std::time(nullptr);
  }
  site.slurmctld.live.jobs = {job_on_n01};
  CHECK(rename_a_rack(site) == 1);
  CHECK_THAT(site.said, ContainsSubstring(file + " has changed") &&
                            ContainsSubstring("--allow pending-edits"));
  site.slurmctld.live.jobs.clear();
  CHECK(rename_a_rack(site) == 0);
  CHECK_THAT(site.said, ContainsSubstring(file + " has changed"));
}

TEST_CASE("the copy shows the edits that scontrol does not") {
  FakeSite site;
  REQUIRE(rename_a_rack(site, "first") == 0);
  site.slurmctld.live.jobs = {job_on_n01};
  const auto [file, content, evidence] = GENERATE(table<std::string, std::string, std::string>(
      {{"slurm.conf", rack_config(10, "DownNodes=n09 State=DRAIN\n").at("slurm.conf"), "DownNodes"},
       {"cgroup.conf", "ConstrainCores=yes\n", "ConstrainCores in cgroup.conf"},
       {"gres.conf", "AutoDetect=off\n", "gres.conf would change"},
       {"job_submit.lua", "return 0\n", "job_submit.lua would change"}}));
  site.edit({{file, content}});
  CHECK(rename_a_rack(site) == 1);
  CHECK_THAT(site.said, ContainsSubstring(evidence) && ContainsSubstring("--allow pending-edits"));
}

TEST_CASE("the copy outlasts a restart, and lets comments and new nodes pass under jobs") {
  FakeSite site;
  REQUIRE(rename_a_rack(site, "first") == 0);
  site.slurmctld.live.jobs = {job_on_n01};
  site.slurmctld.load();
  site.edit({{"slurm.conf", rack_config(11, "# a new rack\n").at("slurm.conf")}});
  CHECK(site.apply_topology(rack_config(11).at("topology.conf")) == 0);
  CHECK(site.slurmctld.live.nodes.size() == 44);
}

TEST_CASE("a copy that is out of date or damaged is not trusted") {
  FakeSite site;
  REQUIRE(rename_a_rack(site, "first") == 0);
  site.slurmctld.live.jobs = {job_on_n01};
  SECTION("out of date") {
    site.edit({{"slurm.conf", rack_config(10, "# loaded by hand\n").at("slurm.conf")}});
    site.slurmctld.load();
  }
  SECTION("damaged") { site.disk.put("/etc/slurm/.slurmtopo/loaded/loaded.json", "{"); }
  site.edit({{"slurm.conf", rack_config(10, "# waiting\n").at("slurm.conf")}});
  CHECK(rename_a_rack(site) == 1);
  CHECK_THAT(site.said, ContainsSubstring("no copy"));
}

TEST_CASE("an edit in place has its diff, its guards and its backup") {
  FakeSite site;
  site.slurmctld.live.jobs = {job_on_n01};
  REQUIRE(site.apply_in_place() == 0);
  site.edit(rack_config(7));
  CHECK(site.apply_in_place() == 1);
  CHECK_THAT(site.said, ContainsSubstring("--allow many-nodes") &&
                            !ContainsSubstring("--allow pending-edits"));
  site.edit(with_time_limit());
  CHECK(site.apply_in_place() == 0);
  CHECK_THAT(site.said, ContainsSubstring("MaxTime: 01:00:00"));
  CHECK(site.slurmctld.loaded == with_time_limit());
  CHECK(site.roll_back() == 0);
  CHECK(site.deployed() == rack_config());
}

}  // namespace slurmtopo::testing
