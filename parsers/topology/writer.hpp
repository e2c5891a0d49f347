#pragma once

#include <string>

#include "model/base/node_names.hpp"
#include "model/releases/release.hpp"
#include "model/topology/draft.hpp"

namespace slurmtopo {

/// The text of the file. For topology.conf the draft has one topology, of blocks, switches or
/// rings.
std::string write_draft(const TopologyDraft& draft, TopologyFormat format, const NodeNames& names,
                        const Release& release);

}  // namespace slurmtopo
