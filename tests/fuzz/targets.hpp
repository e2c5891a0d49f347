#pragma once

#include <string_view>

namespace slurmtopo::testing {

/// Feeds any bytes to the parser of that name, and to what uses its result. A refusal is fine;
/// any other exception is a fault.
void fuzz(std::string_view target, std::string_view bytes);

}  // namespace slurmtopo::testing
