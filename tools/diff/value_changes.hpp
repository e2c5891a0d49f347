#pragma once

#include <span>
#include <vector>

#include "model/cluster/values.hpp"
#include "tools/diff/diff.hpp"

namespace slurmtopo::plan {

/// How the values differ, as a report shows it: sorted by key, and without secrets.
std::vector<ValueChange> value_changes(const Values& before, const Values& after,
                                       std::span<const Key> left_out = {});

/// The same for one key of which only the texts are known. An empty text is an unset key.
ValueChange change_of_texts(Section section, const std::string& name, const std::string& before,
                            const std::string& after, const Release& release);

}  // namespace slurmtopo::plan
