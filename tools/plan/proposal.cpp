#include "tools/plan/proposal.hpp"

#include <fmt/format.h>

#include "model/error.hpp"
#include "parsers/cluster_reader.hpp"

namespace slurmtopo::plan {

ProposedTopology recognise_topology(std::string content, std::string_view origin) {
  const std::string_view name = guess_file_name(content);
  if (name.empty()) {
    throw Error(fmt::format("{} is empty", origin),
                "if it comes from a pipe, the command before it failed: see its message");
  }
  for (const auto format : {TopologyFormat::conf, TopologyFormat::yaml}) {
    if (name == file_name(format)) return {format, std::move(content)};
  }
  throw Error(fmt::format("{} is not a topology file", origin),
              "give a topology.conf, a topology.yaml or a whole config directory");
}

}  // namespace slurmtopo::plan
