#include "tools/output/line_diff.hpp"
#include <random>
#include "model/base/text.hpp"
#include "tests/support/catch.hpp"

namespace slurmtopo::testing::line_diffs {
namespace {

using namespace slurmtopo::plan;
using Lines = std::vector<std::string_view>;

TEST_CASE("Repeated lines between changes are kept") {
  const auto changes = diff_lines(split("a,x,x,b,x"), split("c,x,x,d,x"));
  REQUIRE(changes.size() == 2);
  CHECK(changes[0].before.end == 1);
  CHECK(changes[1].before.begin == 3);
  CHECK(changes[1].after.end == 4);
}

TEST_CASE("The changes turn one side into the other, and do not touch") {
  std::mt19937 random(GENERATE(range(0U, 200U)));
  const auto lines = [&random] {
    constexpr std::string_view letters = "aaaabbbccdefghijklmn";
    Lines made(random() % 30);
    for (auto& line : made) line = letters.substr(random() % letters.size(), 1);
    return made;
  };
  const Lines before = lines();
  const Lines after = lines();
  Lines result;
  std::size_t done = 0;
  bool is_first = true;
  for (const auto& [old, now] : diff_lines(before, after)) {
    REQUIRE((is_first || old.begin > done));
    for (; done < old.begin; ++done) result.push_back(before[done]);
    for (std::size_t at = now.begin; at < now.end; ++at) result.push_back(after[at]);
    done = old.end;
    is_first = false;
  }
  for (; done < before.size(); ++done) result.push_back(before[done]);
  CHECK((result == after));
}

}  // namespace
}  // namespace slurmtopo::testing::line_diffs
