#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/jobs/admission/rules.hpp"
#include "model/jobs/state.hpp"

namespace slurmtopo::jobs {

struct GresCount {
  std::string_view name;
  std::string_view type;
  Count count = 0;
  bool is_consumed = true;

  auto operator<=>(const GresCount&) const = default;
};

/// All that the scheduler sees of a node, but for its features, weight and place in the topology.
struct Room {
  Count cores_per_socket = 1;
  Count threads = 1;
  /// 1 where `CPUs` counts cores.
  Count cpus_per_core = 1;
  Count cpus = 1;
  Count real_memory = 1;
  Count disk = 0;
  /// `RestrictedCoresPerGPU`.
  Count cores_per_gpu = 0;

  /// For each socket: without specialised cores, and those in use.
  std::vector<Count> free_cores;
  Count free_memory = 0;
  std::vector<GresCount> free_gres;
  bool has_memory_in_use = false;
  /// By the jobs of each partition that limits them.
  std::map<const Partition*, Count> cores_in_use;

  [[nodiscard]] Count sockets() const { return std::ssize(free_cores); }
  auto operator<=>(const Room&) const = default;
};

/// Nodes that have the same room.
struct NodeClass {
  const Room* room = nullptr;
  /// The class of the same nodes once they are idle.
  std::uint32_t idle = 0;
};

/// Sorts a cluster's nodes into classes, as they are now and as they are when idle.
class NodeClasses {
 public:
  /// Neighbours of one class and weight. It begins where the one before it ends.
  struct Piece {
    NodeId end = 0;
    std::uint32_t index = 0;
    std::uint32_t weight = 0;
  };

  NodeClasses(const Rules& rules, const State& state);

  [[nodiscard]] const NodeClass& operator[](std::uint32_t index) const { return classes_[index]; }
  [[nodiscard]] std::size_t size() const { return classes_.size(); }

  /// Calls `visit(run, piece)` for `nodes`, in order. It costs a step a run, not a node.
  void divide(const NodeSet& nodes, bool as_idle, const auto& visit) const {
    const std::vector<Piece>& pieces = as_idle || busy_.empty() ? idle_ : busy_;
    auto piece = pieces.begin();
    for (auto [node, end] : nodes.runs()) {
      if (piece->end <= node)
        piece = std::ranges::upper_bound(piece, pieces.end(), node, {}, &Piece::end);
      for (; piece->end < end; node = (piece++)->end) visit(NodeSet::Run{node, piece->end}, *piece);
      visit(NodeSet::Run{node, end}, *piece);
    }
  }

 private:
  static void extend(std::vector<Piece>& pieces, Piece piece);
  std::uint32_t class_of(Room room, std::optional<std::uint32_t> idle);
  void add_busy_nodes(const Rules& rules, const State& state);

  std::map<std::pair<Room, std::optional<std::uint32_t>>, std::uint32_t> indexes_;
  std::vector<NodeClass> classes_;
  std::vector<Piece> idle_;
  std::vector<Piece> busy_;
};

}  // namespace slurmtopo::jobs
