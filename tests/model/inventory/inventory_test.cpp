#include "model/inventory/inventory.hpp"
#include "model/base/error.hpp"
#include "model/inventory/fabric.hpp"
#include "model/inventory/name_part.hpp"
#include "tests/support/catch.hpp"

namespace slurmtopo::testing::inventory_model {
namespace {

TEST_CASE("A part of a name is counted in words or characters") {
  const auto part = [](std::string_view text) {
    const auto parsed = NamePart::parse(text);
    return std::string(parsed ? parsed->of("gb-r07n12.x") : "invalid");
  };
  CHECK(part("name:2") == "r07");
  CHECK(part("name:1-3") == "gb-r07n12");
  CHECK(part("chars:5-6") == "07");
  CHECK(part("name:5").empty());
  for (const char* bad : {"name:0", "name:3-2", "chars:", "rack"}) CHECK(part(bad) == "invalid");
}

TEST_CASE("An instance has one name") {
  Inventory inventory;
  const auto name = [&](std::string_view text) {
    inventory.add_name(inventory.keep("i-1"), inventory.keep(text), {"f", 1});
  };
  name("n1");
  CHECK_NOTHROW(name("n1"));
  CHECK_THROWS_AS(name("n2"), Error);
}

TEST_CASE("Leaves that serve the same machines on different rails become one") {
  Fabric fabric{.switches = {{"0", "a0"}, {"1", "a1"}, {"2", "b0"}, {"3", "b1"}, {"4", "spine"}},
                .links = {{0, 4}, {1, 4}, {2, 4}, {3, 4}}};
  fabric.machines = {{"n1", {{0, 1}}}, {"n2", {{1, 0}}}, {"n3", {{2, 3}}}};
  Inventory inventory;
  add_fabric_hosts(fabric, inventory);
  std::map<std::string_view, std::vector<std::string_view>> path;
  for (const Host& host : inventory.hosts) path[host.name] = host.switches;
  REQUIRE(path.at("n1").size() == 2);
  CHECK((path.at("n1") == path.at("n2")));
  CHECK((path.at("n1").front() == path.at("n3").front()));
  CHECK((path.at("n1").back() != path.at("n3").back()));
}

}  // namespace
}  // namespace slurmtopo::testing::inventory_model
