#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/cluster/values.hpp"

/// The one way to tell whether two values mean the same to Slurm.
namespace slurmtopo {

/// One text for all spellings of the value, which is one of `owner`'s.
std::string meaning_of(const Value& value, const Values& owner);
/// The same for all the values of a line that is no node's or partition's.
std::string meaning_of(const Values& values);

struct ChangedValue {
  Value before;
  Value after;
};
/// Of the keys that either side sets. Any other can only have followed one of them.
std::vector<ChangedValue> changed_values(const Values& before, const Values& after);

/// A hostlist whose order matters, the same however it was folded.
std::string refold_in_order(std::string_view hostlist, const Release& release);

}  // namespace slurmtopo
