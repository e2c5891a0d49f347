#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "tools/system/descriptor.hpp"
#include "tools/system/sandbox/layout.hpp"

/// A sandbox's network is its loopback device. Every name resolves there, since slurmctld sets a
/// node whose name does not to FUTURE: to the sandbox itself, or to an address that has no route.
namespace slurmtopo::sys {

struct SandboxNetwork {
  /// Host names and addresses.
  std::set<std::string> own;
  /// The names that lead nowhere.
  std::set<std::string> unreachable;
  /// Takes connections, and never answers.
  std::uint16_t silent_port = 0;
};

/// What makes the C library resolve names so.
FileContents resolver_files(const SandboxNetwork& network);

/// In the sandbox's network: sets it up, writes "ready" to `lifeline`, and answers for names until
/// that is closed.
void serve_network(const SandboxNetwork& network, const Descriptor& lifeline);

}  // namespace slurmtopo::sys
