#pragma once

#include <string>

#include "model/node_names.hpp"
#include "model/release.hpp"
#include "model/topology_draft.hpp"

namespace slurmtopo {

/// The text of the file. For topology.conf the draft has one topology, of blocks, switches or
/// rings.
std::string write_draft(const TopologyDraft& draft, TopologyFormat format, const NodeNames& names,
                        const Release& release);

}  // namespace slurmtopo
