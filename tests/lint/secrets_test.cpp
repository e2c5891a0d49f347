#include <fmt/format.h>
#include <set>
#include "lint/engine/rule.hpp"
#include "model/base/text.hpp"
#include "model/schema/key_table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"

namespace slurmtopo::testing::lint_secrets {
namespace {

using std::string;

struct Place {
  Section section;
  string file;
  string line_start;
};

TEST_CASE("No rule shows a secret, whichever key holds it") {
  const Place place = GENERATE(
      Place{Section::global, "slurm.conf", ""}, Place{Section::node, "slurm.conf", "NodeName=x "},
      Place{Section::partition, "slurm.conf", "PartitionName=q "},
      Place{Section::node_set, "slurm.conf", "NodeSet=s "},
      Place{Section::down_nodes, "slurm.conf", "DownNodes=n1 "},
      Place{Section::cgroup, "cgroup.conf", ""},
      Place{Section::gres_line, "gres.conf", "Name=gpu File=/dev/nvidia1 "},
      Place{Section::block_line, "topology.conf", "BlockName=c "},
      Place{Section::acct_gather, "acct_gather.conf", ""});
  const string shape = GENERATE("{}=a,password=hunter,swordfish", "{}=https://user:hunter@host/x",
                                "JobCompPass=x {}=hunter");
  std::set<std::string_view> names;
  for (const KeySpec& key : key_specs) {
    if (key.section == place.section) names.insert(key.name);
  }
  names.erase("NodeName");  // What it defines is a node, and is shown as one.
  REQUIRE(!names.empty());
  for (const std::string_view name : names) {
    FileTexts files{
        {"slurm.conf",
         "ClusterName=c\nSlurmctldHost=h\nGresTypes=gpu\nTopologyPlugin=topology/block\n"
         "NodeName=n1 Gres=gpu:1\nPartitionName=p Nodes=ALL\n"},
        {"gres.conf", "Name=gpu File=/dev/nvidia0\n"},
        {"topology.conf", "BlockName=b Nodes=n1\n"}};
    const string line = place.line_start + replaced(shape, "{}", name);
    files[place.file] += line + "\n";
    for (const Found& found : findings_in(files)) {
      string text = fmt::format("{} | {} | {} | {}", found.message, found.effect, found.help,
                                found.folded_nodes);
      for (const lint::Related& related : found.related) text += related.label;
      CAPTURE(line, found.rule->id);
      CHECK_THAT(to_lower(text), !ContainsSubstring("hunter") && !ContainsSubstring("swordfish"));
    }
  }
}

}  // namespace
}  // namespace slurmtopo::testing::lint_secrets
