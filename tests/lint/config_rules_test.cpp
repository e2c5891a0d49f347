#include <fmt/format.h>
#include "lint/engine/rule.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"

namespace slurmtopo::testing::config_rules {
namespace {

using lint::Level;
using Safety = lint::Fix::Safety;
using std::string;

const string head = "ClusterName=c\nSlurmctldHost=head\nSelectType=select/cons_tres\n";
const string nodes = "NodeName=n[01-04]\n";
const string partition = "PartitionName=p Nodes=n[01-04] Default=YES\n";
const string sound = head + nodes + partition;

Findings check(const string& text, std::string_view version = "26.05") {
  return findings_in({{"slurm.conf", text}}, version);
}
string fixed(const string& text, Safety safety) {
  return after_fixes({{"slurm.conf", text}}, safety).at("slurm.conf");
}

TEST_CASE("One mistake gives one finding with the way out") {
  const auto [line, rule, advice] = GENERATE(table<string, string, string>({
      {"SlurmdTimout=300", "unknown-key", "did you mean 'SlurmdTimeout'?"},
      {"RealMemory=100", "unknown-key", "belongs on a NodeName line"},
      {"ConstrainCores=yes", "unknown-key", "belongs to cgroup.conf"},
      {"KillWait=1 WaitTime=0", "unknown-key", "start a new line"},
      {"Include=nodes.conf", "unknown-key", "with no '='"},
      {"SallocDefaultCommand=srun", "removed-option", "use_interactive_step"},
      {"SchedulerParameters=max_job_bf=9", "removed-option", "bf_max_job_test"},
      {"KillWait=70000", "bad-value", "0 to 65535"},
      {"KillWait=09", "bad-value", "octal"},
      {"NodeName=x RealMemory=2G", "bad-value", "2048"},
      {"DebugFlags=Backfill,Gress", "bad-value", "did you mean 'Gres'?"},
      {"PartitionName=q MaxTime=2d", "bad-value", "DAYS-HOURS"},
      {"SchedulerType=backfill", "unknown-plugin", "did you mean 'sched/backfill'?"},
      {"JobSubmitPlugins=partition,mine", "unknown-plugin", "slurmtopo.toml"},
      {"PreemptMode=CANCEL", "conflicting-settings", "PreemptType"},
      {"GresTypes=shard", "conflicting-settings", "add gpu"},
      {"PartitionName=q Nodes=n1", "undefined-node", "did you mean 'n01'?"},
      {"NodeName=x[1-2] Port=1-3", "node-addresses", "one for each node"},
      {"PartitionName=q TRESBillingWeights=gres/gpu=2", "unknown-tres", "slurmdbd"},
      {"SuspendExcNodes=n[01,03]:1", "bad-hostlist", "no comma inside brackets"},
      {"NodeName=x[1-65536]", "too-many-nodes", "split"},
  }));
  CAPTURE(line);
  Findings found = check(sound + line + "\n");
  // The line may also be a partition without nodes, or nodes without a partition.
  std::erase_if(found, [](const Found& each) { return each.level < lint::Level::error; });
  REQUIRE(levels_of(found) == Strings{rule + " fatal"});
  CHECK(found[0].line == 6);
  CHECK_THAT(found[0].help, ContainsSubstring(advice));
}

TEST_CASE("A typo does not also count as an absence") {
  const auto [old, now] = GENERATE(table<string, string>(
      {{"NodeName", "NodName"}, {"ClusterName", "ClustrName"}, {"\nNodeName", " NodeName"}}));
  CHECK(levels_of(check(replaced(sound, old, now))) == Strings{"unknown-key fatal"});
}

TEST_CASE("The same typo on many lines is one finding") {
  string lines;
  for (int node = 1; node <= 4; ++node) lines += fmt::format("NodeName=n0{0} Wieght={0}\n", node);
  const Findings found = check(head + lines + partition);
  REQUIRE(levels_of(found) == Strings{"unknown-key fatal"});
  CHECK_THAT(found[0].message, ContainsSubstring("4 times"));
}

TEST_CASE("A newer release may know more names") {
  const string line = GENERATE("Novelty=1", "DebugFlags=Novelty", "SchedulerType=sched/novelty");
  const Found newer = only(check(sound + line + "\n", "27.05"));
  CHECK(newer.level == Level::error);
  CHECK_THAT(newer.help, ContainsSubstring("may be new"));
  const Found previewed = only(check(sound + line + "\n", "26.11"));
  CHECK(previewed.level == Level::fatal);
  CHECK_THAT(previewed.help, ContainsSubstring("new_names"));
}

TEST_CASE("What 26.11 adds is refused before it") {
  const string line = GENERATE("DefRuntimePlugin=none", "SerializerPlugins=json,serializer/yaml",
                               "SlurmstepdParameters=workerpool_threads=4");
  CHECK(levels_of(check(sound + line + "\n", "26.11")).empty());
  CHECK(levels_of(check(sound + line + "\n", "26.05")) == Strings{"unknown-key fatal"});
}

TEST_CASE("What 26.11 refuses, and no longer refuses") {
  const auto on_26_11 = [](const string& lines) {
    return levels_of(check(sound + lines, "26.11"));
  };
  CHECK(on_26_11("SerializerPlugins=yaml\nAuthAltTypes=auth/jwt\n") ==
        Strings{"conflicting-settings fatal"});
  CHECK(on_26_11("SerializerPlugins=xml\n") == Strings{"unknown-plugin fatal"});
  CHECK(on_26_11("DefRuntimePlugin=docker\n") == Strings{"unknown-plugin error"});
  CHECK(on_26_11("SlurmctldParameters=workerpool_threads=257\n") == Strings{"bad-value fatal"});
  CHECK(on_26_11("SlurmctldParameters=conmgr_max_connections=0\n") != Strings{"bad-value fatal"});
}

TEST_CASE("Patch levels count") {
  const auto [text, cgroup, before, since] = GENERATE(table<string, string, string, string>({
      {head + nodes, "", "23.02.5", "23.02.6"},
      {sound, "CgroupJobIdPaths=yes\n", "26.05.1", "26.05.2"},
      {sound + "DebugFlags=GLOB_SILENCE\n", "", "23.11.3", "23.11.4"},
  }));
  const FileTexts files{{"slurm.conf", text}, {"cgroup.conf", cgroup}};
  CHECK(only(findings_in(files, before)).level == Level::fatal);
  CHECK(levels_of(findings_in(files, since)).empty());
}

TEST_CASE("What exists at the site is never fatal") {
  CHECK(
      levels_of(
          check(
              sound +
              "SlurmUser=nobody-here\nStateSaveLocation=/no/where\n"
              "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageTRES=gres/gpu\n"
              "PartitionName=q QOS=any\n"),
          lint::Level::error)
          .empty());
}

TEST_CASE("GPU memory is tracked by its own name, or along with GPUs") {
  const auto [tracked, count] = GENERATE(
      table<string, std::size_t>({{"gres/gpumem", 0}, {"gres/gpu", 0}, {"gres/gpuutil", 1}}));
  const string lines =
      "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageTRES=" + tracked +
      "\nPartitionName=q TRESBillingWeights=gres/gpumem=1\n";
  CHECK(of_rule(check(sound + lines), "unknown-tres").size() == count);
}

TEST_CASE("A plugin of the nodes does not stop the controller") {
  CHECK(above_note(check(sound + "TaskPlugin=task/cgroups\n")) == Strings{"unknown-plugin error"});
}

TEST_CASE("An unreadable Include turns off the checks that need it") {
  const Findings found = check("Include /no/where/nodes.conf\n" + partition);
  REQUIRE(levels_of(found) == Strings{"unreadable-include warning"});
  CHECK_THAT(found[0].effect, ContainsSubstring("undefined nodes"));
}

TEST_CASE("An Include with no white space after it") {
  const auto [ending, expected] = GENERATE(table<string, Strings>({
      {"Include empty.conf#note\n", Strings{}},
      {"Include empty.conf#a note\n", Strings{"unended-include fatal"}},
      {"Include empty.conf", Strings{"unended-include fatal"}},
      {string(50, '#') + "\nInclude empty.conf", Strings{"unended-include warning"}},
  }));
  CHECK(levels_of(findings_in({{"slurm.conf", sound + ending}, {"empty.conf", ""}})) == expected);
}

TEST_CASE("An invisible character is named and fixed") {
  const auto [old, now, name, level] = GENERATE(table<string, string, string, string>({
      {"ClusterName", "\uFEFFClusterName", "byte-order mark", "fatal"},
      {" Default", "\u00A0Default", "no-break space", "fatal"},
      {" Default", "\240Default", "Latin-1 no-break space", "fatal"},
      {"Name=n[01-04]", "Name=n[01\u201304]", "en dash", "fatal"},
      {"\"a b\"", "\u201Ca b\u201D", "curly quote", "fatal"},
      {"\n", "\r", "carriage return", "fatal"},
      {"Name=p", "Name=p\u200B", "zero-width space", "error"},
  }));
  const string clean = sound + "DownNodes=n01 Reason=\"a b\"\n# caf\u00E9 \u2013 \u00E0\n";
  const string text = replaced(clean, old, now);
  const Findings found = check(text);
  REQUIRE(levels_of(found) == Strings{"invisible-character " + level});
  CHECK_THAT(found[0].message, ContainsSubstring(name));
  CHECK(fixed(text, level == "fatal" ? Safety::safe : Safety::unsafe) == clean);
}

TEST_CASE("An invisible character on many lines is one finding with one fix") {
  string clean = sound;
  for (int node = 1; node <= 300; ++node)
    clean += fmt::format("NodeName=x{0} CPUs=4 Weight={0}\n", node);
  const string text = replaced(clean, " Weight", "\u00A0Weight");
  const Findings found = check(text);
  REQUIRE(levels_of(found) == Strings{"invisible-character fatal"});
  CHECK_THAT(found[0].message, ContainsSubstring("300 times"));
  CHECK(fixed(text, Safety::safe) == clean);
}

TEST_CASE("A mistake in an unread file is not folded with a fatal one") {
  std::map<string, Level> level_in;
  for (const Found& found : findings_in({{"slurm.conf", sound},
                                         {"gres.conf", "\uFEFFName=gpu File=/dev/nvidia0\n"},
                                         {"cgroup.conf", "\uFEFFConstrainCores=yes\n"}})) {
    level_in[found.file] = found.level;
  }
  CHECK(level_in.at("cgroup.conf") == Level::fatal);
  CHECK(level_in.at("gres.conf") != Level::fatal);
}

TEST_CASE("Fair share without Fair Tree or a database") {
  const string flags = GENERATE("NO_FAIR_TREE", "MAX_TRES,depth_oblivious");
  const auto [version, other_line, crashes] = GENERATE(table<string, string, bool>({
      {"23.11.5", "", false},
      {"23.11.6", "", true},
      {"25.05", "", true},
      {"25.11", "", false},
      {"24.11", "PriorityType=priority/basic\n", false},
      {"24.11", "AccountingStorageType=accounting_storage/slurmdbd\n", false},
  }));
  CAPTURE(flags, version, other_line);
  CHECK(above_note(check(sound + "PriorityFlags=" + flags + "\n" + other_line, version)) ==
        (crashes ? Strings{"needs-database fatal"} : Strings{}));
}

TEST_CASE("UTF-16 is one finding") {
  string text = "\xFF\xFE";
  for (const char letter : sound) text += {letter, '\0'};
  const Findings found = check(text);
  REQUIRE(levels_of(found) == Strings{"syntax fatal"});
  CHECK_THAT(found[0].message, ContainsSubstring("UTF-16"));
}

TEST_CASE("A fix changes only its field") {
  const auto [old, now, safety] = GENERATE(table<string, string, Safety>({
      {"CacheGroups=0\r\nKillWait=5\r\n", "KillWait=5\r\n", Safety::safe},
      {"CacheGroups=0 # why\n", " # why\n", Safety::safe},
      {"AccountingStoreJobComment=YES\n", "AccountingStoreFlags=job_comment\n", Safety::safe},
      {"AccountingStoreJobComment=NO\n", "", Safety::safe},
      {"FastSchedule=1\n", "", Safety::safe},
      {"FastSchedule=0\n", "FastSchedule=0\n", Safety::safe},
      {"KillWait=5\nKillWait=5\n", "KillWait=5\n", Safety::safe},
      {"NodeName=x Weight=2 \\\n Weight=2\n", "NodeName=x \\\n Weight=2\n", Safety::safe},
      {"NodeName=x Wieght=2 TmpDisk=1G\n", "NodeName=x Weight=2 TmpDisk=1024\n", Safety::unsafe},
  }));
  CHECK(fixed(sound + old, safety) == sound + now);
}

TEST_CASE("the options that Slurm ignores are one note, and one fix removes them") {
  const FileTexts files{{"slurm.conf", "ClusterName=c\nSlurmctldHost=head\nFastSchedule=1\n"},
                        {"cgroup.conf", "CgroupAutomount=yes\n"}};
  const Found note = only(findings_in(files));
  CHECK(note.level == lint::Level::note);
  CHECK(note.message == "'FastSchedule', 'CgroupAutomount' are obsolete");
  CHECK(findings_in(after_fixes(files)).empty());
}

TEST_CASE("a syntax error's help names its cause") {
  const auto first_in = [](const std::string& lines) {
    const Findings found = findings_in({{"slurm.conf", "ClusterName=c\nSlurmctldHost=h\n" + lines},
                                        {"conf.d/nodes.conf", "NodeName=n1\n"}});
    REQUIRE(!found.empty());
    return found.front().message + "; " + found.front().help;
  };
  CHECK_THAT(first_in("<<<<<<< HEAD\nKillWait=1\n=======\nKillWait=2\n>>>>>>> topic\n"),
             ContainsSubstring("merge conflict"));
  CHECK_THAT(first_in("KillWait: 30\n"), ContainsSubstring("KillWait=VALUE: Slurm takes no colon"));
  CHECK_THAT(first_in("NodeName=n1 cpus:4\n"), ContainsSubstring("CPUs=VALUE"));
  CHECK_THAT(first_in("KillWait 30\n"), ContainsSubstring("no white space"));
  CHECK_THAT(first_in("Include /opt/slurm/etc/conf.d/nodes.conf\n"),
             ContainsSubstring("SLURM_CONF=/opt/slurm/etc/slurm.conf"));
}

}  // namespace
}  // namespace slurmtopo::testing::config_rules
