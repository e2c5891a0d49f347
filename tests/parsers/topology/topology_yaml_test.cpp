#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo {
namespace {

std::unique_ptr<Cluster> yaml_cluster(const std::string& text, std::string_view version = "26.05") {
  return testing::cluster_of({{"topology.yaml", text}}, version);
}

const std::vector<Topology>& yaml_topologies(const Cluster& cluster) {
  return cluster.loaded_topology_file()->topologies;
}

TEST_CASE("a YAML item's span runs from its dash to its last value, in bytes") {
  const std::string newline = GENERATE(as<std::string>{}, "\n", "\r\n");
  const std::string start = GENERATE(as<std::string>{}, "", "\xEF\xBB\xBF", "--- # größe ✓\n");
  const std::string first = "- block: b1 # é" + newline + "      nodes: 'n[1-4]'";
  const std::string second = "- # 🗄" + newline + "      {block: b2, nodes: n5}";
  const std::string racks = "- topology: räcks" + newline + "  block:" + newline +
                            "    blocks:" + newline + "    " + first + " # - rack" + newline +
                            "    " + second;
  const std::string plain = "- topology: plain" + newline + "  flat: true";
  const auto cluster =
      yaml_cluster(start + racks + newline + "# - next" + newline + plain + " # ü");

  CHECK(cluster->problems.empty());
  const auto& topologies = yaml_topologies(*cluster);
  REQUIRE(topologies.size() == 2);
  CHECK(cluster->sources.text(topologies[0].span) == racks);
  CHECK(cluster->sources.text(topologies[1].span) == plain);
  const auto& blocks = topologies[0].units;
  REQUIRE(blocks.size() == 2);
  CHECK(cluster->sources.text(blocks[0].span) == first);
  CHECK(cluster->sources.text(blocks[1].span) == second);
  CHECK(cluster->sources.text(blocks[0].nodes.text.span) == "n[1-4]");
}

TEST_CASE("YAML may be in flow style, with quoted numbers and a mapping for a list of one") {
  const auto cluster = yaml_cluster(
      R"({"topology": "t", "block": {"block_sizes": ["4", 0x10], "blocks": {"block": 7}}})");
  CHECK(cluster->problems.empty());
  const Topology& topology = yaml_topologies(*cluster).at(0);
  CHECK(topology.units.at(0).name.value == "7");
  CHECK(topology.sizes.at(0).value == 4);
  CHECK(topology.sizes.at(1).value == 16);
}

TEST_CASE("YAML's null is no hostlist only where Slurm guesses types") {
  const std::string text = "- {topology: t, block: {blocks: [{block: b, nodes: null}]}}";
  const auto has_nodes = [&](std::string_view version) {
    const auto cluster = yaml_cluster(text, version);
    return yaml_topologies(*cluster).at(0).units.at(0).nodes.is_given();
  };
  CHECK_FALSE(has_nodes("25.11"));
  CHECK(has_nodes("26.05"));
}

TEST_CASE("YAML takes an anchor, but no alias and no deep nesting") {
  const auto refusal = [](const std::string& text) {
    const auto cluster = yaml_cluster(text);
    return cluster->problems.empty() ? "" : cluster->problems.front().message;
  };
  CHECK(refusal("- topology: &name t\n  flat: true\n").empty());
  CHECK(refusal("- topology: &name t\n  flat: *name\n") == "Slurm does not support YAML aliases");
  CHECK(refusal(std::string(100'000, '[')) == "the file nests more than 32 levels deep");
}

TEST_CASE("YAML that a pasted character breaks is refused for that") {
  const auto [text, place, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"- topology:\u00A0t\n  flat: true\n", ":1:12", "a no-break space"},
      {"- topology: t\n\u00A0\u00A0flat: true\n", ":2:1", "a no-break space"},
      {"\uFEFF- topology: t # a\u00A0b\n  flat: true: x\n", ":2:13", "mapping values"},
  }));
  const auto cluster = yaml_cluster(text);
  REQUIRE(cluster->problems.size() == 1);
  CHECK(cluster->sources.place(cluster->problems.front().span) == "topology.yaml" + place);
  CHECK_THAT(cluster->problems.front().message, ContainsSubstring(cause));
}

TEST_CASE("YAML in another encoding is refused for that") {
  using namespace std::string_literals;
  const std::string text =
      GENERATE("\xFF\xFE-\0 \0"s, "\xFE\xFF\0-\0 "s, "-\0 \0"s, "# gr\xF6\xDF\n"s);
  const auto cluster = yaml_cluster(text);
  REQUIRE(cluster->problems.size() == 1);
  CHECK(cluster->problems.front().help == "save the file as plain text in UTF-8");
}

}  // namespace
}  // namespace slurmtopo
