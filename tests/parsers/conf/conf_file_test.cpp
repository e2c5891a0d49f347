#include <vector>

#include "model/base/error.hpp"
#include "parsers/conf/lines.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo {
namespace {
namespace conf_file_test {

using Strings = std::vector<std::string>;
using testing::cluster_of;

std::unique_ptr<Cluster> conf_of(const std::string& text) {
  return cluster_of({{"slurm.conf", text}});
}

/// Each line as "key<value> key<value>".
Strings lines_of(const Cluster& cluster) {
  Strings lines;
  if (!cluster.slurm_conf) return lines;
  for (const Record& record : cluster.slurm_conf->records) {
    std::string& line = lines.emplace_back();
    for (const Field& field : record.fields) {
      line.append(line.empty() ? "" : " ").append(field.name).append("<").append(field.value) +=
          '>';
    }
  }
  return lines;
}

/// The text under each problem of this kind; every problem must be of it.
Strings problems_of(const Cluster& cluster, Problem::Kind kind) {
  Strings texts;
  for (const Problem& problem : cluster.problems) {
    CHECK(problem.kind == kind);
    texts.emplace_back(cluster.sources.text(problem.span));
  }
  return texts;
}

TEST_CASE("a .conf file is read in every spelling that Slurm takes") {
  const auto [text, expected] = GENERATE(table<std::string, Strings>({
      {"a=1\nb=2", {"a<1>", "b<2>"}},
      {"  a = 1\tb\t=2  \r\n\r\n", {"a<1> b<2>"}},
      {"a=\"x y\" b=\"\" c=x\"y\n", {"a<x y> b<> c<x\"y>"}},
      {"# note\na=1 # b=2\nc=3#d\n", {"a<1>", "c<3>"}},
      {"a=x\\#y b=x\\\\#y\n", {"a<x#y> b<x\\>"}},
      {"a=1 \\\n b=x\\ \r\ny\n", {"a<1> b<xy>"}},
      {"a=1 \\ # note\n b=2\n", {"a<1> b<2>"}},
      {"a=1 \\\n# note\nb=2\n", {"a<1>", "b<2>"}},
      {"a+=1 b= c=2\n", {"a<1> b<c=2>"}},
  }));
  INFO(text);
  const auto cluster = conf_of(text);
  CHECK(lines_of(*cluster) == expected);
  CHECK(cluster->problems.empty());
}

TEST_CASE("the lines of a .conf file tile it") {
  const std::string text = "a=1 \\\r\n b=\"2 # x\n\n  nonsense\nInclude x\n\\";
  Sources sources;
  std::string printed;
  for_each_conf_line(sources, sources.add("f", text),
                     [&](const ConfLine& line) { printed += sources.text(line.span); });
  CHECK(printed == text);
}

TEST_CASE("a field keeps its spans across quotes and continuations") {
  const auto cluster = conf_of("nodename=n1 \\\n  WEIGHT = \"7\" Feature=a,\\\nb\n");
  const Entry& entry = cluster->node_lines.at(0).entry;
  const Sources& sources = cluster->sources;
  CHECK(sources.text(entry.find("Weight")->name_span()) == "WEIGHT");
  CHECK(sources.place(entry.find("Weight")->span) == "slurm.conf:2:13");
  CHECK(sources.text(entry.find("Weight")->whole_span(sources)) == "WEIGHT = \"7\"");
  CHECK(sources.text(entry.find("Feature")->span) == "a,\\\nb");
}

TEST_CASE("every broken line of a .conf file is reported, and the others are read") {
  const auto cluster = conf_of("one\na=1\nb=x y\nc=\nd=\"x # y\"\n Include f\nInclude f g\ne=2\n");
  CHECK(problems_of(*cluster, Problem::Kind::syntax) == Strings{"one", "y", "c=", "Include", "g"});
  CHECK(lines_of(*cluster) == Strings{"a<1>", "b<x>", "d<\"x>", "e<2>"});
}

TEST_CASE("Includes are spliced in where they stand") {
  const auto cluster = cluster_of({
      {"slurm.conf", "ClusterName=Big\ninclude %c.conf\nInclude /etc/slurm/d/b.conf\nz=1\n"},
      {"big.conf", "a=1\n"},
      {"d/b.conf", "b=1\n"},
  });
  CHECK(lines_of(*cluster) == Strings{"ClusterName<Big>", "a<1>", "b<1>", "z<1>"});
  CHECK(cluster->knows_all_nodes);
}

TEST_CASE("a nested Include is relative to the including file on 22.05 only") {
  const testing::FileTexts files{{"slurm.conf", "Include d/a\n"},
                                 {"d/a", "Include b\n"},
                                 {"d/b", "near=1\n"},
                                 {"b", "top=1\n"}};
  CHECK(lines_of(*cluster_of(files, "22.05")) == Strings{"near<1>"});
  CHECK(lines_of(*cluster_of(files, "23.02")) == Strings{"top<1>"});
}

TEST_CASE("an Include that Slurm cannot load is a problem") {
  const std::string path = GENERATE("slurm.conf", "missing", "*.conf", "%c", "\"a\"");
  const auto cluster = cluster_of({{"slurm.conf", "Include " + path + "\n"}, {"a", ""}});
  CHECK(problems_of(*cluster, Problem::Kind::broken_include) == Strings{path});
  CHECK_FALSE(cluster->knows_all_nodes);
}

TEST_CASE("an Include from outside the directory may be there on the controller") {
  const auto cluster = conf_of("Include /srv/nodes.conf\n");
  CHECK(problems_of(*cluster, Problem::Kind::unreadable_include) == Strings{"/srv/nodes.conf"});
  CHECK_FALSE(cluster->knows_all_nodes);
}

TEST_CASE("Includes nested past the limit are refused") {
  testing::FileTexts files{{"slurm.conf", "Include 0\n"}};
  for (int level = 0; level < 100; ++level) {
    files[std::to_string(level)] = "Include " + std::to_string(level + 1) + "\n";
  }
  CHECK_THROWS_AS(cluster_of(files), Error);
}

TEST_CASE("a plugstack.conf whose lines end in carriage returns does not pass for one comment") {
  const auto cluster = cluster_of({{"plugstack.conf", "# note\rrequired a.so\r"}});
  CHECK(problems_of(*cluster, Problem::Kind::ignored_spank_line) == Strings{"\r"});
}

TEST_CASE("DEFAULT lines add up, and hold for the lines below them") {
  const auto cluster = conf_of(
      "NodeName=a\nNodeName=DEFAULT Weight=5 RealMemory=9\nNodeName=b\n"
      "NodeName=default Weight=7\nNodeName=c\nNodeName=d Weight=2\n");
  std::vector<std::uint64_t> numbers;
  for (const NodeId node : cluster->all_nodes()) {
    numbers.insert(numbers.end(),
                   {cluster->kind_of(node).weight, cluster->kind_of(node).real_memory});
  }
  CHECK(numbers == std::vector<std::uint64_t>{1, 1, 5, 9, 7, 9, 2, 9});
}

TEST_CASE("a NodeSet holds nodes, features, and the NodeSets below it") {
  const auto cluster = conf_of(
      "NodeName=a,b\nNodeName=c Features=x\nNodeSet=above Nodes=b\n"
      "NodeSet=s Nodes=a,above,below\nNodeSet=below Feature=x\nPartitionName=p Nodes=s\n");
  const NodeList& nodes = cluster->partitions.at(0).nodes;
  CHECK(cluster->names.of(nodes.defined) == std::vector<std::string_view>{"a", "c"});
  CHECK(cluster->names.of(nodes.undefined) == std::vector<std::string_view>{"above"});
}

TEST_CASE("a wide range in a partition holds the nodes that it names, whatever their order") {
  const std::string lines =
      "NodeName=n[1-120],x,n[122-300],n121\nNodeName=m[001-150],m[0151-0300]\n";
  const std::string list = GENERATE("n[5-299]", "n[001-300]", "n1[1-99]", "n[1-2][0-99]",
                                    "m[090-300]", "m[1-200]", "m0[100-250]", "n[200-400]");
  const auto cluster = conf_of(lines + "PartitionName=p Nodes=" + list + "\n");
  std::vector<NodeId> expected;
  expand_hostlist(list, cluster->release, [&](std::string_view name) {
    expected.push_back(cluster->names.find(name).value_or(NodeId{1} << 30U));
  });
  CHECK(cluster->partitions.at(0).nodes.written() == NodeSet(expected));
}

}  // namespace conf_file_test
}  // namespace
}  // namespace slurmtopo
