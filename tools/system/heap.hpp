#pragma once

namespace slurmtopo::sys {

/// Lets the heap grow in huge pages: on a large config, page faults are otherwise half the run.
void prepare_heap();

}  // namespace slurmtopo::sys
