#pragma once

#include "model/jobs/resources/retry.hpp"

namespace slurmtopo::jobs {

/// Where only the number of nodes matters, these ask the selectors, which also follow weights.
Choice search_tree(const Bid& bid, const Goal& goal, const Candidates& candidates,
                   bool names_nodes);
Choice search_blocks(const Bid& bid, const Goal& goal, const Candidates& candidates,
                     bool names_nodes);

}  // namespace slurmtopo::jobs
