#include "parsers/hostlist/fold.hpp"

#include <fmt/format.h>

#include <random>
#include <set>

#include "parsers/hostlist/hostlist.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo {
namespace {

std::vector<std::string> awkward_names(std::mt19937& dice) {
  const std::array<std::string_view, 7> prefixes{"n", "n0", "", "r1n", "r01n", "10.0.0.", "a-"};
  const std::array<std::string_view, 4> suffixes{"", "", "-ib", ".example.org"};
  const std::array<std::uint64_t, 5> starts{0, 95, 995, 4294967290, 999999999999999995};
  std::vector<std::string> names(1 + dice() % 60);
  for (std::string& name : names) {
    const std::string_view prefix = prefixes.at(dice() % prefixes.size());
    const std::uint64_t start = starts.at(dice() % starts.size());
    const std::uint64_t number = start + dice() % 12;
    const auto width = 1 + dice() % 4;
    name = fmt::format("{}{:0{}}{}", prefix, number, width, suffixes.at(dice() % suffixes.size()));
  }
  return names;
}

std::vector<std::string> names_read_from(const std::string& hostlist, const Release& release) {
  std::vector<std::string> names;
  expand_hostlist_or_throw(hostlist, release, "test",
                           [&names](std::string_view name) { names.emplace_back(name); });
  return names;
}

TEST_CASE("expanding a fold gives back the same names on every release") {
  std::mt19937 dice(1);
  for (std::size_t round = 0; round < 2000; ++round) {
    const Release release(known_releases.at(round % known_releases.size()));
    const auto names = awkward_names(dice);
    const std::vector<std::string_view> views(names.begin(), names.end());
    auto read = names_read_from(fold(views, release), release);
    std::ranges::sort(read);
    const std::set<std::string> wanted(names.begin(), names.end());
    REQUIRE(read == std::vector(wanted.begin(), wanted.end()));
    REQUIRE(names_read_from(fold_in_order(views), release) == names);
  }
}

TEST_CASE("a fold keeps each range within what Slurm reads") {
  const Release release = testing::release_of("26.05");
  const auto names = names_read_from("n[1-65536],n[65537-70000]", release);
  const std::vector<std::string_view> views(names.begin(), names.end());
  CHECK(names_read_from(fold(views, release), release) == names);
}

TEST_CASE("a brief fold counts the names that it leaves out") {
  const Release release = testing::release_of("26.05");
  const auto names = names_read_from("r[1-1000]n1", release);
  CHECK(fold_briefly(std::vector<std::string_view>(names.begin(), names.end()), release) ==
        "r1n1,r2n1,r3n1,r4n1,r5n1,r6n1,r7n1,r8n1 and 992 more");
}

}  // namespace
}  // namespace slurmtopo
