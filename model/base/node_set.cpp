#include "model/base/node_set.hpp"

#include <algorithm>

namespace slurmtopo {
namespace {

/// The runs from the first that reaches past `node`.
std::span<const NodeSet::Run> runs_from(const NodeSet& set, NodeId node) {
  const auto runs = set.runs();
  return {std::ranges::upper_bound(runs, node, {}, &NodeSet::Run::end), runs.end()};
}

}  // namespace

NodeSet::NodeSet(std::vector<NodeId> nodes) {
  if (!std::ranges::is_sorted(nodes)) std::ranges::sort(nodes);
  for (const NodeId node : nodes) add(node);
}

NodeSet::NodeSet(std::vector<Run> runs) {
  if (!std::ranges::is_sorted(runs)) std::ranges::sort(runs);
  for (const Run run : runs) add(run);
}

void NodeSet::add(Run run) {
  if (run.begin >= run.end) return;
  if (runs_.empty() || run.begin > runs_.back().end) {
    runs_.push_back(run);
    size_ += run.end - run.begin;
  } else if (Run& last = runs_.back(); run.begin >= last.begin) {
    size_ += std::max(run.end, last.end) - last.end;
    last.end = std::max(run.end, last.end);
  } else {
    *this = *this | NodeSet(run);
  }
}

bool NodeSet::contains(NodeId node) const {
  const auto runs = runs_from(*this, node);
  return !runs.empty() && runs.front().begin <= node;
}

NodeSet operator|(const NodeSet& left, const NodeSet& right) {
  std::vector<NodeSet::Run> runs;
  runs.reserve(left.runs().size() + right.runs().size());
  std::ranges::merge(left.runs(), right.runs(), std::back_inserter(runs));
  return NodeSet(std::move(runs));
}

NodeSet operator&(const NodeSet& left, const NodeSet& right) {
  const bool left_is_smaller = left.runs().size() <= right.runs().size();
  NodeSet both;
  for (const auto run : (left_is_smaller ? left : right).runs()) {
    for (const auto other : runs_from(left_is_smaller ? right : left, run.begin)) {
      if (other.begin >= run.end) break;
      both.add({std::max(run.begin, other.begin), std::min(run.end, other.end)});
    }
  }
  return both;
}

NodeSet operator-(const NodeSet& left, const NodeSet& right) {
  NodeSet rest;
  for (auto run : left.runs()) {
    for (const auto other : runs_from(right, run.begin)) {
      if (other.begin >= run.end) break;
      rest.add({run.begin, other.begin});
      run.begin = other.end;
    }
    rest.add(run);
  }
  return rest;
}

}  // namespace slurmtopo
