#pragma once

#include <span>
#include <string_view>

#include "model/gpu/gres_conf.hpp"
#include "model/releases/release.hpp"

namespace slurmtopo {

/// Reads a record that starts with `Name` or `NodeName`. It leaves `twins` to the caller.
GresLine read_gres_line(const Record& record, const Release& release);

/// A value that `AutoDetect` takes in some release.
struct Detector {
  std::string_view name;
  Behaviour releases;
};
std::span<const Detector> all_detectors();

/// What `release` takes a value of `AutoDetect` for, such as "nvml" or "off"; empty if nothing.
std::string_view detector_of(std::string_view value, const Release& release);

}  // namespace slurmtopo
