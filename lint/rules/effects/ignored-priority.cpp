#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lint/engine/rule.hpp"
#include "lint/rules/effects/shared/dependencies.hpp"
#include "model/cluster/settings.hpp"
#include "model/cluster/values.hpp"
#include "model/schema/key_table.hpp"

namespace slurmtopo::lint::ignored_priority {
namespace {

constexpr std::array<Key, 6> weight_keys{"PriorityWeightAge",       "PriorityWeightAssoc",
                                         "PriorityWeightFairshare", "PriorityWeightJobSize",
                                         "PriorityWeightPartition", "PriorityWeightQOS"};

bool is_multifactor(const Cluster& cluster) {
  return !Values(cluster)["PriorityType"].has("priority/basic");
}

std::uint64_t weight_in(const Cluster& cluster, Key key) {
  return std::min<std::uint64_t>(Values(cluster)[key].number().value_or(0), 0xFFFF'FFFF);
}

std::uint64_t total_weight(const Cluster& cluster) {
  std::uint64_t total = 0;
  for (const Key key : weight_keys) total += weight_in(cluster, key);
  return total;
}

bool has_weights(const Cluster& cluster) {
  return total_weight(cluster) > 0 || cluster.setting("PriorityWeightTRES") != nullptr ||
         cluster.setting("PrioritySiteFactorPlugin") != nullptr;
}

/// Under priority/basic, another row speaks.
bool weighs(const Cluster& cluster, Key weight) {
  return !is_multifactor(cluster) || weight_in(cluster, weight) > 0;
}

// plugins/priority/multifactor/priority_multifactor.c: _get_priority_internal, init
constexpr auto dependencies = std::to_array<Dependency>({
    {.keys = {"PriorityWeightAge", "PriorityWeightAssoc", "PriorityWeightFairshare",
              "PriorityWeightJobSize", "PriorityWeightPartition", "PriorityWeightQOS",
              "PriorityWeightTRES", "PriorityFavorSmall"},
     .is_met = is_multifactor,
     .message = "{} has no effect under priority/basic",
     .effect = "jobs start in the order of submission",
     .help = "set PriorityType=priority/multifactor"},
    {.keys = {"PriorityWeightAge", "PriorityWeightFairshare", "PriorityWeightAssoc",
              "PriorityWeightQOS"},
     .is_met =
         [](const Cluster& cluster) { return has_database(cluster) || !is_multifactor(cluster); },
     .message = "{} has no effect without slurmdbd",
     .effect = "the age, fair share, association and QOS of a job do not count",
     .help = "set AccountingStorageType=accounting_storage/slurmdbd, or remove the weight"},
    {.keys = {"PriorityJobFactor"},
     .is_met =
         [](const Cluster& cluster) {
           return is_multifactor(cluster) && weighs(cluster, "PriorityWeightPartition");
         },
     .message = "{} has no effect without a PriorityWeightPartition",
     .effect = "jobs get the same priority in every partition",
     .help = "set PriorityWeightPartition, under priority/multifactor; PriorityTier orders "
             "partitions without it"},
    {.keys = {"PriorityFavorSmall"},
     .is_met = [](const Cluster& cluster) { return weighs(cluster, "PriorityWeightJobSize"); },
     .message = "{} has no effect without a PriorityWeightJobSize",
     .effect = "the size of a job does not count",
     .help = "set PriorityWeightJobSize"},
    {.keys = {"PriorityMaxAge"},
     .is_met = [](const Cluster& cluster) { return weighs(cluster, "PriorityWeightAge"); },
     .level = Level::note,
     .message = "{} has no effect without a PriorityWeightAge",
     .effect = "a job gains nothing by waiting",
     .help = "set PriorityWeightAge"},
    {.keys = {"PriorityDecayHalfLife", "FairShareDampeningFactor"},
     .is_met =
         [](const Cluster& cluster) {
           return !has_weights(cluster) || weighs(cluster, "PriorityWeightFairshare");
         },
     .level = Level::note,
     .message = "{} does not change priorities without a PriorityWeightFairshare",
     .effect = "past usage does not count",
     .help = "set PriorityWeightFairshare"},
    {.keys = {"PriorityType"},
     .word = "priority/multifactor",
     .is_met = has_weights,
     .message = "priority/multifactor has no weight above 0",
     .effect = "all jobs get the same priority, and start in the order of submission",
     .help = "set a weight, such as PriorityWeightJobSize or, with slurmdbd, PriorityWeightAge"},
    {.keys = {"PriorityWeightAge", "PriorityWeightFairshare", "PriorityWeightJobSize"},
     .is_met =
         [](const Cluster& cluster) {
           return !is_multifactor(cluster) || total_weight(cluster) > 10;
         },
     .level = Level::note,
     .message = "{} is too small to tell jobs apart",
     .effect = "each factor is between 0 and 1, and a priority is a whole number",
     .help = "use weights of 1000 or more"},
    {.keys = {"PriorityFlags"},
     .word = "SMALL_RELATIVE_TO_TIME",
     .is_met = [](const Cluster& cluster) { return weighs(cluster, "PriorityWeightJobSize"); },
     .message = "SMALL_RELATIVE_TO_TIME has no effect without a PriorityWeightJobSize",
     .effect = "the size of a job does not count",
     .help = "set PriorityWeightJobSize"},
    {.keys = {"FairShareDampeningFactor"},
     .is_met =
         [](const Cluster& cluster) {
           return Values(cluster)["PriorityFlags"].has("NO_FAIR_TREE") ||
                  weight_in(cluster, "PriorityWeightFairshare") == 0;
         },
     .level = Level::note,
     .message = "{} has no effect under Fair Tree",
     .effect = "users are ranked as if it were not set",
     .help = "remove it, or add NO_FAIR_TREE to PriorityFlags"},
    // plugins/priority/multifactor/priority_multifactor.c: set_priority_factors
    {.keys = {"PriorityWeightAge"},
     .is_met =
         [](const Cluster& cluster) {
           return !is_multifactor(cluster) || Values(cluster)["PriorityMaxAge"].number() != 0;
         },
     .message = "{} has no effect with PriorityMaxAge=0",
     .effect = "every job has the full age factor at once, so it gains nothing by waiting",
     .help = "0 does not mean unlimited: set PriorityMaxAge to a time, such as 7-0"},
    // common/assoc_mgr.c: assoc_mgr_tres_weighted
    {.keys = {"PriorityFlags"},
     .word = "MAX_TRES",
     .is_met =
         [](const Cluster& cluster) {
           return std::ranges::any_of(cluster.partitions, [](const Partition& each) {
             return each.entry.find("TRESBillingWeights") != nullptr;
           });
         },
     .level = Level::note,
     .message = "MAX_TRES has no effect, as no partition has TRESBillingWeights",
     .effect = "jobs are billed for their CPUs alone",
     .help = "set TRESBillingWeights on the partitions, or remove the option"},
});

/// Where all weights are small, a row of the table speaks.
void check_small_weight(const Cluster& cluster, Report& report) {
  constexpr std::uint64_t least = 10;
  if (!knows_settings(cluster) || !is_multifactor(cluster) || total_weight(cluster) <= 10 * least)
    return;
  for (const Key key : weight_keys) {
    const std::uint64_t weight = weight_in(cluster, key);
    if (weight == 0 || weight >= least) continue;
    report.add({.span = Values(cluster)[key].span(),
                .message = fmt::format("{}={} is too small to count beside the other weights",
                                       name_of(key), weight),
                .given_level = Level::note,
                .effect = fmt::format("it adds at most {} to the priority of a job", weight),
                .help = "give it a size like the others, or set it to 0"});
    return;
  }
}

void check(const Cluster& cluster, Report& report) {
  check_dependencies(cluster, dependencies, report);
  check_small_weight(cluster, report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "ignored-priority",
    .level = Level::warning,
    .summary = "A priority setting has no effect on the priority of jobs.",
    .why =
        "priority/basic, the default before 23.11, ignores all weights. priority/multifactor "
        "multiplies each factor by its weight, which is 0 unless it is set, and counts age, "
        "fair share and QOS only with slurmdbd.",
    .bad = {.slurm_conf = "PriorityType=priority/basic\n"
                          "PriorityWeightJobSize=1000\n"
                          "DefMemPerCPU=4000\n"
                          "NodeName=n[01-04] CPUs=16 RealMemory=64000\n"
                          "PartitionName=batch Nodes=ALL Default=YES\n"},
    .good = {.slurm_conf = "PriorityType=priority/multifactor\n"
                           "PriorityWeightJobSize=1000\n"
                           "DefMemPerCPU=4000\n"
                           "NodeName=n[01-04] CPUs=16 RealMemory=64000\n"
                           "PartitionName=batch Nodes=ALL Default=YES\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::ignored_priority
