#pragma once

#include <cstddef>

/// Past these, input is refused at once. All lie far above Slurm's 65,536 nodes.
namespace slurmtopo::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// One Slurm config file with everything that it includes.
inline constexpr std::size_t config_bytes = 128 * mebibyte;
inline constexpr std::size_t inventory_bytes = 2047 * mebibyte;
/// What is in memory at once: one value of a JSON inventory, or the whole of any other.
inline constexpr std::size_t held_inventory_bytes = 256 * mebibyte;
/// The names of one hostlist, and the distinct names of one config or inventory.
inline constexpr std::size_t names = std::size_t{1} << 20U;
/// The names of one hostlist, written out.
inline constexpr std::size_t hostlist_bytes = 128 * mebibyte;
/// The names of all the distinct hostlists of one config, added up.
inline constexpr std::size_t expanded_names = std::size_t{1} << 25U;
/// A batch script. Slurm's own default is 4 MiB.
inline constexpr std::size_t script_bytes = 64 * mebibyte;
/// The items of one list in a job's options, and its options that are not modelled.
inline constexpr std::size_t job_items = 1024;
/// JSON, YAML and Includes.
inline constexpr std::size_t nesting = 64;
inline constexpr std::size_t includes = std::size_t{1} << 17U;

}  // namespace slurmtopo::limits
