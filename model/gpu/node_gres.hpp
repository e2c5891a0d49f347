#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/gpu/gres.hpp"

namespace slurmtopo {

/// A count of a GRES: decimal, with any suffix such as `K` or `GB`.
std::optional<std::uint64_t> parse_gres_count(std::string_view text);

/// The items of a `Gres=` value, as views into it. One whose count Slurm refuses is left out.
std::vector<Gres> parse_gres(std::string_view value);

/// The GRES that slurm.conf gives each kind of node, through `Cluster::derived`.
class NodeGres {
 public:
  explicit NodeGres(const Cluster& cluster);

  /// What the nodes offer: Slurm drops an item whose name is not in `GresTypes`.
  [[nodiscard]] std::span<const Gres> of(const NodeKind& kind) const;
  [[nodiscard]] std::uint64_t gpus(const NodeKind& kind) const { return count_of(of(kind), "gpu"); }
  /// Whether `GresTypes` holds the name, or a part of the config that was not read may declare it.
  [[nodiscard]] bool is_declared(std::string_view name) const;
  /// The declared name that is this one in any letter case.
  [[nodiscard]] std::optional<std::string_view> declared_as(std::string_view name) const;
  /// Without any, no daemon reads gres.conf.
  [[nodiscard]] bool declares_any() const { return may_declare_any_ || !declared_.empty(); }

 private:
  std::vector<std::string_view> declared_;
  bool may_declare_any_;
  std::unordered_map<std::string_view, std::vector<Gres>> by_value_;
};

}  // namespace slurmtopo
