#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/node_set.hpp"

namespace slurmtopo {

/// A job's --constraint. Slurm reads it from left to right, with no precedence.
struct Constraint {
  /// How something joins what stands before it.
  enum class Join : std::uint8_t { both, either };

  struct Feature {
    Join join = Join::both;
    std::string name;
  };

  /// A feature, or several in parentheses.
  struct Term {
    Join join = Join::both;
    std::vector<Feature> features;
    /// From `*N`; 0 without.
    std::uint32_t count = 0;
    bool is_in_brackets = false;
  };

  std::vector<Term> terms;
};

/// What a constraint leaves of some candidate nodes.
struct ConstraintMatch {
  /// At least `count` of a job's nodes come from `nodes`.
  struct Quota {
    std::uint32_t count = 0;
    NodeSet nodes;
  };

  /// The candidates that have the features asked for.
  NodeSet nodes;
  /// A job lies wholly in one of these. Only `[a|b]` gives several.
  std::vector<NodeSet> pools;
  std::vector<Quota> quotas;
  /// Slurm refuses a job that names one, even as one choice among others.
  std::vector<std::string> unknown_features;

  /// Whether a job of this many nodes could meet it, were all the candidates free. The counts
  /// raise a job's size to their sum.
  [[nodiscard]] bool admits(std::uint32_t node_count) const;
};

/// The nodes of the whole cluster that have a feature, or null if none has.
using FeatureLookup = std::function<const NodeSet*(std::string_view)>;

/// Follows `valid_feature_counts` and `_get_req_features` in slurmctld/node_scheduler.c.
ConstraintMatch match_constraint(const Constraint& constraint, const FeatureLookup& nodes_with,
                                 const NodeSet& candidates);

}  // namespace slurmtopo
