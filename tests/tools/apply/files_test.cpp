#include "tests/support/catch.hpp"
#include "tests/support/fake_site.hpp"

namespace slurmtopo::testing {
namespace {

using StagedModes = std::map<std::string, mode_t>;
constexpr const char* shell_script = "#!/bin/sh\n";

struct ScriptedSite : FakeSite {
  explicit ScriptedSite(const std::string& lines = "") : FakeSite(rack_config(10, lines)) {
    disk.put("/bin/sh", "\177ELF");
    disk.entries.at("/bin/sh").mode |= 0111;
  }

  int stage(const std::string& lines, ConfigFiles files = {}, const StagedModes& modes = {}) {
    files.merge(rack_config(10, lines));
    for (const auto& [name, content] : files) disk.put("/staged/" + name, content);
    for (const auto& [name, mode] : modes) disk.entries.at("/staged/" + name).mode = S_IFREG | mode;
    return run({.source = apply::Source::directory, .name = "/staged", .staged = "/staged"});
  }
  [[nodiscard]] mode_t mode_of(const std::string& name) const {
    return disk.entries.at("/etc/slurm/" + name).mode & 0777U;
  }
};

}  // namespace

TEST_CASE("what the staged config names in its directory is deployed with it") {
  ScriptedSite site;
  const ConfigFiles named{{"prolog.sh", shell_script},
                          {"epilog.d/10-clean", shell_script},
                          {"job_submit.lua", "dofile('/etc/slurm/lua/rules.lua')\n"},
                          {"lua/rules.lua", "-- /etc/slurm/notes\n"}};
  ConfigFiles staged = named;
  staged["notes"] = "mine";
  const int exit =
      site.stage("Prolog=prolog.sh\nEpilog=/etc/slurm/epilog.d/*\nJobSubmitPlugins=lua\n", staged,
                 {{"prolog.sh", 0777}, {"epilog.d/10-clean", 0700}});
  INFO(site.said);
  REQUIRE(exit == 0);
  for (const auto& [name, content] : named)
    CHECK(site.disk.read("/etc/slurm/" + name).bytes == content);
  CHECK_FALSE(site.disk.exists("/etc/slurm/notes"));
  CHECK(site.mode_of("prolog.sh") == 0755);
  CHECK(site.mode_of("epilog.d/10-clean") == 0700);
  CHECK(site.roll_back() == 0);
  CHECK_FALSE(site.disk.exists("/etc/slurm/prolog.sh"));
}

TEST_CASE("a newly named path that Slurm could not use is refused") {
  struct Case {
    std::string lines;
    std::string content;
    mode_t mode = 0;
    std::string fault;
  };
  const Case each = GENERATE(values<Case>({
      {"Prolog=/etc/slurm/none\n", "", 0644, "does not exist"},
      {"Prolog=/etc/slurm/x\n", shell_script, 0644, "root may not run it"},
      {"Prolog=/etc/slurm/x\n", "#!/bin/sh\r\n", 0755, "Windows line endings"},
      {"Prolog=/etc/slurm/x\n", "true\n", 0755, "does not start with #!"},
      {"TaskProlog=/etc/slurm/x\n", shell_script, 0700, "users may not run it"},
      {"PrologSlurmctld=/etc/slurm/x\n", shell_script, 0700, "slurm may not run it"},
      {"MailProg=/etc/slurm/x\n", "#!/bin/none\n", 0755, "interpreter '/bin/none'"},
      {"MailProg=/bin/none\n", "", 0644, "does not exist"},
      {"MailProg=x\n", shell_script, 0755, "absolute path"},
      {"JobSubmitPlugins=lua\n", "", 0644, "'job_submit.lua': it does not exist"},
      {"SlurmctldLogFile=/none/log\n", "", 0644, "its directory does not exist"},
      {"AuthAltTypes=auth/jwt\nAuthAltParameters=jwt_key=/etc/slurm/x\n", "k", 0644, "everyone"},
  }));
  ScriptedSite site("SlurmUser=slurm\n");
  CHECK(site.stage("SlurmUser=slurm\n" + each.lines, {{"x", each.content}}, {{"x", each.mode}}) ==
        1);
  CHECK_THAT(site.said, ContainsSubstring(each.fault) && ContainsSubstring("--allow paths"));
  CHECK(site.deployed() == rack_config(10, "SlurmUser=slurm\n"));
}

TEST_CASE("a path that was named before holds up no change") {
  ScriptedSite site("MailProg=/bin/none\n");
  CHECK(site.stage("MailProg=/bin/none\nMaxJobCount=5000\n") == 0);
}

TEST_CASE("a path on the nodes is checked only where a slurmd runs on this host") {
  ScriptedSite site;
  site.settings.policy.files_reach_nodes = true;
  site.slurmctld.node("n01").has_registered = true;
  SECTION("elsewhere") {
    CHECK(site.stage("Prolog=/opt/prolog\n") == 0);
    CHECK_THAT(site.said, ContainsSubstring("'/opt/prolog' could not be checked on the nodes"));
  }
  SECTION("here") {
    site.slurmctld.node("n01").address = "lo1";
    CHECK(site.stage("Prolog=/opt/prolog\n") == 1);
  }
}

TEST_CASE("a file that is staged as private stays private") {
  const std::string include = "Include db.conf\n";
  const ConfigFiles secret{{"db.conf", "AccountingStoragePass=hunter2\n"}, {"gres.conf", "#\n"}};
  const mode_t others = GENERATE(0644, 0600);
  const StagedModes modes{{"db.conf", 0600}, {"slurm.conf", others}, {"gres.conf", others}};
  ScriptedSite site;
  SECTION("a new one") {
    CHECK(site.stage(include, secret, modes) == 0);
    CHECK(site.mode_of("db.conf") == 0600);
    CHECK(site.mode_of("slurm.conf") == 0644);
    CHECK(site.mode_of("gres.conf") == 0644);
  }
  SECTION("one that was open") {
    REQUIRE(site.stage(include, {{"db.conf", "# later\n"}}) == 0);
    CHECK(site.stage(include, secret, modes) == 0);
    CHECK(site.mode_of("db.conf") == 0600);
    CHECK(site.roll_back() == 0);
    CHECK(site.mode_of("db.conf") == 0644);
    CHECK(site.roll_back(2) == 0);
    CHECK(site.mode_of("db.conf") == 0600);
  }
  SECTION("an Include with no secret would only lock the users out") {
    CHECK(site.stage(include, {{"db.conf", "MaxJobCount=5000\n"}, {"gres.conf", "#\n"}}, modes) ==
          2);
    CHECK_THAT(site.said, ContainsSubstring("chmod a+r"));
  }
}

TEST_CASE("an Include leaves a symlinked directory as the kernel does") {
  FakeDisk disk;
  const std::string path = GENERATE("../x.conf", "/etc/slurm/../x.conf", "../slurm/../x.conf");
  disk.put("/site/slurm/slurm.conf", "Include " + path + "\nInclude ../slurm/y.conf\n");
  disk.put("/site/slurm/y.conf", "");
  disk.put("/site/x.conf", "MaxJobCount=1\n");
  disk.put("/etc/x.conf", "MaxJobCount=2\n");
  disk.make_link("/etc/slurm", "/site/slurm");
  const auto cluster =
      read_cluster(Overlay(&disk), {"/etc/slurm", "/etc/slurm"}, Release(known_releases.back()));
  CHECK(cluster->setting_value("MaxJobCount") == "1");
  CHECK(cluster->sources[1].path == "/site/x.conf");
  CHECK(cluster->sources[2].path == "/etc/slurm/y.conf");
}

TEST_CASE("distribution covers each changed file that another host reads") {
  struct Case {
    std::string lines;
    std::string file;
    bool passes = false;
  };
  const std::string configless = "SlurmctldParameters=enable_configless\n";
  const Case each = GENERATE_COPY(values<Case>({
      {"", "gres.conf", false},
      {"", "job_submit.lua", true},
      {"Prolog=/etc/slurm/x\n", "x", false},
      {"MailProg=/etc/slurm/x\n", "x", true},
      {configless, "gres.conf", true},
      {configless + "Include x\n", "x", true},
      {configless + "Include /etc/slurm/x\n", "x", false},
      {configless + "Prolog=x\n", "x", true},
      {configless + "Prolog=/etc/slurm/x\n", "x", false},
      {configless + "SlurmctldHost=spare\n", "job_submit.lua", false},
  }));
  ScriptedSite site(each.lines);
  site.edit({{each.file, shell_script}});
  site.slurmctld.node("n01").has_registered = true;
  const int exit = site.stage(each.lines, {{each.file, "#!/bin/sh\n# new\n"}}, {{each.file, 0755}});
  INFO(each.lines << site.said);
  CHECK(exit == (each.passes ? 0 : 1));
  CHECK((site.said.find("--allow distribution") == std::string::npos) == each.passes);
}

}  // namespace slurmtopo::testing
