#include "tools/system/installed_slurm.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include "model/base/text.hpp"
#include "tools/system/descriptor.hpp"
#include "tools/system/process.hpp"

namespace slurmtopo::sys {

std::optional<Version> installed_slurm_version() {
  // scontrol parses slurm.conf first, which is slow on a large one and fails on a broken one.
  const Descriptor stub(::memfd_create("slurm.conf", 0));
  write_all(stub.get(), "ClusterName=stub\nSlurmctldHost=localhost\n");
  // cron's PATH has no sbin.
  for (const char* program :
       {"slurmctld", "slurmd", "scontrol", "/usr/sbin/slurmctld", "/usr/sbin/slurmd"}) {
    const ProcessResult answer =
        run({.arguments = {program, "-V"},
             .environment = {{"SLURM_CONF", fmt::format("/proc/self/fd/{}", stub.get())}},
             .time_limit = std::chrono::seconds(5)});
    const auto words = split(answer.out, white_space);
    if (!answer.succeeded() || words.empty()) continue;
    if (const auto version = parse_version(words.back())) return version;
  }
  return std::nullopt;
}

}  // namespace slurmtopo::sys
