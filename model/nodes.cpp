#include "model/nodes.hpp"

namespace slurmtopo {

const Field* NodeKind::features_field() const {
  for (const Field* field : {entry.record->find("Feature"), entry.record->find("Features"),
                             entry.find("Feature"), entry.find("Features")}) {
    if (field != nullptr) return field;
  }
  return nullptr;
}

}  // namespace slurmtopo
