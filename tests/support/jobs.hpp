#pragma once

#include <string>

#include "model/jobs/reason.hpp"
#include "model/jobs/scheduler.hpp"
#include "parsers/jobs/options.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo::testing {

/// Nodes 0-7 are c[1-8], and 8-11 are g[1-4]. `partition` is added to the default partition's line.
inline std::unique_ptr<Cluster> job_cluster(const std::string& settings = {},
                                            const std::string& partition = {},
                                            std::string_view version = "25.05") {
  return cluster_of({{"slurm.conf",
                      "SelectType=select/cons_tres\nGresTypes=gpu\nLicenses=sim:4\n"
                      "NodeName=c[1-8] Sockets=2 CoresPerSocket=4 RealMemory=32000 Features=cpu\n"
                      "NodeName=g[1-4] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 "
                      "RealMemory=64000 Gres=gpu:a100:4\n"
                      "PartitionName=gpu Nodes=g[1-4]\n"
                      "PartitionName=all Nodes=ALL Default=YES " +
                          partition + "\n" + settings},
                     {"topology.conf",
                      "BlockName=a Nodes=c[1-4]\nBlockName=b Nodes=c[5-8]\nBlockName=c "
                      "Nodes=g[1-4]\nBlockSizes=4\n"}},
                    version);
}

/// "refused: there is no partition 'x'".
inline std::string answer_to(const std::string& options, const jobs::Scheduler& scheduler) {
  const jobs::JobRequest request = parse_sbatch_options(options, scheduler.cluster().release);
  const jobs::Answer answer = scheduler.ask(request);
  return std::string(jobs::to_string(answer.verdict)) + ": " +
         jobs::reason_of(answer, scheduler.cluster());
}

}  // namespace slurmtopo::testing
