#pragma once

#include "parsers/conf/cluster_reader.hpp"
#include "tools/gen/generate.hpp"

namespace slurmtopo::gen {

/// The text of the file, once lint has found nothing fatal that it causes in the config at
/// `location`, whose files the context's cluster was read from. Otherwise an `Error`.
std::string write_checked(const Generated& generated, const NodeNames& names, const Files& files,
                          const ClusterLocation& location, const Context& context);

}  // namespace slurmtopo::gen
