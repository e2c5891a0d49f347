#include "model/base/source.hpp"
#include "tests/support/catch.hpp"

namespace slurmtopo::testing::source_places {
namespace {

TEST_CASE("Columns count characters, and a line ends before its break") {
  Sources sources;
  const FileId file = sources.add("f", "a\r\n\u00E9=x\r\n");
  CHECK(sources.place({file, 6, 7}) == "f:2:3");
  CHECK(std::string(sources.text(sources.line_at(file, 6))) == "\u00E9=x");
  CHECK(std::string(sources.line_break(file)) == "\r\n");
}

TEST_CASE("Edits apply in any order, and must not overlap") {
  CHECK(apply_edits("abcd", {{{0, 3, 4}, ""}, {{0, 0, 1}, "xy"}}) == "xybc");
  CHECK_THROWS(apply_edits("abcd", {{{0, 0, 2}, ""}, {{0, 1, 3}, ""}}));
}

}  // namespace
}  // namespace slurmtopo::testing::source_places
