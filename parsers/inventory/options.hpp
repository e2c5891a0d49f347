#pragma once

#include <string>
#include <vector>

namespace slurmtopo::inventory {

/// What the user has said about the input. A field is a path in JSON, a label of Kubernetes, a
/// column of a table, or `feature:PREFIX` in slurm.conf. What is empty is left to the source.
struct ReadOptions {
  /// A value of --from.
  std::string source;
  /// The path of the list in a JSON document.
  std::string list;
  std::string name_field;
  std::string domain_field;
  /// From the root down.
  std::vector<std::string> switch_fields;
};

}  // namespace slurmtopo::inventory
