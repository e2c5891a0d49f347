#include <cstdlib>
#include <string_view>

#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const char* const target = std::getenv("SLURMTOPO_FUZZ_TARGET");
  slurmtopo::testing::fuzz(target != nullptr ? target : "conf", {bytes, size});
  return 0;
}
