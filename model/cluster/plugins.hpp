#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster/values.hpp"

namespace slurmtopo {

/// A key of slurm.conf that names plugins.
struct PluginKey {
  enum class Form : std::uint8_t {
    /// One name with its kind: "select/cons_tres".
    full,
    /// One name, which newer releases also take without its kind.
    full_or_short,
    /// Names with or without their kind, joined by commas.
    list,
    /// The same, but older releases need the kind.
    list_full_or_short,
  };
  enum class Loader : std::uint8_t { controller, priority_plugin, nodes, commands };

  Key key;
  std::string_view kind;
  Form form = Form::full;
  /// Whether newer releases take any value with "none" in it for no plugin.
  bool takes_none = false;
  Loader loader = Loader::controller;
};

struct PluginUse {
  /// A view into the value.
  std::string_view written;
  /// What Slurm looks for: "job_submit/lua".
  std::string name;
};

std::span<const PluginKey> plugin_keys();

/// The plugins that its release looks for, with old spellings translated.
std::vector<PluginUse> plugins_named_by(const Value& value);
/// Those that slurm.conf names under this very key; none where Slurm reads another one instead.
std::vector<PluginUse> plugins_named_by(const Cluster& cluster, const PluginKey& key);

/// Whether slurm.conf makes Slurm load a plugin such as "acct_gather_profile/hdf5".
bool loads_plugin(const Cluster& cluster, std::string_view name);

}  // namespace slurmtopo
