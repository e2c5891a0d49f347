#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/fake_site.hpp"

namespace slurmtopo::testing {
namespace {

std::string first_rack_named(const std::string& name) {
  return replaced(rack_config(), "topology.conf", "=b1 ", "=" + name + " ").at("topology.conf");
}

}  // namespace

TEST_CASE("apply reconfigures once, and a second run has nothing to do") {
  FakeSite site;
  CHECK(site.apply_directory(rack_config(11)) == 0);
  CHECK(site.slurmctld.loaded == rack_config(11));
  CHECK(site.apply_directory(rack_config(11)) == 0);
  CHECK_THAT(site.said, ContainsSubstring("the files and the controller agree"));
  CHECK(site.slurmctld.reconfigures == 1);
}

TEST_CASE("a dry run changes nothing") {
  FakeSite site;
  site.settings.is_dry_run = true;
  site.disk.before_change = [](const auto& path) { FAIL("changed " << path); };
  CHECK(site.apply_directory(rack_config(11)) == 0);
  CHECK_THAT(site.said, ContainsSubstring("write slurm.conf and reconfigure"));
  CHECK(site.slurmctld.reconfigures == 0);
}

TEST_CASE("nothing is written when the controller does not answer") {
  FakeSite site;
  site.slurmctld.health = GENERATE(FakeSlurmctld::Health::down, FakeSlurmctld::Health::frozen);
  CHECK(site.apply_directory(rack_config(11)) == 1);
  CHECK_THAT(site.said, ContainsSubstring("--no-reconfigure"));
  CHECK(site.deployed() == rack_config());
}

TEST_CASE("a controller that reads another directory is not reconfigured") {
  FakeSite site;
  site.disk.put("/real/slurm.conf", rack_config().at("slurm.conf"));
  site.slurmctld.directory = "/real";
  site.slurmctld.load();
  CHECK(site.apply_directory(rack_config(11)) == 1);
  CHECK_THAT(site.said, ContainsSubstring("reads '/real/slurm.conf'"));
  CHECK(site.deployed() == rack_config());
}

TEST_CASE("a file that SlurmUser could not read is not deployed") {
  FakeSite site(rack_config(10, "SlurmUser=slurm\n"));
  site.disk.entries.at("/etc/slurm/topology.conf").mode = S_IFREG | 0640;
  CHECK(site.apply_topology(first_rack_named("x")) == 2);
  CHECK_THAT(site.said, ContainsSubstring("SlurmUser 'slurm' could not read"));
  site.disk.entries.at("/etc/slurm/topology.conf").mode = S_IFREG | 0644;
  CHECK(site.apply_topology(first_rack_named("x")) == 0);
}

TEST_CASE("the same meaning in other words is not written") {
  FakeSite site;
  const auto reworded = replaced(rack_config(), "topology.conf", "n[01-04]", "n01,n02,n[03-04]");
  CHECK(site.apply_topology("# new\n" + reworded.at("topology.conf")) == 0);
  CHECK(site.deployed() == rack_config());
  CHECK_THAT(site.stored("log"), ContainsSubstring("nothing to do"));
}

TEST_CASE("a topology.conf that topology.yaml would hide is never written") {
  FakeSite site;
  site.edit({{"topology.yaml", "- topology: t\n  cluster_default: true\n  flat: true\n"}});
  const ConfigFiles before = site.deployed();
  CHECK(site.apply_topology(first_rack_named("x")) == 1);
  CHECK_THAT(site.said, ContainsSubstring("would hide"));
  CHECK(site.deployed() == before);
}

TEST_CASE("a job that starts while apply waits is seen before the reconfigure") {
  FakeSite site;
  const auto start_job = [&] {
    site.slurmctld.live.jobs = {{.id = "7", .state = "RUNNING", .partitions = "p", .nodes = "n40"}};
  };
  SECTION("for an answer") {
    site.settings.confirm = [&](const std::string&) {
      start_job();
      return true;
    };
    CHECK(site.apply_directory(rack_config(9)) == 1);
  }
  SECTION("for the files to be distributed") {
    site.settings.distribute = {"push"};
    site.host.on_run = [&](const sys::Process&) {
      start_job();
      return 0;
    };
    CHECK(site.apply_directory(rack_config(9)) == 3);
  }
  CHECK_THAT(site.said, ContainsSubstring("the cluster has changed"));
  CHECK(site.deployed() == rack_config());
  CHECK(site.slurmctld.reconfigures == 0);
}

TEST_CASE("rollbacks walk back through the backups that are kept") {
  FakeSite site;
  site.settings.backups = 4;
  for (int version = 0; version < 6; ++version) {
    REQUIRE(site.apply_topology(first_rack_named(fmt::format("v{}", version))) == 0);
  }
  CHECK(site.disk.list("/etc/slurm/.slurmtopo/backups") ==
        std::vector<std::string>{"000003", "000004", "000005", "000006"});
  for (const char* name : {"v4", "v3"}) {
    CHECK(site.roll_back() == 0);
    CHECK(site.deployed().at("topology.conf") == first_rack_named(name));
    CHECK(site.slurmctld.loaded == site.deployed());
  }
  CHECK(site.roll_back() == 2);
  CHECK_THAT(site.said, ContainsSubstring("no backup"));
}

TEST_CASE("a change that was undone by hand does not block older backups") {
  FakeSite site;
  for (const char* name : {"one", "two"}) REQUIRE(site.apply_topology(first_rack_named(name)) == 0);
  site.edit({{"topology.conf", first_rack_named("one")}});
  site.slurmctld.load();
  CHECK(site.roll_back() == 0);
  CHECK_THAT(site.said, ContainsSubstring("nothing to do"));
  CHECK(site.roll_back() == 0);
  CHECK(site.deployed() == rack_config());
}

}  // namespace slurmtopo::testing
