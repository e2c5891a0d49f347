#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/cluster/conf.hpp"

/// Slurm prints a value in another form than slurm.conf gives it, and prints defaults too.
namespace slurmtopo::apply {

struct KeyDefault {
  std::string_view name;
  /// Empty for none.
  std::string_view value;
};

/// The keys whose default is the same on every release and depends on no other key.
std::span<const KeyDefault> setting_defaults();
std::span<const KeyDefault> partition_defaults();

/// A key that may be repeated, whose values are printed as one list.
bool is_script_list(Key key);
bool is_printed_only_if_set(Key key);
/// A key of slurm.conf that scontrol, or an option of slurmctld, may override for a while.
bool tunes_logging(Key key);

/// What a partition's line gives a key, or its default. Nothing where Slurm may print another
/// value for it.
std::optional<std::string_view> partition_value(const Entry& line, const KeyDefault& limit);

/// Whether `printed` is what scontrol shows for `written`, or cannot tell anything about it.
bool is_printed_as(Key key, std::string_view written, std::string_view printed);

}  // namespace slurmtopo::apply
