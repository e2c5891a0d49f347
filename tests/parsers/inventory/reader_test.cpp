#include "parsers/inventory/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "tests/support/catch.hpp"

namespace slurmtopo::testing::inventory_forms {
namespace {

using std::string;
using Groups = std::set<string>;

/// The hosts of each domain, as "n01 n02". The text must be read without a notice.
Groups domains_in(const string& text) {
  Inventory listed;
  Notices notices;
  inventory::Reader reader({}, listed, notices);
  REQUIRE(!reader.read(inventory::ByteWindow("hosts", text)));
  reader.finish();
  CHECK(notices.all().empty());
  std::map<std::string_view, std::set<std::string_view>> hosts;
  for (const Host& host : listed.hosts) hosts[host.domain].insert(host.name);
  CHECK(!hosts.contains(""));
  Groups groups;
  for (const auto& [domain, names] : hosts) groups.insert(fmt::to_string(fmt::join(names, " ")));
  return groups;
}

const Groups two_racks{"n01 n02", "n03 n04"};
constexpr std::string_view uuid_stem = "11111111-2222-3333-4444-55555555555";

/// What pdsh prints, where {0} is `uuid_stem` and {1} the number of the host's rack.
string pdsh(const std::vector<string>& lines, int times = 1) {
  string text;
  for (int host = 1; host <= 4; ++host) {
    for (int time = 0; time < times; ++time) {
      for (const string& line : lines) {
        text += fmt::format("n0{}: {}\n", host,
                            fmt::format(fmt::runtime(line), uuid_stem, (host + 1) / 2));
      }
    }
  }
  return text;
}

/// What `clush -b` and dshbak print.
string framed(std::size_t dashes, std::string_view count, char line_end) {
  const auto frame = [&](std::string_view hosts, int rack) {
    return fmt::format("{0}{1}{2}{3}{1}{0}{1}{4}{5}, 7{1}{4}{5}, 7{1}", string(dashes, '-'),
                       line_end, hosts, count, uuid_stem, rack);
  };
  return frame("n[01-02]", 1) + frame("n[03-04]", 2);
}

TEST_CASE("Each way to collect nvidia-smi's output gives the same domains") {
  const string text =
      GENERATE(pdsh({"{0}{1}, 32766"}, 4), pdsh({"{0}1, {1}"}),
               pdsh({"fabric.cliqueId, fabric.clusterUuid, index", "7, {0}{1}, 0"}),
               pdsh({"  Fabric", "    CliqueId   : 7", "    ClusterUUID : {0}{1}"}, 2),
               pdsh({"ClusterUUID : {0}{1}", "CliqueId : 7"}, 2),
               pdsh({"\t<cliqueId>7</cliqueId>", "\t<clusterUuid>{0}{1}</clusterUuid>"}),
               framed(15, " (2)", '\n'), framed(16, "", '\n'), framed(16, "", '\r'),
               fmt::format("n[01-02]: {0}1, 7\nn03,n04: {0}2, 7\n", uuid_stem));
  CAPTURE(text);
  CHECK(domains_in(text) == two_racks);
}

TEST_CASE("Each way to save a table gives the same domains") {
  const string text =
      GENERATE("node,domain\nn01,r1\nn02,r1\nn03,r2\nn04,r2",
               "Racks, hall 1;;\n;;\nNote;RACK;Host name\n;r1;n01\n;;\n\"a;\"\"\nb\";R1; "
               "n02\u00a0\n;r2;n[03-04]\n",
               "sep=;\rnode;domain\rn[01-02];r1\rn[03-04];r2\r",
               "node\tdomain\n\"n[01,02]\"\tr1\n# a comment\nnode\tdomain\nn[03-04]\tr2\t\n",
               "node   domain\nn[01-02]  r1\nn[03-04]  r2\n");
  CAPTURE(text);
  CHECK(domains_in(text) == two_racks);
}

}  // namespace
}  // namespace slurmtopo::testing::inventory_forms
