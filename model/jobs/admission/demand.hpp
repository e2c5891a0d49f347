#pragma once

#include <string_view>
#include <vector>

#include "model/jobs/admission/rules.hpp"
#include "model/jobs/answer.hpp"
#include "model/jobs/request.hpp"

namespace slurmtopo::jobs {

/// A job with more kinds of GRES than this is not modelled.
inline constexpr std::size_t most_gres = 6;

/// All that a job asks of one GRES and type. 0 is not asked.
struct GresDemand {
  std::string_view name;
  std::string_view type;
  Count per_job = 0;
  Count per_node = 0;
  Count per_socket = 0;
  Count per_task = 0;
  /// For each GPU: as the job asks, and else by the partition's default.
  Count cpus_each = 0;
  Count tasks_each = 0;
  Limit default_cpus_each;
  Memory memory_each;

  [[nodiscard]] bool is_gpu() const { return name == "gpu"; }
  [[nodiscard]] Count cpus_or_default() const {
    return cpus_each > 0 ? cpus_each : default_cpus_each.value;
  }
};

/// A request with what sbatch and the controller derive from it. 0 is not set.
struct Demand {
  const JobRequest* request = nullptr;
  Count least_nodes = 0;
  Count most_nodes = 0;
  Count tasks = 0;
  /// Over all nodes.
  Count cpus = 0;
  Count cpus_per_task = 0;
  Count cpus_per_node = 0;
  /// What has raised the CPUs, if anything.
  Span cpus_span;
  /// `DefCpuPerGPU` of the first partition that is tried. Slurm goes on counting CPUs with it.
  Count first_cpus_per_gpu = 0;
  Count tasks_per_node = 0;
  Count tasks_per_socket = 0;
  Count tasks_per_core = 0;
  Count sockets = 0;
  Count cores = 0;
  Count threads = 0;
  Memory memory;
  Count time_limit = 0;
  std::vector<GresDemand> gres;
  NodeSet required;
  NodeSet excluded;
  /// `most_nodes` comes from the tasks, and the job does not prefer that many.
  bool has_implied_most = false;
  /// sbatch sent `tasks`, so the job gets exactly that many.
  bool has_task_count = false;
  bool has_cpus_per_task = false;
  /// `MaxMemPerCPU` has raised `cpus_per_node`.
  bool has_cpus_for_memory = false;
  bool has_memory = false;
  bool takes_whole_nodes = false;
};

inline Obstacle invalid(std::string_view reason) {
  return {.cause = Cause::invalid_options, .name = reason};
}

/// What sbatch makes of the options, or why it refuses them.
Obstacle read_options(const Rules& rules, Demand& demand);

/// Fills in `gres`, and the nodes, tasks and CPUs that follow from it. sbatch does it, and then the
/// controller does it again.
Obstacle settle_gres(const Rules& rules, Demand& demand, bool in_controller);

}  // namespace slurmtopo::jobs
