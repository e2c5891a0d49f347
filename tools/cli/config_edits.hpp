#pragma once

#include <vector>

#include "model/base/notice.hpp"
#include "parsers/edit/proposal.hpp"
#include "tools/cli/invocation.hpp"

/// What `node` and `gen --with-nodes` share.
namespace slurmtopo::commands {

void print_notices(const Notices& notices, Console& console);

/// An `Error` unless every place that may name a node has been read.
void require_editable(const Cluster& cluster);

/// Prints the warnings and errors that only `after` has, and says whether an error is among them.
/// One that would stop the controller is an `Error`.
bool report_new_findings(const Site& site, const Cluster& before, const Cluster& after,
                         Console& console);

/// Prints the changes as a patch or, with --write, makes them.
void print_or_write(const Invocation& invocation, const Site& site,
                    std::vector<plan::FileChange> changes);

}  // namespace slurmtopo::commands
