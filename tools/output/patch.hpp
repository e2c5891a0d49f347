#pragma once

#include <span>
#include <string>

#include "parsers/edit/proposal.hpp"

namespace slurmtopo::plan {

/// A unified diff for `patch -p1` and `git apply`, in which no line holds a secret.
struct Patch {
  std::string text;
  /// A changed line holds a secret, so its hunk is for reading and cannot be applied.
  bool hides_a_change = false;
  /// A secret follows a change, which leaves a hunk that git takes only with --unidiff-zero.
  bool lacks_context = false;
};

/// The paths of `changes` are those that the patch names.
Patch make_patch(std::span<const FileChange> changes);

}  // namespace slurmtopo::plan
