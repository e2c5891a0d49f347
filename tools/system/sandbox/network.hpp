#pragma once

#include <set>
#include <string>

#include "tools/system/descriptor.hpp"
#include "tools/system/sandbox/layout.hpp"

/// A sandbox's network is its loopback device. Every name resolves there, since slurmctld sets a
/// node whose name does not to FUTURE: its own names to itself, and all others to an address that
/// has no route.
namespace slurmtopo::sys {

/// What makes the C library resolve names so. `own` holds host names and addresses.
FileContents resolver_files(const std::set<std::string>& own);

/// In the sandbox's network: takes the addresses among `own`, and gives the name server's socket.
Descriptor set_up_loopback(const std::set<std::string>& own);

/// Answers until `lifeline` is closed.
void serve_names(const Descriptor& server, const Descriptor& lifeline);

}  // namespace slurmtopo::sys
