#pragma once

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"

namespace slurmtopo::testing::sound_cluster {

/// A change to a sound cluster, and all that lint then finds.
struct Change {
  /// Lines of slurm.conf. They replace the usual node or partition if they define one.
  std::string lines;
  Strings findings;
  /// Part of what the first finding says.
  std::string words;
  std::string cgroup_conf;
  std::string release = "25.05";
};

inline void expect(std::initializer_list<Change> changes) {
  for (const auto& [lines, findings, words, cgroup_conf, release] : changes) {
    const auto unless = [&text = lines](std::string_view key, std::string_view line) {
      return text.find(key) == std::string::npos ? line : "";
    };
    const bool has_memory = lines.find("Select") != std::string::npos;
    FileTexts files{
        {"slurm.conf",
         fmt::format("ClusterName=c\n{}{}{}{}\n{}", unless("SlurmctldHost", "SlurmctldHost=head\n"),
                     has_memory ? "" : unless("DefMemPer", "DefMemPerCPU=1000\n"),
                     unless("NodeName", "NodeName=n[1-4] CPUs=8 RealMemory=16000\n"), lines,
                     unless("PartitionName", "PartitionName=p Nodes=ALL Default=YES\n"))}};
    if (!cgroup_conf.empty()) files["cgroup.conf"] = cgroup_conf + "\n";
    if (lines.find("Gres=gpu:2") != std::string::npos)
      files["gres.conf"] = "Name=gpu File=/dev/nvidia[0-1]\n";
    if (lines.find("JobSubmitPlugins=lua") != std::string::npos)
      files["job_submit.lua"] = "function slurm_job_submit() end function slurm_job_modify() end\n";
    const Findings found = all_findings_in(files, release);
    CAPTURE(lines, cgroup_conf);
    CHECK(levels_of(found) == findings);
    if (found.empty()) continue;
    const Found& first = found.front();
    CHECK_THAT(fmt::format("{}; {}; {}", first.message, first.effect, first.help),
               ContainsSubstring(words));
  }
}

inline const std::string usual = "PartitionName=p Nodes=ALL Default=YES";
inline const std::string database =
    "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageHost=head\n"
    "JobAcctGatherType=jobacct_gather/linux\n";
inline const std::string two_gpus =
    "GresTypes=gpu\nNodeName=n1 CPUs=8 RealMemory=16000 Gres=gpu:2\n";
inline const std::string task_cgroup = "TaskPlugin=task/cgroup\n";
inline const std::string confined = "ConstrainCores=yes\nConstrainRAMSpace=yes\n";
inline const std::string by_tier = "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n";
inline const std::string programs = "SuspendProgram=/bin/true\nResumeProgram=/bin/true\n";

}  // namespace slurmtopo::testing::sound_cluster
