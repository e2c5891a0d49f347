#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/invocation.hpp"

/// What the subjects of `show` share.
namespace slurmtopo::commands {

/// An `Error` if the command line has an option of `show`, or a format, that is not listed.
void allow_only(const Invocation& invocation, std::initializer_list<std::string_view> options,
                std::initializer_list<std::string_view> formats);

/// What is shown of a config that stops the controller would otherwise pass for the truth.
void warn_if_fatal(const Cluster& cluster, Console& console);

/// The nodes of hostlists that the user typed. A name that is no node is an `Error`. `units` gets
/// the blocks and switches that they name.
NodeSet typed_nodes(const Invocation& invocation, const Cluster& cluster,
                    const std::vector<std::string>& hostlists, std::string_view help,
                    std::set<std::string>* units = nullptr);

/// Each of `lists` holds names, joined by commas.
std::vector<const Partition*> partitions_named(const Cluster& cluster,
                                               const std::vector<std::string>& lists);
/// Those that --partition names, in its order; none without it.
std::vector<const Partition*> named_partitions(const Invocation& invocation,
                                               const Cluster& cluster);

/// A topology file needs no slurm.conf beside it.
std::unique_ptr<Cluster> read_for_topology(const Invocation& invocation);

/// That of --topology or --partition, else the default; null if none is loaded. As for scontrol, a
/// first word may name it, and is then taken out of `words`.
const Topology* choose_topology(const Invocation& invocation, const Cluster& cluster,
                                std::vector<std::string>& words);

/// `show node`, `show partition` and `show config`.
Exit show_values(Invocation& invocation);
Exit show_capacity(Invocation& invocation);

Exit show_racks(Invocation& invocation);
Exit show_gpus(Invocation& invocation);

Exit show_topology(Invocation& invocation);

}  // namespace slurmtopo::commands
