#include <fmt/format.h>

#include <algorithm>

#include "model/jobs/capacity.hpp"
#include "model/topology/resolved.hpp"
#include "parsers/hostlist/fold.hpp"
#include "tools/output/views/capacity.hpp"
#include "tools/output/wrap.hpp"

namespace slurmtopo::views {
namespace {

std::string fact(std::string_view label, std::string_view text) {
  constexpr std::size_t label_width = 17;
  return wrap(fmt::format("  {:{}}", label, label_width), text, label_width + 2);
}

std::string release_line(const Cluster& cluster, Palette palette) {
  return palette.paint(Tone::faint, fmt::format("Checked against Slurm {} ({}).",
                                                cluster.release.name(), cluster.release.reason())) +
         "\n";
}

std::string topology_phrase(const Cluster& cluster, const Partition& partition,
                            const Placement& placement) {
  if (!placement.why_ignored().empty()) {
    return fmt::format("not used: {}", placement.why_ignored());
  }
  const Topology* topology = cluster.topology_of(partition);
  if (topology == nullptr) return "none";
  std::string text(to_string(topology->kind));
  if (topology->is_block()) {
    text += fmt::format(", base size {}", resolve(cluster, *topology).base_size);
  }
  if (topology->name.value != "default") text += fmt::format(" ({})", quote(topology->name.value));
  return text;
}

std::string unavailable_fact(const Cluster& cluster, const PartitionStatus& status) {
  const NodeSet& nodes = status.unavailable;
  return nodes.empty() ? "" : fact("Unavailable", fold_briefly(nodes, cluster));
}

/// What follows these lines is about the idle cluster.
std::string now_facts(const Cluster& cluster, const PartitionStatus& status) {
  if (!status.busy) return {};
  const Placement now = status.placement(cluster, *status.busy);
  const auto largest = now.largest_job();
  return fact("Idle now",
              counted(now.nodes().size(), "node") +
                  (largest ? fmt::format("; the largest job on them has {}", *largest) : "")) +
         fact("Busy or reserved", counted(status.busy->size(), "node")) +
         "\n  Once all are idle:\n";
}

std::string size_facts(const Placement& placement, bool is_whole) {
  std::string text;
  const auto [least, most] = placement.limits();
  if (least > 1) text += fact("MinNodes", std::to_string(least));
  if (most < SizeRange().last) text += fact("MaxNodes", std::to_string(most));
  const auto largest = placement.largest_job();
  if (!largest)
    return text + fact("Largest job", fmt::format("unknown: {}", placement.why_not_modelled()));

  constexpr std::size_t most_ranges = 24;
  const JobSizes sizes = placement.sizes();
  const bool may_be_larger = !sizes.unknown.empty() && sizes.unknown.back().last > *largest;
  text += fact("Largest job", counted(*largest, "node") + (may_be_larger ? " or more" : ""));
  text +=
      fact(is_whole ? "Can never start" : "Cannot start",
           sizes.impossible.empty() ? "none" : "-N " + to_string(sizes.impossible, most_ranges));
  if (!sizes.unknown.empty()) {
    text += fact("Not worked out",
                 fmt::format("-N {}: ask about one with --nodes", to_string(sizes.unknown)));
  }
  return text;
}

std::string segment_table(const Cluster& cluster, const Partition& partition,
                          const Placement& placement, Palette palette) {
  const std::vector<SegmentUse> uses = segment_uses(cluster, partition, placement);
  if (uses.empty()) return {};
  std::string text = "\n  --segment   usable  stranded\n";
  for (const auto& [segment, usable, stranded, is_recommended] : uses) {
    const std::string row = fmt::format("  {:>9}{:>9}{:>10}", segment, usable, stranded);
    text += (is_recommended ? palette.paint(Tone::good, row + "  recommended") : row) + "\n";
  }
  return text;
}

std::string split_table(const Cluster& cluster, const std::vector<Share>& split) {
  std::size_t width = 0;
  for (const Share& share : split) width = std::max(width, share.unit.size());
  std::string text;
  for (const auto& [unit, nodes] : split) {
    text += fmt::format("  {:{}} {:>4}  {}\n", printable(unit), width, nodes.size(),
                        fold_briefly(nodes, cluster));
  }
  return text;
}

}  // namespace

std::string capacity_text(const Cluster& cluster, std::span<const PartitionStatus> partitions,
                          Palette palette) {
  std::string text;
  for (const PartitionStatus& status : partitions) {
    const Partition& partition = *status.partition;
    const Placement placement = status.placement(cluster);
    text += palette.paint(Tone::strong, "Partition " + printable(partition.name.value)) + "\n";
    if (status.state != PartitionState::up) {
      text += fact("State",
                   std::string(to_string(status.state)) + ": the following applies once it is UP");
    }
    text += fact("Topology", topology_phrase(cluster, partition, placement));
    text += fact("Available", counted(placement.nodes().size(), "node"));
    text += unavailable_fact(cluster, status);
    text += now_facts(cluster, status);
    text += size_facts(placement, status.unavailable.empty());
    text += segment_table(cluster, partition, placement, palette) + "\n";
  }
  return text + release_line(cluster, palette);
}

Outcome best_outcome(std::span<const Answer> answers) {
  for (const Outcome outcome : {Outcome::starts, Outcome::unknown}) {
    const auto has_it = [&](const Answer& answer) { return answer.verdict.outcome == outcome; };
    if (std::ranges::any_of(answers, has_it)) return outcome;
  }
  return Outcome::cannot_start;
}

std::string answers_text(const Cluster& cluster, JobShape job, std::span<const Answer> answers,
                         Palette palette) {
  std::string options = fmt::format("-N {}", job.nodes);
  if (job.segment > 0) options += fmt::format(" --segment={}", job.segment);
  std::string text;
  for (const auto& [status, verdict, now] : answers) {
    std::string outcome = palette.paint(Tone::caution, "may or may not fit");
    if (verdict.outcome == Outcome::starts) outcome = palette.paint(Tone::good, "fits");
    if (verdict.outcome == Outcome::cannot_start)
      outcome = palette.paint(Tone::bad, "does not fit");
    const bool must_wait =
        now && verdict.outcome == Outcome::starts && now->outcome != Outcome::starts;
    if (must_wait)
      outcome = palette.paint(
          Tone::caution, now->outcome == Outcome::unknown ? "may not fit now" : "does not fit now");
    if (now && now->outcome == Outcome::starts) outcome = palette.paint(Tone::good, "fits now");
    text +=
        fmt::format("{} {} in partition {}{}\n", options, outcome,
                    quote(status.partition->name.value), must_wait ? ", but fits once idle" : "");
    if (must_wait)
      text += fact("Now", now->reason) +
              fact("Busy or reserved", fold_briefly(status.busy.value_or(NodeSet()), cluster));
    const Fit& shown = now && now->outcome == Outcome::starts ? *now : verdict;
    text +=
        fact(must_wait ? "Once idle" : "Because", shown.reason) + unavailable_fact(cluster, status);
    if (!shown.split.empty()) text += "\n" + split_table(cluster, shown.split);
    text += '\n';
  }
  return text + release_line(cluster, palette);
}

}  // namespace slurmtopo::views
