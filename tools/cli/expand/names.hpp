#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parsers/hostlist/hostlist.hpp"
#include "tools/cli/invocation.hpp"

namespace slurmtopo::commands {

/// Turns the hostlists that a user typed into names. It reads the config only for a call such as
/// block{b1}, or when asked for it.
class TypedHostlists {
 public:
  explicit TypedHostlists(const Invocation& invocation) : invocation_(&invocation) {}

  /// Each word is a hostlist, or "-" for those on stdin. Any fault is an `Error` that comes before
  /// the first name.
  void expand(const std::vector<std::string>& words, const HostVisitor& visit);

  const Cluster& cluster();

 private:
  struct Typed {
    std::string text;
    std::string_view origin;
  };

  void expand_one(const Typed& typed, const HostVisitor& visit);
  NodeSet call(std::string_view function);

  const Invocation* invocation_;
  std::unique_ptr<Cluster> cluster_;
};

/// In the order in which Slurm lists nodes.
std::vector<std::string_view> names_in_order(const NodeSet& nodes, const Cluster& cluster);

}  // namespace slurmtopo::commands
