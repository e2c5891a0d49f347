#include <filesystem>

#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::testing {
namespace {

TEST_CASE("the saved inputs of the fuzz targets do no harm") {
  for (const auto& target : std::filesystem::directory_iterator("tests/data/fuzz")) {
    for (const auto& input : std::filesystem::directory_iterator(target)) {
      INFO(input.path());
      CHECK_NOTHROW(fuzz(target.path().filename().native(), sys::read_input(input.path())));
    }
  }
}

}  // namespace
}  // namespace slurmtopo::testing
