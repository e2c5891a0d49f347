#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "model/jobs/job.hpp"
#include "model/topology/resolved.hpp"

/// The insides of `Placement`: how each kind of topology chooses the nodes of a job.
namespace slurmtopo::selection {

/// The nodes to choose from, and the settings that affect the choice.
struct Pool {
  const Cluster* cluster = nullptr;
  /// Null where there is none.
  const ResolvedTopology* topology = nullptr;
  NodeSet nodes;
  /// Whether every job takes its nodes whole.
  bool is_exclusive = false;

  auto operator<=>(const Pool&) const = default;
};

/// Is asked only about jobs that the partition's limits and its number of nodes allow.
class Selector {
 public:
  Selector() = default;
  Selector(const Selector&) = delete;
  Selector& operator=(const Selector&) = delete;
  Selector(Selector&&) = delete;
  Selector& operator=(Selector&&) = delete;
  virtual ~Selector() = default;

  [[nodiscard]] virtual Fit place(JobShape job) const = 0;
  [[nodiscard]] virtual JobSizes sizes(SizeRange range) const = 0;
  /// The largest job in `range` that starts, or 0. Only blocks heed `segment`.
  [[nodiscard]] virtual std::uint32_t largest(SizeRange range, std::uint32_t segment) const = 0;
  /// That of `place`, mostly without a search, and worked out once for each shape.
  [[nodiscard]] Outcome outcome(JobShape job) const;

 private:
  mutable std::map<std::pair<std::uint32_t, std::uint32_t>, Outcome> outcomes_;
};

/// For a tree or blocks. Recent ones are kept.
std::shared_ptr<const Selector> topology_selector(const Pool& pool);

std::unique_ptr<Selector> flat_selector(Pool pool);
std::unique_ptr<Selector> tree_selector(Pool pool);
std::unique_ptr<Selector> block_selector(const Pool& pool);
/// Takes each rack's nodes to be its alone. Without `racks`, they are those of the topology, and
/// the pool's nodes must weigh the same.
std::unique_ptr<Selector> selector_of_racks(Pool pool,
                                            std::optional<std::vector<UnitNodes>> racks = {});

}  // namespace slurmtopo::selection
