#include <fmt/format.h>
#include <algorithm>
#include "lint/engine/rule.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"

namespace slurmtopo::testing::gres_rules {
namespace {

using lint::Level;
using std::string;
constexpr auto unsafe = lint::Fix::Safety::unsafe;

const string usual_nodes =
    "NodeName=n[1-4] Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 Gres=gpu:2\n";

string slurm_conf(const string& lines) {
  return "ClusterName=c\nSlurmctldHost=localhost\nSelectType=select/cons_tres\nGresTypes=gpu\n" +
         lines + "PartitionName=p Nodes=ALL Default=YES\n";
}
FileTexts config(const string& gres_conf, const string& nodes = usual_nodes) {
  return {{"slurm.conf", slurm_conf(nodes)}, {"gres.conf", gres_conf}};
}
string two_gpus(const string& first, const string& second) {
  return fmt::format("Name=gpu File=/dev/nvidia0 {}\nName=gpu File=/dev/nvidia1 {}\n", first,
                     second);
}

TEST_CASE("Cores are corrected") {
  const auto [first, second, meant_first, meant_second] =
      GENERATE(table<string, string, string, string>({
          {"0-7,16-23", "8-15,24-31", "0-7", "8-15"},
          {"0-15", "16-31", "0-7", "8-15"},
          {"0,2,4,6,8,10", "1,3,5,7,9,11", "0-7", "8-15"},
          {"12-15", "0-3", "8-15", "0-7"},
      }));
  const auto with_cores = [](const string& one, const string& other) {
    return config(two_gpus("Cores=" + one + " # near", "Cores=" + other + " # near"));
  };
  const FileTexts files = with_cores(first, second);
  const string help = "write 'Name=gpu File=/dev/nvidia1 Cores=" + meant_second + "'";
  CHECK(std::ranges::count(of_rule(findings_in(files), "gres-cores"), help, &Found::help) == 1);
  CHECK(after_fixes(files) == files);
  CHECK(after_fixes(files, unsafe) == with_cores(meant_first, meant_second));
}

TEST_CASE("The cores of a line for unlike nodes are not fixed") {
  const FileTexts files =
      config(two_gpus("Cores=0-3", "Cores=8-11"),
             usual_nodes + "NodeName=s1 Sockets=4 CoresPerSocket=4 Gres=gpu:2\n");
  const Findings findings = of_rule(findings_in(files), "gres-cores");
  CHECK(!findings.empty());
  for (const Found& found : findings) CHECK(found.folded_nodes == "n[1-4]");
  CHECK(after_fixes(files, unsafe) == files);
}

TEST_CASE("One mistake on a line for each node is one finding") {
  string lines;
  for (int node = 1; node <= 4; ++node)
    lines += fmt::format("NodeName=n{} Name=gpu File=/dev/nvidia[0-1] Cores=0-3\n", node);
  CHECK(only(of_rule(findings_in(config(lines)), "gres-cores")).folded_nodes == "n[1-4]");
  CHECK(after_fixes(config(lines), unsafe) == config(replaced(lines, "0-3", "0-7")));
}

TEST_CASE("Only the nodes without a line are named") {
  const Findings found = findings_in(config("NodeName=n[1,3] Name=gpu File=/dev/nvidia[0-1]\n"));
  CHECK(above_note(found) == Strings{"gres-missing error"});
  CHECK(only(of_rule(found, "gres-missing")).folded_nodes == "n[2,4]");
}

TEST_CASE("A wrong count names its nodes, and its type where they have several") {
  const auto message_for = [](const FileTexts& files) {
    return only(of_rule(findings_in(files), "gres-count")).message;
  };
  CHECK(message_for(config("NodeName=n[1-3] Name=gpu File=/dev/nvidia[0-1]\n"
                           "NodeName=n4 Name=gpu File=/dev/nvidia0\n")) ==
        "for n4, slurm.conf has 2 GPUs, but gres.conf gives 1");
  CHECK(message_for(config("Name=gpu Type=a100 File=/dev/nvidia[0-1]\n"
                           "Name=gpu Type=t4 File=/dev/nvidia2\n",
                           "NodeName=n[1-2] Gres=gpu:a100:2,gpu:t4:2\n")) ==
        "for n[1-2], slurm.conf has 2 GPUs of type 't4', but gres.conf gives 1");
}

TEST_CASE("A bad line stops the controller only if it is for a cloud node") {
  const auto [node, level] =
      GENERATE(table<string, Level>({{"c1", Level::fatal}, {"n1", Level::error}}));
  const FileTexts files = config(
      "Name=gpu File=/dev/nvidia[0-1]\nNodeName=" + node + " Name=gpu Count=x\n",
      usual_nodes + "SuspendProgram=/bin/true\nResumeProgram=/bin/true\nNodeName=c1 State=CLOUD\n");
  const Found found = only(of_rule(findings_in(files), "gres-line"));
  CHECK(found.level == level);
  CHECK(found.folded_nodes == node);
}

TEST_CASE("Without gres.conf the nodes may have their own") {
  const auto level_with = [](const string& setting) {
    return only(of_rule(findings_in({{"slurm.conf", slurm_conf(setting + usual_nodes)}}),
                        "gres-missing"))
        .level;
  };
  CHECK(level_with("") == Level::note);
  CHECK(level_with("SlurmctldParameters=enable_configless\n") == Level::error);
}

TEST_CASE("AutoDetect's values go by release") {
  const FileTexts files = config("AutoDetect=nvidia\n");
  CHECK(above_note(findings_in(files, "24.05")) == Strings{"gres-autodetect error"});
  CHECK(above_note(findings_in(files, "24.11")).empty());
}

TEST_CASE("A lone gres.conf is checked") {
  CHECK(above_note(
            findings_in({{"gres.conf", "NodeName=n1 Name=gpu File=/dev/nvidia[0-1] Count=4\n"}})) ==
        Strings{"gres-line error"});
}

TEST_CASE("The old key is renamed safely") {
  CHECK(after_fixes(config(two_gpus("CPUs=0-7", "cpus=8-15"))) ==
        config(two_gpus("Cores=0-7", "Cores=8-15")));
}

}  // namespace
}  // namespace slurmtopo::testing::gres_rules
