#include <fmt/format.h>

#include "lint/engine/engine.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"
#include "tests/support/topologies.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::testing {
namespace {

const RackLists first_three{"n[01-04]", "n[05-08]", "n[09-12]"};
const RackLists last_short{"n[01-04]", "n[05-08]", "n[09-12]", "n[13-15]"};
const RackLists unpadded{"n[1-4]", "n[5-8]", "n9,n[10-12]", "n[13-16]"};
const RackLists interleaved{"n[01-02,05-06]", "n[03-04,07-08]", "n[09-12]", "n[13-16]"};
const std::string fifteen = "NodeName=n[01-15]\n";
const std::string split_partitions =
    "PartitionName=p Nodes=n[01-12] Default=YES\nPartitionName=slow Nodes=n[13-16]\n";
const std::string slow_nodes_alone = tree(first_three) +
                                     "SwitchName=a13 Nodes=n13\n"
                                     "SwitchName=a14 Nodes=n14\n"
                                     "SwitchName=a15 Nodes=n15\n"
                                     "SwitchName=a16 Nodes=n16\n";
const std::string dynamic = "MaxNodeCount=64\n";
const std::string yaml_blocks = R"(- topology: racks
  cluster_default: true
  block:
    block_sizes: [4, 8]
    blocks:
      - block: b1
        nodes: n[01-04]
      - block: b2
        nodes: n[05-08]
      - block: b3
        nodes: n[09-12]
      - block: b4
        nodes: n[13-16]
)";
const std::string yaml_flat = "- topology: plain\n  flat: true\n";
const std::string yaml_rings = R"(- topology: loops
  ring:
    rings:
      - {ring: r1, nodes: "n[01-04]"}
      - {ring: r2, nodes: "n[05-08]"}
      - {ring: r3, nodes: "n[09-12]"}
      - {ring: r4, nodes: "n[13-16]"}
)";
const std::string yaml_tree = R"(- topology: fabric
  tree:
    switches:
      - switch: top
        children: s[1-4]
      - switch: s1
        nodes: n[01-04]
      - switch: s2
        nodes: n[05-08]
      - switch: s3
        nodes: n[09-12]
      - switch: s4
        nodes: n[13-16]
)";

std::string yaml_torus() { return sys::read_input("tests/data/toruses.yaml"); }

std::string n16_at(const std::string& place) {
  return fifteen + "NodeName=n16 Topology=" + place + "\n";
}

/// A line for each finding above a note: its level, rule, place and nodes.
std::string findings_of(std::string_view version, const Sample& sample) {
  const auto cluster = sample.read(version);
  std::string text;
  for (const lint::Finding& finding : lint::run_rules(*cluster)) {
    if (finding.level == lint::Level::note || is_about_brevity(*finding.rule)) continue;
    const Span span = finding.span;
    text += fmt::format("{}{} {} {}:{}", text.empty() ? "" : "\n", to_string(finding.level),
                        finding.rule->id, cluster->sources[span.file].path.filename().native(),
                        cluster->sources.position(span.file, span.begin).line);
    if (!finding.nodes.empty()) text += " " + fold(finding.nodes, *cluster);
  }
  return text;
}

void check_sound(std::string_view name, std::string_view version, const Sample& sample) {
  INFO(name);
  CHECK_THAT(findings_of(version, sample), Catch::Matchers::Equals(""));
}

void check_mistake(std::string_view version, const Sample& sample, const std::string& finding) {
  INFO(version);
  CHECK(findings_of(version, sample) == finding);
}

TEST_CASE("a sound topology triggers nothing above a note") {
  check_sound("blocks", "26.05", {.plugin = "block", .conf = blocks()});
  check_sound("spare nodes", "24.11",
              {.plugin = "block", .conf = blocks({"n[01-05]", "n[06-16]"}, "5")});
  check_sound("placeholder block", "25.05",
              {.plugin = "block", .conf = blocks() + "BlockName=b5\n"});
  check_sound("CPU partition beside blocks", "25.05",
              {.plugin = "block", .conf = blocks(first_three), .partitions = split_partitions});
  check_sound(
      "debug partition", "25.05",
      {.plugin = "block",
       .conf = blocks(),
       .partitions = "PartitionName=p Nodes=ALL Default=YES\nPartitionName=d Nodes=n[01-02]\n"});
  check_sound("dynamic nodes", "25.05",
              {.plugin = "block",
               .conf = blocks({"n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]", "d[1-4]"}),
               .settings = dynamic});
  check_sound("host aliases", "24.11",
              {.plugin = "block",
               .conf = with_all_replaced(blocks(), "=n", "=h"),
               .nodes = "NodeName=n[01-16] NodeHostname=h[01-16]\n"});
  check_sound("features", "24.11",
              {.plugin = "block",
               .conf = blocks({"feature{a}", "feature{b}"}, "8"),
               .nodes = "NodeName=n[01-08] Features=a\nNodeName=n[09-16] Features=b\n"});
  check_sound("ranked by block", "25.11",
              {.plugin = "block",
               .conf = blocks(interleaved),
               .settings = "TopologyParam=BlockAsNodeRank\n"});
  check_sound("ranked by the release", "26.05", {.plugin = "block", .conf = blocks(interleaved)});
  check_sound("a switch for each slow node", "22.05", {.plugin = "tree", .conf = slow_nodes_alone});
  check_sound("single-node jobs outside the tree", "26.05",
              {.plugin = "tree",
               .conf = tree(first_three),
               .partitions = "PartitionName=p Nodes=n[01-12] Default=YES\nPartitionName=slow "
                             "Nodes=n[13-16] MaxNodes=1\n"});
  check_sound("two spines", "26.05",
              {.plugin = "tree", .conf = tree() + "SwitchName=two Switches=s[1-4]\n"});
  check_sound("optional tree", "26.05",
              {.plugin = "tree", .conf = leaves(), .settings = "TopologyParam=topooptional\n"});
  check_sound("jobs within a fabric", "26.05",
              {.plugin = "tree",
               .conf = leaves(),
               .partitions = "PartitionName=p Nodes=ALL Default=YES MaxNodes=4\n"});
  check_sound("node makes its leaf", "25.05",
              {.plugin = "tree", .conf = tree(last_short), .nodes = n16_at("default:top:new")});
  check_sound("node joins its block", "26.05",
              {.plugin = "block", .conf = blocks(last_short), .nodes = n16_at("default:b4")});
  check_sound("every type", "26.05",
              {.yaml = yaml_blocks + yaml_tree + yaml_flat + yaml_rings + yaml_torus()});
  check_sound(
      "YAML as editors save it", "25.05",
      {.yaml = "\uFEFF---\r\n# größe\r\n" + with_all_replaced(yaml_blocks, "\n", "\r\n") + "..."});
  check_sound("comments and no plugin", "26.05", {.conf = "# none yet\n"});
}

TEST_CASE("one mistake in the choice of file and plugin gives one finding") {
  check_mistake("22.05", {.plugin = "tree"}, "fatal missing-topology-file slurm.conf:5");
  check_mistake("22.05", {.plugin = "hypercube"}, "fatal missing-topology-file slurm.conf:5");
  check_mistake("26.05", {.plugin = "torus3d", .conf = ""},
                "fatal missing-topology-file slurm.conf:5");
  check_mistake("24.11", {.plugin = "block", .yaml = yaml_blocks},
                "fatal missing-topology-file slurm.conf:5");
  check_mistake("26.05", {.plugin = "tree", .conf = blocks()},
                "fatal topology-plugin-mismatch topology.conf:1");
  check_mistake("26.05", {.plugin = "block", .conf = blocks() + tree()},
                "fatal topology-plugin-mismatch topology.conf:6");
  check_mistake("22.05", {.conf = blocks(four_racks, ""), .has_slurm_conf = false},
                "fatal topology-plugin-mismatch topology.conf:1");
  check_mistake("26.05", {.conf = blocks()}, "error unread-topology-file topology.conf:1");
  check_mistake("26.05", {.plugin = "flat", .conf = tree()},
                "warning unread-topology-file topology.conf:1");
  check_mistake("24.11", {.yaml = yaml_blocks}, "error unread-topology-file topology.yaml:1");
  check_mistake("25.05", {.plugin = "tree", .conf = tree(), .yaml = yaml_flat},
                "warning hidden-topology topology.conf:1");
  check_mistake("25.05", {.plugin = "tree", .yaml = yaml_blocks},
                "warning hidden-topology slurm.conf:5");
  check_mistake("25.05.1",
                {.yaml = yaml_flat, .settings = "SlurmctldParameters=enable_configless\n"},
                "error unshipped-topology-yaml slurm.conf:6");
  check_mistake("25.11", {.plugin = "tree", .conf = ""}, "fatal empty-topology topology.conf:1");
  check_mistake("25.05", {.plugin = "block", .conf = "BlockSizes=4\n"},
                "error empty-topology topology.conf:1");
  check_mistake("25.05", {.plugin = "block", .conf = "", .nodes = n16_at("default:b1")},
                "fatal empty-topology topology.conf:1");
  check_mistake("23.11", {.plugin = "tree", .conf = ""}, "warning empty-topology topology.conf:1");
  check_mistake("26.05", {.plugin = "block", .conf = "BlockName=b1\n", .settings = dynamic},
                "fatal empty-topology topology.conf:1");
  check_mistake(
      "26.05", {.plugin = "tree", .conf = tree(), .settings = "TopologyParam=RoutePart,Dragonfy\n"},
      "warning topology-param slurm.conf:6");
  check_mistake("26.05",
                {.plugin = "block", .conf = blocks(), .settings = "TopologyParam=RouteTree\n"},
                "warning topology-param slurm.conf:6");
  check_mistake(
      "25.05", {.plugin = "block", .conf = blocks(), .settings = "TopologyParam=BlockAsNodeRank\n"},
      "warning topology-param slurm.conf:6");
  check_mistake(
      "25.11",
      {.plugin = "tree", .conf = slow_nodes_alone, .settings = "TopologyParam=RouteTree\n"},
      "warning disconnected-route-tree slurm.conf:6 n[13-16]");
  check_mistake("25.11.1", {.plugin = "block", .conf = blocks()},
                "warning known-topology-fault topology.conf:1");
}

TEST_CASE("one mistake in blocks gives one finding") {
  check_mistake("26.05", {.plugin = "block", .conf = blocks() + "BlockName=b1 Nodes=n[01-04]\n"},
                "fatal duplicate-block topology.conf:6");
  check_mistake(
      "24.11",
      {.plugin = "block", .conf = with_all_replaced(blocks(four_racks, "4,8"), "b2", "b[x]")},
      "fatal invalid-block-name topology.conf:2");
  check_mistake("24.05", {.plugin = "block", .conf = blocks(four_racks, "8,4")},
                "fatal invalid-block-sizes topology.conf:5");
  check_mistake("24.05.4", {.conf = blocks(four_racks, "0"), .has_slurm_conf = false},
                "fatal invalid-block-sizes topology.conf:5");
  check_mistake("24.05.3", {.conf = blocks(four_racks, "0"), .has_slurm_conf = false},
                "error invalid-block-sizes topology.conf:5");
  check_mistake("26.05", {.plugin = "block", .conf = blocks(four_racks, "4;8")},
                "warning invalid-block-sizes topology.conf:5");
  check_mistake("26.05.3", {.yaml = with_all_replaced(yaml_blocks, "4, 8]", "4, 12]")},
                "fatal invalid-block-sizes topology.yaml:4");
  check_mistake("26.05.2", {.yaml = with_all_replaced(yaml_blocks, "4, 8]", "4, 12]")},
                "error invalid-block-sizes topology.yaml:4");
  check_mistake("23.11",
                {.conf = blocks(four_racks, "") + "BlockLevels=0,16\n", .has_slurm_conf = false},
                "fatal invalid-block-levels topology.conf:5");
  check_mistake("24.11", {.plugin = "block", .conf = blocks(last_short), .nodes = fifteen},
                "fatal short-block topology.conf:4 n[13-15]");
  check_mistake("25.05", {.conf = blocks(last_short), .has_slurm_conf = false},
                "warning short-block topology.conf:4 n[13-15]");
  check_mistake("24.11", {.plugin = "block", .conf = blocks(four_racks, "18")},
                "fatal short-block topology.conf:5 n[01-16]");
  check_mistake("23.11",
                {.conf = blocks({"n[01-04]", "n[05-08]", "n[09-12]", "n[13-17]"}, ""),
                 .has_slurm_conf = false},
                "fatal short-block topology.conf:4 n[13-17]");
  check_mistake("25.05",
                {.conf = blocks({"n[13-15]", "n[09-12]", "n[05-08]", "n[01-04]"}, ""),
                 .has_slurm_conf = false},
                "warning inferred-block-size topology.conf:1");
  check_mistake("24.11", {.plugin = "block", .conf = blocks(unpadded)},
                "fatal unknown-topology-node topology.conf:1 n[1-9]");
  check_mistake("25.05", {.plugin = "block", .conf = blocks(unpadded)},
                "error unknown-topology-node topology.conf:1 n[1-9]");
  check_mistake("26.05", {.plugin = "tree", .conf = tree({"n[01-16]", "x1"})},
                "warning unknown-topology-node topology.conf:2 x1");
  check_mistake("24.11",
                {.plugin = "block",
                 .conf = blocks({"n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]", "d[1-4]"}),
                 .settings = dynamic},
                "fatal unknown-topology-node topology.conf:5 d[1-4]");
  check_mistake("24.11", {.plugin = "block", .conf = blocks(first_three)},
                "error uncovered-node slurm.conf:7 n[13-16]");
  check_mistake("25.11", {.yaml = yaml_blocks + yaml_flat, .nodes = n16_at("plain")},
                "error uncovered-node slurm.conf:8 n16");
  check_mistake(
      "26.05",
      {.plugin = "block", .conf = blocks({"n[01-05]", "n[05-08]", "n[09-12]", "n[13-16]"})},
      "error doubly-placed-node topology.conf:2 n05");
  check_mistake("26.05",
                {.plugin = "block",
                 .conf = blocks(),
                 .partitions = "PartitionName=p Nodes=n[01-06] Default=YES"},
                "warning orphan-node slurm.conf:6 n[07-16]\n"
                "warning partition-cuts-block slurm.conf:7 n[05-06]");
  check_mistake("25.11", {.plugin = "block", .conf = blocks(interleaved)},
                "warning scattered-ranks topology.conf:1");
  check_mistake("25.05",
                {.plugin = "block",
                 .conf = blocks({"n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]", "block{b1}"})},
                "fatal function-in-topology topology.conf:5");
  check_mistake("24.11",
                {.plugin = "block",
                 .conf = blocks({"n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]", "block{b1}"})},
                "error doubly-placed-node topology.conf:5 n[01-04]");
  check_mistake("24.11",
                {.plugin = "block",
                 .conf = blocks({"block{b2}", "n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]"})},
                "fatal unknown-topology-node topology.conf:1 block{b2}");
  check_mistake(
      "24.11",
      {.plugin = "block",
       .conf = blocks({"blockwith{n01}", "n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]"})},
      "fatal function-in-topology topology.conf:1");
  check_mistake(
      "24.11",
      {.plugin = "block",
       .conf = blocks({"n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]", "blockwith{n01}"})},
      "error doubly-placed-node topology.conf:5 n[01-04]");
}

TEST_CASE("one mistake in trees and rings gives one finding") {
  check_mistake("22.05", {.plugin = "tree", .conf = with_all_replaced(tree(), "=s2", "=s1")},
                "fatal duplicate-switch topology.conf:2");
  check_mistake("22.05", {.plugin = "tree", .conf = with_all_replaced(tree(), "=s2", "=S2")},
                "fatal unknown-switch topology.conf:5");
  check_mistake("22.05", {.plugin = "tree", .conf = with_all_replaced(tree(), "1-4]", "1-4],top")},
                "fatal switch-cycle topology.conf:5");
  check_mistake("24.11", {.plugin = "tree", .conf = tree() + "SwitchName=s5\n"},
                "fatal invalid-switch topology.conf:6");
  check_mistake(
      "24.11",
      {.plugin = "tree",
       .conf = with_all_replaced(
           tree(), "top", "ttttttttttttttttttttttttttttttttttttttttttttttttttttttttttttttttt")},
      "fatal invalid-switch topology.conf:5");
  check_mistake("26.05",
                {.plugin = "tree", .conf = tree({"n[01-05]", "n[05-08]", "n[09-12]", "n[13-16]"})},
                "warning doubly-placed-node topology.conf:2 n05");
  check_mistake("26.05",
                {.plugin = "tree", .conf = tree(first_three), .partitions = split_partitions},
                "error uncovered-node slurm.conf:8 n[13-16]");
  check_mistake("22.05", {.plugin = "tree", .conf = leaves()},
                "warning partition-spans-fabrics slurm.conf:7");
  check_mistake("26.05", {.plugin = "ring", .conf = with_all_replaced(rings(), "r2", "r1")},
                "fatal duplicate-ring topology.conf:2");
  check_mistake("26.05", {.conf = rings({"n[01-17]"}), .has_slurm_conf = false},
                "fatal oversized-ring topology.conf:1");
}

TEST_CASE("one mistake in a Topology= of a partition or node gives one finding") {
  check_mistake(
      "25.05",
      {.yaml = yaml_blocks, .partitions = "PartitionName=p Nodes=ALL Default=YES Topology=rack\n"},
      "fatal unknown-partition-topology slurm.conf:7");
  check_mistake("25.05", {.plugin = "block", .conf = blocks(), .nodes = n16_at("default:b4")},
                "error node-repeats-block slurm.conf:7 n16");
  check_mistake("25.11", {.plugin = "tree", .conf = tree(), .nodes = n16_at("default:top")},
                "fatal invalid-node-topology slurm.conf:7 n16");
  check_mistake("26.05", {.yaml = yaml_torus(), .nodes = n16_at("cubes:t1:0:0:0")},
                "fatal invalid-node-topology slurm.conf:7 n16");
  check_mistake("26.05", {.yaml = yaml_rings, .nodes = n16_at("loops:r9:1")},
                "fatal invalid-node-topology slurm.conf:7 n16");
}

TEST_CASE("one mistake in topology.yaml gives one finding") {
  check_mistake("25.11.5", {.yaml = fmt::format("{:8192}", yaml_flat)},
                "fatal page-sized-yaml topology.yaml:1");
  check_mistake("25.05", {.yaml = "# nothing\n"}, "fatal invalid-yaml topology.yaml:1");
  check_mistake("25.05", {.yaml = with_all_replaced(yaml_blocks, "  block:\n", "  blok:\n")},
                "fatal invalid-yaml topology.yaml:3");
  check_mistake("25.05", {.yaml = with_all_replaced(yaml_blocks, "n[05-08]", "[n05]")},
                "fatal invalid-yaml topology.yaml:9");
  check_mistake("25.05", {.yaml = yaml_blocks + "  flat: true\n"},
                "fatal invalid-yaml topology.yaml:14");
  check_mistake("25.05", {.yaml = yaml_blocks + "    blocks:\n      - block: b5\n"},
                "fatal invalid-yaml topology.yaml:14");
  check_mistake("25.11", {.yaml = yaml_rings}, "fatal invalid-yaml topology.yaml:2");
  check_mistake("26.05", {.yaml = with_all_replaced(yaml_torus(), "01-08", "01-07")},
                "fatal invalid-yaml topology.yaml:6");
  check_mistake(
      "26.05",
      {.yaml = with_all_replaced(yaml_torus(), "13-16", "05-08"), .nodes = "NodeName=n[01-12]\n"},
      "fatal doubly-placed-node topology.yaml:16 n[05-08]");
  check_mistake("26.05", {.yaml = with_all_replaced(yaml_blocks, "nodes: n[01", "node: n[01")},
                "error ignored-yaml topology.yaml:7");
  check_mistake("26.05", {.yaml = yaml_blocks + "        nodes: n[13-16]\n"},
                "error ignored-yaml topology.yaml:14");
  check_mistake("26.05", {.yaml = yaml_blocks + "---\n" + yaml_flat},
                "error ignored-yaml topology.yaml:15");
  check_mistake("25.11", {.yaml = with_all_replaced(yaml_blocks, "b1", "\"01\"")},
                "warning ignored-yaml topology.yaml:6");
  check_mistake("26.05", {.yaml = yaml_flat + "  owner: me\n"},
                "warning ignored-yaml topology.yaml:3");
  check_mistake("26.05", {.yaml = yaml_blocks + yaml_flat + yaml_flat},
                "error duplicate-topology topology.yaml:16");
  check_mistake("26.05", {.yaml = yaml_tree + yaml_flat},
                "warning default-topology topology.yaml:1");
  check_mistake("26.05", {.yaml = yaml_blocks + yaml_flat + "  cluster_default: yes\n"},
                "warning default-topology topology.yaml:16");
}

}  // namespace
}  // namespace slurmtopo::testing
