#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "parsers/hostlist/hostlist.hpp"
#include "tools/cli/invocation.hpp"
#include "tools/cli/show/cluster_state.hpp"

namespace slurmtopo::commands {

/// Turns the hostlists that a user typed into names. The name of a block or a switch stands for its
/// nodes. A config that cannot be read matters only to a call such as block{b1}, or when it is
/// asked for.
class TypedHostlists {
 public:
  /// With no cluster, it reads the deployed one, or with --live asks the controller.
  explicit TypedHostlists(const Invocation& invocation, const Cluster* cluster = nullptr)
      : invocation_(&invocation), cluster_(cluster) {}

  /// A block then also stands for the names that it lists and that are no nodes.
  TypedHostlists& with_listed_names() {
    takes_listed_names_ = true;
    return *this;
  }

  /// Each word is a hostlist, or "-" for those on stdin. Any fault is an `Error` that comes before
  /// the first name.
  void expand(const std::vector<std::string>& words, const HostVisitor& visit);

  const Cluster& cluster();
  /// The blocks and switches that the hostlists have named so far, even those with no nodes.
  [[nodiscard]] const std::set<std::string>& units() const { return units_; }

 private:
  struct Typed {
    std::string text;
    std::string_view origin;
  };

  void expand_one(const Typed& typed, const HostVisitor& visit);
  NodeSet call(std::string_view function);
  /// Null where no name can be that of a block or a switch.
  const Cluster* config_with_units();
  void expand_unit(std::string_view name, const HostVisitor& visit);

  const Invocation* invocation_;
  const Cluster* cluster_;
  std::optional<ClusterState> state_;
  /// Whatever can be read of the config, to tell the names of blocks from those of nodes.
  std::optional<std::unique_ptr<Cluster>> glimpse_;
  std::set<std::string> units_;
  bool takes_listed_names_ = false;
};

/// In the order in which Slurm lists nodes.
std::vector<std::string_view> names_in_order(const NodeSet& nodes, const Cluster& cluster);

}  // namespace slurmtopo::commands
