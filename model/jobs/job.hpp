#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/node_set.hpp"

namespace slurmtopo {

/// `salloc -N nodes --segment=segment`, where 0 is no segment.
struct JobShape {
  std::uint32_t nodes = 1;
  std::uint32_t segment = 0;
};

enum class Outcome : std::uint8_t {
  starts,
  cannot_start,
  /// It depends on something that slurmtopo does not model.
  unknown,
};

/// The nodes that a job gets in one block or on one leaf switch.
struct Share {
  /// Empty where no topology places the job.
  std::string_view unit;
  NodeSet nodes;
};

struct Fit {
  Outcome outcome = Outcome::unknown;
  /// Follows "because": "a job must lie in one block, and the fullest has 17 nodes".
  std::string reason;
  /// For a job that starts. Slurm may take other nodes that are as good.
  std::vector<Share> split;
};

/// Job sizes in nodes, both ends included.
struct SizeRange {
  std::uint32_t first = 1;
  std::uint32_t last = std::numeric_limits<std::uint32_t>::max();

  auto operator<=>(const SizeRange&) const = default;
};

/// Ascending ranges that do not touch.
using SizeRanges = std::vector<SizeRange>;

/// Appends sizes above those already there; an empty range adds nothing.
void append(SizeRanges& ranges, SizeRange range);
/// "4, 7-8, 10-12", cut short after `most` ranges.
std::string to_string(const SizeRanges& ranges, std::size_t most = 6);

struct JobSizes {
  SizeRanges possible;
  SizeRanges impossible;
  SizeRanges unknown;

  SizeRanges& with(Outcome outcome);
};

}  // namespace slurmtopo
