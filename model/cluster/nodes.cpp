#include "model/cluster/nodes.hpp"

namespace slurmtopo {

const Field* NodeKind::features_field() const {
  const Field* singular = entry.find("Feature");
  const Field* plural = entry.find("Features");
  if (singular == nullptr || plural == nullptr) return singular != nullptr ? singular : plural;
  // The line's own comes before a default, and otherwise the singular.
  const bool only_plural_is_own =
      entry.record->find("Feature") == nullptr && entry.record->find("Features") != nullptr;
  return only_plural_is_own ? plural : singular;
}

}  // namespace slurmtopo
