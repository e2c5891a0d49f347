#include "tools/diff/compared_cluster.hpp"

#include <algorithm>

namespace slurmtopo::plan {

ComparedCluster::ComparedCluster(const Cluster& cluster, NodeNames& shared)
    : cluster_(&cluster), run_end_(cluster.names.size()) {
  shared.reserve(cluster.names.size());
  shared_.reserve(cluster.names.size());
  for (const std::string_view name : cluster.names.all()) shared_.push_back(shared.intern(name));
  for (NodeId next = cluster.names.size(); next > 0; --next) {
    const bool runs_on = next < shared_.size() && shared_[next] == shared_[next - 1] + 1;
    run_end_[next - 1] = runs_on ? run_end_[next] : next;
  }
}

NodeSet ComparedCluster::shared(const NodeSet& nodes) const {
  constexpr std::uint32_t large = 256;
  if (const auto known = large_sets_.find(nodes); known != large_sets_.end()) return known->second;
  std::vector<NodeSet::Run> runs;
  for (auto [begin, end] : nodes.runs()) {
    while (begin < end) {
      const NodeId length = std::min(end, run_end_[begin]) - begin;
      runs.push_back({shared_[begin], shared_[begin] + length});
      begin += length;
    }
  }
  NodeSet result(std::move(runs));
  if (nodes.size() >= large) large_sets_.emplace(nodes, result);
  return result;
}

}  // namespace slurmtopo::plan
