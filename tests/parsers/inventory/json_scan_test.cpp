#include "parsers/inventory/json_scan.hpp"
#include "tests/support/catch.hpp"

namespace slurmtopo::testing::json_records {
namespace {

using namespace inventory;

/// The number of texts at `ports[]` of a list with one record.
std::size_t values_read(std::size_t count) {
  std::string text = R"([{"ports": [1)";
  for (std::size_t more = 1; more < count; ++more) text += ",1";
  ByteWindow window("list", text + "]}]");
  JsonQuery query;
  query.document.add("[]");
  query.fields.add("ports[]");
  std::size_t read = 0;
  scan_json(window, 0, query,
            [&read](const JsonRecord& record) { read += record.values().size(); });
  return read;
}

TEST_CASE("No value of a JSON record is dropped in silence") {
  CHECK(values_read(5000) == 5000);
  CHECK_THROWS_WITH(values_read(1'048'577), ContainsSubstring("more than 1,048,576 values"));
}

}  // namespace
}  // namespace slurmtopo::testing::json_records
