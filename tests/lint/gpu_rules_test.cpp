#include <fmt/format.h>
#include "lint/engine/rule.hpp"
#include "model/base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"

namespace slurmtopo::testing::gpu_rules {
namespace {

using lint::Level;
using std::string;
constexpr auto unsafe = lint::Fix::Safety::unsafe;

const string all = "PartitionName=p Nodes=ALL Default=YES";
const string accounting =
    "AccountingStorageType=accounting_storage/slurmdbd\n"
    "AccountingStorageTRES=gres/gpu,gres/gpu:h100,gres/gpu:t4\n";
const string billing = " TRESBillingWeights=\"CPU=1,GRES/gpu:h100=100,GRES/gpu:t4=5\"";

FileTexts config(const string& lines, const string& gres_conf = "AutoDetect=nvml\n") {
  const string head =
      "ClusterName=c\nSlurmctldHost=head\nSelectType=select/cons_tres\nGresTypes=gpu\n";
  return {{"slurm.conf", head + lines + "\n"}, {"gres.conf", gres_conf}};
}

TEST_CASE("Which partition is for CPU jobs") {
  const auto [name, gpu_nodes, is_for_cpus] = GENERATE(table<string, string, bool>(
      {{"no-gpu", "ALL", true}, {"batch", "n2", true}, {"gpu-debug", "ALL", false}}));
  const FileTexts files =
      config(fmt::format("NodeName=n[1-2] CPUs=16 Gres=gpu:2\nPartitionName=gpu Nodes={}\n"
                         "PartitionName={} Nodes=ALL MaxCPUsPerNode=8",
                         gpu_nodes, name));
  CHECK(of_rule(findings_in(files), "gpu-cores-shared").empty() == !is_for_cpus);
}

TEST_CASE("The line advised for missing GPUs fixes the node") {
  const string lines = "NodeName=n1 Gres=gpu:t4:8\n" + all;
  const string help = only(of_rule(findings_in(config(lines, "")), "gres-missing")).help;
  CHECK(above_note(findings_in(config(lines, string(split(help, "'").at(1))))).empty());
}

TEST_CASE("Spellings of one GPU model") {
  const auto [first, second, count] = GENERATE(table<string, string, std::size_t>({
      {"nvidia_a100_40gb_pcie", "nvidia_a100-pcie-40gb", 1},
      {"A100", "a100", 1},
      {"nvidia_geforce_rtx_3090", "rtx3090", 1},
      {"nvidia_a100-pcie-80gb", "nvidia_a100-pcie-40gb", 0},
      {"a100-sxm4-40gb", "a100-pcie-40gb", 0},
      {"1g.10gb", "2g.10gb", 0},
      {"a10", "a100", 0},
  }));
  const string nodes =
      fmt::format("NodeName=a Gres=gpu:{}:1\nNodeName=b Gres=gpu:{}:1\n", first, second);
  CAPTURE(nodes);
  CHECK(of_rule(findings_in(config(nodes + all)), "gpu-spelling").size() == count);
}

TEST_CASE("Types that differ only in case are said to") {
  const FileTexts files = config("NodeName=a Gres=gpu:A100:1\nNodeName=b Gres=gpu:a100:1\n" + all);
  CHECK(only(of_rule(findings_in(files), "gpu-spelling")).message.ends_with("only in case"));
}

TEST_CASE("Features of like nodes") {
  const auto [first, second, expected] = GENERATE(table<string, string, Strings>({
      {"high_mem", "HighMem", Strings{"feature-spelling warning"}},
      {"rack1_1", "rack11", Strings{}},
      {"ib,IB", "ib,IB", Strings{}},
      {"rack1,FP64_GPU", "rack2", Strings{"gpu-feature-gap warning"}},
      {"a100_40gb", "a100_80gb", Strings{}},
  }));
  const string nodes = fmt::format(
      "NodeName=DEFAULT Gres=gpu:a100:1\nNodeName=a[1-2] Features={}\nNodeName=b Features={}\n",
      first, second);
  CHECK(above_note(findings_in(config(nodes + all))) == expected);
}

TEST_CASE("A feature gap across spellings names the nodes") {
  const auto [others, level] =
      GENERATE(table<string, Level>({{"b1", Level::warning}, {"b[1-3]", Level::note}}));
  const FileTexts files =
      config("NodeName=a Gres=gpu:a100_40gb_pcie:1 Features=FP64_GPU\nNodeName=" + others +
             " Gres=gpu:a100-pcie-40gb:1\n" + all);
  const Found found = only(of_rule(findings_in(files), "gpu-feature-gap"));
  CHECK(found.level == level);
  CHECK(found.effect.ends_with("never get " + others));
}

TEST_CASE("Weights are set by billing, and lines split only where they must") {
  const string before = accounting +
                        "NodeName=DEFAULT Weight=50\n"
                        "NodeName=h[1-4] NodeAddr=10.0.0.[1-4] Gres=gpu:h100:1 Weight=1 # new\n"
                        "NodeName=t[1-4] Gres=gpu:t4:1\n"
                        "PartitionName=p Nodes=h[1-2],t[1-4] Default=YES" +
                        billing + "\nPartitionName=own Nodes=h[3-4]";
  const string after = replaced(replaced(before, "t4:1\n", "t4:1 Weight=5\n"),
                                "h[1-4] NodeAddr=10.0.0.[1-4] Gres=gpu:h100:1 Weight=1",
                                "h[3-4] NodeAddr=10.0.0.[3-4] Gres=gpu:h100:1 Weight=1\n"
                                "NodeName=h[1-2] NodeAddr=10.0.0.[1-2] Gres=gpu:h100:1 Weight=100");
  CHECK(above_note(findings_in(config(before))) == Strings{"gpu-weights warning"});
  CHECK(after_fixes(config(before)) == config(before));
  CHECK(after_fixes(config(before), unsafe) == config(after));
}

TEST_CASE("New weights keep CPU nodes first") {
  const auto with_weights = [](int h100, int t4) {
    return config(accounting +
                  fmt::format("NodeName=c Weight=20\nNodeName=h Gres=gpu:h100:1 Weight={}\n"
                              "NodeName=t Gres=gpu:t4:1 Weight={}\n",
                              h100, t4) +
                  all + billing);
  };
  CHECK(after_fixes(with_weights(30, 30), unsafe) == with_weights(1000, 50));
}

}  // namespace
}  // namespace slurmtopo::testing::gpu_rules
