#pragma once

#include "model/releases/release.hpp"

/// How releases differ in `scontrol show hostnames`.
namespace slurmtopo::behaviour {

// common/hostlist.c: hostlist_create_client
/// Earlier, a name with '{' that calls no hostlist function is printed as it is.
inline constexpr Behaviour hostnames_refuses_unknown_function{.since = {25, 5}};

}  // namespace slurmtopo::behaviour
