#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace slurmtopo::inventory {

/// A line that a command printed on some hosts.
struct HostLine {
  /// A hostlist; empty where nothing says which host printed it.
  std::string_view hosts;
  /// Without its label and its line break.
  std::string_view text;
  std::uint32_t number = 0;
};

/// Takes apart what pdsh, clush, `clush -b`, dshbak and ansible print, leaving out their own
/// messages.
void for_each_host_line(std::string_view text, const std::function<void(const HostLine&)>& visit);

}  // namespace slurmtopo::inventory
