#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "lint/engine/folded_findings.hpp"
#include "lint/engine/rule.hpp"
#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"
#include "model/cluster/values.hpp"
#include "model/jobs/reason.hpp"
#include "model/schema/key_table.hpp"

namespace slurmtopo::lint::wrong_unit {
namespace {

void check_time_limit(const Field* field, FoldedFindings& findings) {
  if (field == nullptr || field->value.find('-') != std::string_view::npos) return;
  const auto parts = split(field->value, ":");
  const auto first = parts.empty() ? std::nullopt : parse_decimal(parts.front());
  if (!first || first == 0U || parts.size() > 2) return;
  const std::string_view key = name_of(field->key);
  const bool is_days_in_hours = *first % 24 == 0 && *first % 60 != 0 && *first / 24 <= 14;
  if (parts.size() == 2 && (is_days_in_hours || *first % 5 != 0)) {
    const std::uint64_t second = parse_decimal(parts.back()).value_or(0);
    findings.add(
        {.span = field->span,
         .message =
             fmt::format("{}={} is minutes and seconds, not hours", key, printable(field->value)),
         .given_level = is_days_in_hours ? Level::warning : Level::note,
         .effect = fmt::format("jobs get about {}", counted(*first, "minute")),
         .help = fmt::format("write {0}:{1:02}:00 for hours, or 00:{0:02}:{1:02} for minutes",
                             *first, second)});
  } else if (parts.size() == 1 && (is_days_in_hours || *first % 86400 == 0)) {
    findings.add({.span = field->span,
                  .message = fmt::format("{}={} is in minutes, not {}", key, *first,
                                         is_days_in_hours ? "hours" : "seconds"),
                  .given_level = Level::note,
                  .effect = fmt::format("jobs get {}",
                                        jobs::time_text(static_cast<jobs::Count>(
                                            std::min<std::uint64_t>(*first, jobs::no_limit)))),
                  .help = "write it as DAYS-HOURS or HOURS:MINUTES:SECONDS"});
  }
}

void check_period(const Value& period, FoldedFindings& findings) {
  const auto minutes = parse_decimal(period.text);
  if (!period.is_set() || !minutes || minutes == 0U || minutes > 31U) return;
  findings.add(
      {.span = period.span(),
       .message = fmt::format("{}={} is in minutes, not days", name_of(period.key), *minutes),
       .effect = "priorities look back only that long",
       .help = fmt::format("write {}-0 for days", *minutes)});
}

/// Sites keep records for whole years, and seldom for more than ten.
void check_retention(const Value& kept, FoldedFindings& findings) {
  if (kept.form != Form::retention || kept.spec == nullptr) return;
  const std::uint64_t months = parse_decimal(kept.text).value_or(0);
  const bool is_decades = months > 120;
  if (!is_decades && (months < 30 || months % 12 == 0)) return;
  findings.add({.span = kept.span(),
                .message = fmt::format("{}={} is in months, not days", kept.spec->name, months),
                .given_level = is_decades ? Level::warning : Level::note,
                .effect = "slurmdbd keeps these records for about " + counted(months / 12, "year"),
                .help = fmt::format("write {0}days or {0}months", months)});
}

void check_job_memory(const Values& values, FoldedFindings& findings) {
  // No shell runs in less.
  constexpr std::uint64_t least = 33;
  for (const Key key : std::array<Key, 5>{"DefMemPerCPU", "DefMemPerNode", "DefMemPerGPU",
                                          "MaxMemPerCPU", "MaxMemPerNode"}) {
    const Field* field = values.find(key);
    const std::uint64_t size = number_of(field).value_or(0);
    if (size == 0 || size >= (key == "MaxMemPerNode" ? 8 * least : least)) continue;
    findings.add(
        {.span = field->span,
         .message = fmt::format("{}={} is in megabytes, not gigabytes", name_of(key), size),
         .effect = fmt::format("jobs get {} MB", size),
         .help = fmt::format("write {} for {} GB", size * 1024, size)});
  }
}

void check_node_memory(const NodeKind& kind, FoldedFindings& findings) {
  const Field* field = kind.entry.find("RealMemory");
  if (!number_of(field)) return;
  const std::uint64_t per_cpu = kind.real_memory / std::max(kind.layout.cpus, 1U);
  const bool is_tiny = kind.real_memory < 1000 && per_cpu <= 32;
  const bool is_huge = kind.real_memory >= 2'000'000 && per_cpu >= 500'000;
  if (!is_tiny && !is_huge) return;
  findings.add({.span = field->span,
                .message = fmt::format("RealMemory={} is in megabytes, not {}", kind.real_memory,
                                       is_tiny ? "gigabytes" : "kilobytes or bytes"),
                .nodes = kind.nodes,
                .effect = is_tiny ? "a job that asks for more cannot run on the nodes"
                                  : "the nodes are drained unless they have that much",
                .help = "set it a little below the value that 'slurmd -C' prints on a node"});
}

/// common/slurm_protocol_defs.c: slurm_get_tres_weight_array
void check_billing(const Field* field, FoldedFindings& findings) {
  if (field == nullptr) return;
  for (const std::string_view item : split(field->value)) {
    if (!starts_with_ignoring_case(item, "mem=")) continue;
    const std::string weight(item.substr(4));
    if (after_leading_real(weight) != "" || std::strtod(weight.c_str(), nullptr) < 0.05) continue;
    findings.add({.span = field->span_of(item),
                  .message = "the billing weight of memory is per megabyte",
                  .effect = "memory makes up nearly all of a job's bill",
                  .help = fmt::format("write {}G to bill per gigabyte", printable(item))});
  }
}

/// A key whose small values make sense only in a larger unit.
struct SmallValue {
  Section section = Section::global;
  Key key;
  double most = 0;
  Level level = Level::warning;
  std::string_view unit;
  std::string_view effect;
};

constexpr auto small_values = std::to_array<SmallValue>({
    {Section::cgroup, "AllowedRAMSpace", 2, Level::warning, "a percentage, not a factor",
     "a job is killed long before it has used its memory"},
    {Section::cgroup, "MaxRAMPercent", 1, Level::warning, "a percentage, not a fraction",
     "no job can use more than a hundredth of a node's memory"},
    {Section::cgroup, "AllowedKmemSpace", 100, Level::warning, "in bytes, not a percentage",
     "jobs get the least kernel memory that MinKmemSpace allows"},
    {Section::node, "MemSpecLimit", 32, Level::warning, "in megabytes, not gigabytes",
     "almost no memory is reserved for slurmd and the system"},
    {Section::global, "HealthCheckInterval", 9, Level::note, "in seconds, not minutes",
     "the health check runs almost without a pause"},
    {Section::global, "InactiveLimit", 9, Level::note, "in seconds, not minutes",
     "an interactive job is killed if its srun or salloc is slow to answer"},
    {Section::global, "SlurmdTimeout", 9, Level::note, "in seconds, not minutes",
     "a node that is slow to answer is set DOWN, and loses its jobs"},
    {Section::global, "SuspendTime", 20, Level::note, "in seconds, not minutes",
     "a node is powered down as soon as its job ends"},
});

void check_small_values(const Values& values, FoldedFindings& findings) {
  for (const SmallValue& row : small_values) {
    const Field* field = row.section == values.section() ? values.find(row.key) : nullptr;
    if (field == nullptr || after_leading_real(field->value) != "" ||
        find_key(row.section, row.key, values.cluster().release) == nullptr)
      continue;
    const double number = std::strtod(std::string(field->value).c_str(), nullptr);
    if (number <= 0 || number > row.most) continue;
    findings.add(
        {.span = field->span,
         .message = fmt::format("{}={} is {}", name_of(row.key), printable(field->value), row.unit),
         .given_level = row.level,
         .effect = std::string(row.effect),
         .help = "if you meant the other unit, convert the number"});
  }
}

void check(const Cluster& cluster, Report& report) {
  FoldedFindings findings;
  check_small_values(Values(cluster), findings);
  check_small_values(Values(cluster, Section::cgroup, cluster.cgroup_conf), findings);
  const Values settings(cluster);
  check_job_memory(settings, findings);
  check_period(settings["PriorityDecayHalfLife"], findings);
  check_period(settings["PriorityMaxAge"], findings);
  for (const Partition& partition : cluster.partitions) {
    check_time_limit(partition.entry.find("MaxTime"), findings);
    check_time_limit(partition.entry.find("DefaultTime"), findings);
    check_job_memory(Values(cluster, partition), findings);
    check_billing(partition.entry.find("TRESBillingWeights"), findings);
  }
  for (const NodeKind& kind : cluster.node_kinds) {
    check_node_memory(kind, findings);
    check_small_values(Values(cluster, kind), findings);
  }
  const Values database = values_of(cluster, "slurmdbd.conf");
  for (const Key key : database.written_keys()) check_retention(database[key], findings);
  findings.move_to(report);
}

}  // namespace

extern constinit const Rule rule{
    .id = "wrong-unit",
    .level = Level::warning,
    .summary = "A time or an amount of memory was probably meant in another unit.",
    .why =
        "Slurm reads 24:00 as minutes and seconds, a time without a colon as minutes, a purge time "
        "without a unit as months, and memory "
        "and its billing weight in megabytes. lint reports values that make far more sense in "
        "another unit. A time that may be intentional is only a note.",
    .bad = {.slurm_conf = "DefMemPerCPU=4000\n"
                          "NodeName=n[01-04] CPUs=16 RealMemory=64000\n"
                          "PartitionName=batch Nodes=ALL Default=YES MaxTime=24:00\n"},
    .good = {.slurm_conf = "DefMemPerCPU=4000\n"
                           "NodeName=n[01-04] CPUs=16 RealMemory=64000\n"
                           "PartitionName=batch Nodes=ALL Default=YES MaxTime=24:00:00\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::wrong_unit
