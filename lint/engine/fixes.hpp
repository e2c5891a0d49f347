#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "lint/engine/engine.hpp"
#include "parsers/conf/files.hpp"

namespace slurmtopo::lint {

using ReadFromFiles = std::function<std::unique_ptr<Cluster>(const Files&)>;

/// A config after its fixes.
struct Fixed {
  /// Over the files that were given; its changes are the fixes.
  Overlay files;
  std::unique_ptr<Cluster> cluster;
  std::vector<Finding> findings;
  /// What each changed file held when it was first read.
  std::map<std::filesystem::path, std::string> originals;
};

/// Narrows the fixes that are made. Either part may be empty.
struct FixFilter {
  std::function<bool(const Cluster&, const Finding&)> is_wanted;
  /// Asked of the files after each fix.
  std::function<bool(const Files&)> accepts;
};

/// Makes the fixes up to `safety` until none is left, in memory. The config is read again after
/// each rule's fixes, and they are dropped if they did nothing or made it worse. No file outside
/// the config directory is touched.
Fixed fix_config(const Files& files, const ReadFromFiles& read, const Options& options,
                 Fix::Safety safety, const FixFilter& filter = {});

}  // namespace slurmtopo::lint
