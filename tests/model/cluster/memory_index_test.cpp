#include "model/cluster/memory_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo {
namespace {

TEST_CASE("the memory index finds the first smallest and the first largest node of any run") {
  const std::vector<std::uint64_t> memory{5, 5, 2, 9, 9, 9, 2, 0, 7, 9, 0, 0, 3};
  std::string lines;
  for (std::size_t node = 0; node < memory.size(); ++node)
    lines += fmt::format("NodeName=n{} RealMemory={}\n", node, memory[node]);
  const auto cluster = testing::cluster_of({{"slurm.conf", lines}});
  const MemoryIndex index(*cluster);
  for (NodeId begin = 0; begin < memory.size(); ++begin) {
    for (NodeId end = begin + 1; end <= memory.size(); ++end) {
      CAPTURE(begin, end);
      const auto part = std::span(memory).subspan(begin, end - begin);
      const MemoryRange range = index.of({begin, end});
      CHECK(range.smallest - begin == std::ranges::min_element(part) - part.begin());
      CHECK(range.largest - begin == std::ranges::max_element(part) - part.begin());
      CHECK(range.least == std::ranges::min(part));
      CHECK(range.most == std::ranges::max(part));
    }
  }
}

}  // namespace
}  // namespace slurmtopo
