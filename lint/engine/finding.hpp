#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/node_set.hpp"
#include "model/base/source.hpp"

namespace slurmtopo::lint {

enum class Level : std::uint8_t {
  /// Advice.
  note,
  /// It works, but probably not as meant.
  warning,
  /// It starts, but nodes or jobs are unusable, or the topology is not the one written.
  error,
  /// This release's slurmctld will not start. Nothing else is fatal.
  fatal,
};

inline constexpr std::array<std::string_view, 4> level_names{"note", "warning", "error", "fatal"};

constexpr std::string_view to_string(Level level) {
  return level_names.at(static_cast<std::size_t>(level));
}

struct Fix {
  enum class Safety : std::uint8_t {
    /// It cannot change scheduling.
    safe,
    unsafe,
  };

  Safety safety = Safety::safe;
  std::vector<Edit> edits;
};

struct Related {
  Span span;
  std::string label;
};

struct Rule;

/// Text from the input goes into its strings through `quote` or `fold_briefly`.
struct Finding {
  /// What to change.
  Span span;
  /// One line that stands alone.
  std::string message;
  /// Where it is not the rule's own; the engine fills that in.
  std::optional<Level> given_level;
  std::vector<Related> related;
  NodeSet nodes;
  /// What Slurm will do. A fatal finding may leave it out.
  std::string effect;
  std::string help;
  std::optional<Fix> fix;

  /// Set by the engine.
  const Rule* rule = nullptr;
  Level level = Level::note;
};

}  // namespace slurmtopo::lint
