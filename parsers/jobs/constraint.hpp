#pragma once

#include <string_view>

#include "model/jobs/constraint.hpp"

namespace slurmtopo {

/// What Slurm calls an invalid feature specification is an `Error` that names the column.
Constraint parse_constraint(std::string_view expression);

}  // namespace slurmtopo
