#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "model/cluster/cluster.hpp"
#include "model/releases/release.hpp"

namespace slurmtopo {

/// The set of names as a sorted hostlist that `release` expands to the same set.
std::string fold(std::span<const std::string_view> names, const Release& release);
std::string fold(const NodeSet& nodes, const Cluster& cluster);

/// The same for names that come one at a time, and need not outlive the call.
class Folder {
 public:
  Folder();
  ~Folder();

  void add(std::string_view name);
  /// Nothing may be added afterwards.
  std::string finish(const Release& release);

 private:
  struct Groups;
  std::unique_ptr<Groups> groups_;
};

/// Keeps order and repeats, and folds only last numbers, as Slurm's commands print lists.
std::string fold_in_order(std::span<const std::string_view> names);

/// For a sentence: printable, and ending in "and 12 more" where it would fill lines.
std::string fold_briefly(std::span<const std::string_view> names, const Release& release);
std::string fold_briefly(const NodeSet& nodes, const Cluster& cluster);

}  // namespace slurmtopo
