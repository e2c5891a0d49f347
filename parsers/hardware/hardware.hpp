#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/gpu/hardware.hpp"
#include "model/releases/release.hpp"

namespace slurmtopo {

/// The saved output of one command, from one node or from many through pdsh or clush.
struct SavedOutput {
  /// The file, for messages.
  std::string origin;
  std::string_view text;
  /// The nodes that the user says it stands for, in place of those that it names.
  std::vector<std::string> hosts;
};

/// Each throws if the text holds no output of its command.
void read_gpu_matrices(const SavedOutput& saved, const Release& release, Hardware& hardware);
void read_cpu_tables(const SavedOutput& saved, const Release& release, Hardware& hardware);
void read_slurmd_reports(const SavedOutput& saved, const Release& release, Hardware& hardware);

}  // namespace slurmtopo
