#include "parsers/conf/cluster_reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"

namespace slurmtopo::testing {
namespace {
namespace files_test {

const std::string base =
    "ClusterName=c\nSlurmctldHost=head\nNodeName=n[1-4] CPUs=4 RealMemory=8000\n"
    "PartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1000\n";
const std::string dbd = "DbdHost=head\nStorageType=accounting_storage/mysql\n";
const std::string uses_dbd = "AccountingStorageType=accounting_storage/slurmdbd\n";
const std::string tmpfs = "JobContainerType=job_container/tmpfs\nPrologFlags=Contain\n";
const std::string linux_plugin = "NamespaceType=namespace/linux\nPrologFlags=Contain\n";
const std::string configless = "SlurmctldParameters=enable_configless\n";
const std::string runtime = "RunTimeKill=k\nRunTimeDelete=d\n";

struct Case {
  std::string content;
  /// Its one finding above a note, if any.
  std::string expected;
  std::string version = "26.05";
  /// More lines of slurm.conf.
  std::string settings;
};

/// Without `settings`, the file is linted alone.
void check_cases(const std::string& name, const std::optional<std::string>& settings,
                 const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    CAPTURE(each.content, each.version, each.settings);
    FileTexts files{{name, each.content}};
    if (settings) files["slurm.conf"] = base + *settings + each.settings;
    CHECK(above_note(findings_in(files, each.version)) ==
          (each.expected.empty() ? Strings{} : Strings{each.expected}));
  }
}

TEST_CASE("slurmdbd.conf is judged alone, by its own keys, and is never fatal") {
  check_cases("slurmdbd.conf", std::nullopt,
              {{dbd + "PurgeJobAfter=12Mon\nDebugLevel=4\nAuthType=munge\n"},
               {dbd + "SlurmctldPidFile=/x\n", "unknown-key error"},
               {dbd + "DisableRollups=yes\n", "unknown-key error", "25.11"},
               {dbd + "DbdPort=68l9\n", "bad-value error"},
               {dbd + "PurgeJobAfter=12 months\n", "syntax error"},
               {dbd + "PurgeJobAfter=2weeks\n", "file-value error"},
               {dbd + "AuthType=munge\n", "file-value error", "23.02"},
               {dbd + "ArchiveDir=archive\n", "file-value error"},
               {dbd + "DebugLevel=loud\n", "file-value error"},
               {dbd + "StorageLoc=slurm-db\n", "file-value error"},
               {dbd + "StorageLoc=/var/lib/mysql\n", "file-value warning"},
               {dbd + "PrivateData=jobs,usrs\n", "file-value warning"},
               {"DbdHost=10.0.0.1\nStorageType=accounting_storage/mysql\n", "file-value error"},
               {"DbdHost=head\nStorageType=accounting_storage/slurmdbd\n", "file-value error"},
               {"DbdHost=head\nStorageTyp=accounting_storage/mysql\n", "unknown-key error"},
               {"DbdHost=head\n", "incomplete-file error"},
               {dbd + "DbdBackupHost=head\n", "incomplete-file error"},
               {dbd + "AuthAltTypes=auth/jwt\n", "incomplete-file error"},
               {dbd + "ArchiveJobs=yes\n", "incomplete-file warning"},
               {dbd + "ArchiveJobs=yes\nPurgeJobMonths=1\n", "incomplete-file warning"},
               {dbd + "ArchiveJobs=yes\nPurgeJobMonths=1\nArchiveDir=/srv/archive\n"},
               {dbd + "DbdPort=3306\n", "accounting-mismatch error"},
               {dbd + "StoragePass=\"a#b\"\n", "cut-password error"},
               {dbd + "StoragePass=a\\b\n", "cut-password error"},
               {dbd + "StoragePass=a\\#b\\\\c # why\n"},
               {dbd + "StoragePass=\"a b\\c\"\n", "cut-password error"},
               {dbd + "StoragePass=\"a b\"#why\n"},
               {dbd + "StoragePass=\"ab\"#why\n"},
               {dbd + "Include absent.conf\n", "broken-include error"}});
  CHECK(only(findings_in({{"slurmdbd.conf", dbd + "Bogus=1\n"}})).effect ==
        "slurmdbd will not start");
}

TEST_CASE("a purge time without a unit is in months") {
  const auto of = [](const std::string& line) {
    return of_rule(findings_in({{"slurmdbd.conf", dbd + line + "\n"}}), "wrong-unit");
  };
  const Found year = only(of("PurgeJobAfter=365"));
  CHECK(year.level == lint::Level::warning);
  CHECK_THAT(year.effect, ContainsSubstring("30 years"));
  CHECK(year.help == "write 365days or 365months");
  CHECK(levels_of(of("PurgeStepAfter=90")) == Strings{"wrong-unit note"});
  for (const char* line : {"PurgeJobAfter=18", "PurgeJobAfter=120", "PurgeJobAfter=365days",
                           "PurgeJobAfter=365months", "PurgeJobMonths=365"})
    CHECK(of(line).empty());
}

TEST_CASE("slurm.conf and slurmdbd.conf must agree") {
  const std::string rule = "accounting-mismatch ";
  const std::string remote = replaced(dbd, "head", "db");
  check_cases(
      "slurmdbd.conf", uses_dbd,
      {{dbd},
       {dbd + "DbdPort=7031\n", "", "26.05", "AccountingStoragePort=7031\n"},
       {dbd, rule + "error", "26.05", "AccountingStoragePort=3306\n"},
       {dbd + "DbdPort=6817\n", rule + "error", "26.05", "AccountingStoragePort=6817\n"},
       {remote, rule + "warning"},
       {remote, "", "26.05", "AccountingStorageHost=db.example.org\n"},
       {remote, "", "26.05", "AccountingStorageHost=alias\n"},
       {remote + "StorageHost=sql\n", rule + "warning", "26.05", "AccountingStorageHost=sql\n"},
       {dbd + "AuthType=auth/slurm\n", rule + "error"},
       {dbd + "PidFile=/run/a\n", rule + "error", "26.05", "SlurmctldPidFile=/run/a\n"},
       {dbd, rule + "warning", "26.05", "SlurmUser=slurm\nStateSaveLocation=/srv/state\n"},
       {dbd + "SlurmUser=slurm\n"},
       {dbd, rule + "warning", "26.05", "AuthAltTypes=auth/jwt\n"},
       {dbd, rule + "warning", "26.05", "TrackWCKey=yes\n"},
       {dbd, rule + "error", "26.05", "AccountingStoragePass=madeup\n"},
       {dbd, "", "26.05", "AccountingStoragePass=/run/munge/second\n"}});
}

TEST_CASE("slurm.conf alone tells some mistakes about slurmdbd") {
  const auto of = [](const std::string& settings) {
    return levels_of(
        of_rule(findings_in({{"slurm.conf", base + uses_dbd + settings}}), "accounting-mismatch"));
  };
  const std::string ports = "SlurmctldPort=6817-6827\n";
  CHECK(of("AccountingStorageHost=head\n" + ports) == Strings{"accounting-mismatch error"});
  CHECK(of("AccountingStorageHost=db\n" + ports).empty());
  CHECK(of("AccountingStorageHost=localhost\n") == Strings{"accounting-mismatch note"});
}

TEST_CASE("job_container.conf gives each node a base path") {
  const std::string rule = "job-container ";
  check_cases("job_container.conf", tmpfs,
              {{"AutoBasePath=true\nBasePath=/tmp/jc\n"},
               {"BasePath=/tmp/jc\n", rule + "error", "22.05"},
               {"BasePath=/var/tmp Dirs=/tmp,/var/tmp\n", rule + "error"},
               {"Dirs=/var/tmp\nBasePath=/tmp\n"},
               {"BasePath=scratch\n", rule + "error"},
               {"AutoBasePath=true\n", rule + "warning"},
               {"NodeName=n[1-2] BasePath=/s\n"},
               {"NodeName=n[1-2] BasePath=/s\n", rule + "error", "23.02"},
               {"BasePath=/s\nNodeName=n1 BasePath=none\n"},
               {"BasePath=/s\nNodeName=n1 Shared=true\n", rule + "error"},
               {"BasePath=/s\nNodeName=m1 BasePath=/t\n", rule + "warning"},
               {"NodeName=n1 BasePath=/t\nBasePath=/s\n", rule + "warning"},
               {"BasePath=/s\nCloneNSScript=/x\n", rule + "warning"},
               {"BasePath=/s\nInitScript=/x\n", "unknown-key error"},
               {"BasePath=/s Dirs=/tmp\n", "unknown-key error", "22.05"}});
}

TEST_CASE("namespace.yaml and resources.yaml are read as Slurm's parser does") {
  const std::string defaults = "defaults:\n  base_path: /s\n";
  check_cases(
      "namespace.yaml", linux_plugin,
      {{defaults + "node_confs:\n- nodes: [n1, 'n[2-3]']\n  options: {shared: true}\n"},
       {defaults + "  auto_basepath: true\n", "ignored-yaml error"},
       {defaults + "  clone_ns_script_wait: soon\n", "invalid-yaml error"},
       {defaults + "node_confs:\n- nodes: n1\n", "invalid-yaml error"},
       {defaults + " dirs: [\n", "invalid-yaml error", "25.11"},
       {defaults + "  dirs: /s/a\n", "job-container error"},
       {defaults + "  dir_confs: [{path: /a}, {path: /a, tmpfs: true}]\n", "job-container error"},
       {defaults + "  dir_confs: [{path: /a}]\n", "ignored-yaml warning", "25.11"}});
  const std::string power = "- resource: power\n  layers: [{nodes: [n1], count: 2}]\n";
  check_cases("resources.yaml", "",
              {{power + "  mode: MODE_1\n"},
               {power, "invalid-yaml fatal"},
               {replaced(power, "n1", "n9") + "  mode: MODE_1\n", "invalid-yaml fatal"},
               {replaced(power, "}]", "}, {nodes: n1, count: 1}]") + "  mode: MODE_1\n",
                "invalid-yaml fatal"},
               {power + "  mode: MODE_3\n", "ignored-yaml warning", "25.05"},
               {power + "  mode:\n", "invalid-yaml fatal", "25.05"},
               {power + "  mode: [MODE_1]\n"},
               {power, "invalid-yaml fatal", "25.05"},
               {power, "unused-file warning", "24.11"}});
}

TEST_CASE("oci.conf, mpi.conf, helpers.conf and cgroup.conf have their own readers") {
  check_cases("oci.conf", "",
              {{runtime + "RunTimeRun=\"run {{.Id}}\"\n"},
               {runtime + "RunTimeRun=r\n", "incomplete-file error", "22.05"},
               {runtime + "RunTimeRun=r\nRunTimeStart=s\n", "incomplete-file error"},
               {runtime + "RunTimeRun=runc run\n", "syntax error"},
               {runtime + "RunTimeRun=r\nEnvExclude=(\n", "file-value error"},
               {runtime + "RunTimeRun=r\nCreateEnvFile=nul\n", "file-value error"},
               {"IgnoreFileConfigJson=true\n"},
               {"# nothing\n"}});
  check_cases("mpi.conf", "",
              {{"PMIxDebug=1\n"},
               {"PMIxDebg=1\n", "unknown-key warning"},
               {"PMIxDebug=yes\n", "bad-value error"}});
  check_cases("helpers.conf", std::nullopt,
              {{"NodeName=n1 Feature=a Helper=/x\nNodeName=n2 Feature=a Helper=/y\n"},
               {"Feature=a Helper=/x\nNodeName=n2 Feature=a Helper=/y\n", "incomplete-file error"},
               {"NodeName=n1 Helper=/x\n", "incomplete-file fatal"},
               {"Feature=a\n", "incomplete-file error"}});
  CHECK(findings_in({{"helpers.conf", "Feature=a Helper=/x\nFeature=a\n"}}).back().effect ==
        "slurmd will not start");
  check_cases("cgroup.conf", std::nullopt,
              {{"CgroupPlugin=disabled\n"},
               {"CgroupPlugin=disabled\n", "file-value error", "23.11"},
               {"CgroupPlugin=v2\n", "file-value error"}});
}

TEST_CASE("a plugin needs its file, and a file its plugin") {
  const auto of = [](const std::string& settings, FileTexts files = {}) {
    files["slurm.conf"] = base + settings;
    return above_note(findings_in(files));
  };
  const std::string script = "function slurm_job_submit() end\n";
  const std::string lua = "JobSubmitPlugins=lua\n";
  CHECK(of(tmpfs) == Strings{"plugin-config error"});
  CHECK(of(linux_plugin) == Strings{"plugin-config error"});
  CHECK(only(of_rule(findings_in({{"slurm.conf", base + lua}}), "plugin-config")).level ==
        lint::Level::note);
  CHECK(of(lua, {{"job_submit.lua", script}}) == Strings{"plugin-config fatal"});
  CHECK(of(lua, {{"job_submit.lua", script + "dofile('/x')\n"}}).empty());
  CHECK(of("", {{"job_submit.lua", script}}) == Strings{"unused-file warning"});
  CHECK(of("", {{"job_container.conf", "# BasePath=/s\n"}}).empty());
  CHECK(of("", {{"slurmdbd.conf", dbd}}).empty());
  FileTexts stack{{"plugstack.conf.d/a.conf", "required a.so\n"}};
  CHECK(of("", stack) == Strings{"unused-file warning"});
  stack["plugstack.conf"] = "include /etc/slurm/plugstack.conf.d/*\n";
  CHECK(of("", stack).empty());
}

TEST_CASE("plugstack.conf is followed through its includes") {
  const std::string rule = "spank-line ";
  check_cases("plugstack.conf", "",
              {{"required a.so x=1 # why\n\noptional /b.so\ninclude /etc/slurm/p.d/*.conf\n"},
               {"include /usr/share/pyxis/pyxis.conf\n"},
               {"Required a.so\n", rule + "error"},
               {"required\n", rule + "error"},
               {"required a.so\r\n", rule + "error"},
               {"required a.so\noptional a.so\n", rule + "warning"},
               {"include absent.conf\n", rule + "warning"},
               {"include absent.conf\n", rule + "error", "26.05", configless},
               {"include *.conf*k\ninclude plugstack.conf\n", "broken-include error"}});
  const auto with = [](const std::string& include, const std::string& name,
                       const std::string& settings) {
    return findings_in({{"slurm.conf", base + settings},
                        {"plugstack.conf", "include " + include + "\n"},
                        {name, "required a.so\nrequire b.so\n"}});
  };
  const Found found = only(of_rule(with("p.d/*", "p.d/site.conf", ""), "spank-line"));
  CHECK(found.file == "p.d/site.conf");
  CHECK(found.line == 2);
  CHECK(of_rule(with("site.conf", "site.conf", configless), "spank-line").size() == 1);
  CHECK(of_rule(with("/etc/slurm/p.d/*", "p.d/a", configless), "spank-line").size() == 2);
}

TEST_CASE("the readers of these files have limits") {
  FileTexts files{{"plugstack.conf", "include 0\n"}};
  for (int depth = 0; depth < 70; ++depth)
    files[std::to_string(depth)] = "include " + std::to_string(depth + 1) + "\n";
  CHECK_THROWS_WITH(findings_in(files), ContainsSubstring("64 levels"));
}

TEST_CASE("a text tells which file it is") {
  CHECK(guess_file_name("AuthType=auth/munge\nDbdHost=x\n") == "slurmdbd.conf");
  CHECK(guess_file_name("NodeName=n1 BasePath=/s\n") == "job_container.conf");
  CHECK(guess_file_name("required a.so\n") == "plugstack.conf");
  CHECK(guess_file_name("---\ndefaults:\n") == "namespace.yaml");
  CHECK(guess_file_name("---\n- topology: t\n") == "topology.yaml");
  CHECK(guess_file_name("DebugFlags=Gres\nClusterName=c\n") == "slurm.conf");
}

}  // namespace files_test
}  // namespace
}  // namespace slurmtopo::testing
