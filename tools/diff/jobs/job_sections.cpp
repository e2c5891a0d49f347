#include "tools/diff/jobs/job_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "model/base/text.hpp"

namespace slurmtopo::plan {
namespace {

JobSection::Line command_line(std::optional<Change> change, std::string_view options) {
  return {change, options.empty() ? "sbatch" : "sbatch " + printable(options), true};
}

JobSection example_section(std::string heading, Change change,
                           std::span<const JobExample> examples) {
  const bool is_loss = change == Change::removed;
  const std::size_t shown = std::min<std::size_t>(examples.size(), is_loss ? 12 : 4);
  JobSection section{std::move(heading)};
  for (const JobExample& job : examples.first(shown)) {
    const bool is_refused = job.verdict == jobs::Verdict::refused;
    const std::string_view now = is_refused ? "refused" : "pending forever";
    section.lines.push_back(command_line(change, job.options));
    section.lines.push_back({{}, fmt::format("{}{}: {}", is_loss ? "" : "was ", now, job.reason)});
  }
  if (examples.size() > shown) {
    section.lines.push_back({change, fmt::format("{}, which --format json lists",
                                                 counted(examples.size() - shown, "more job"))});
  }
  return section;
}

/// "3 jobs (1.5%)". Some never reads as none, nor most as all.
std::string share_text(std::uint64_t some, std::uint64_t all) {
  double percent = 100.0 * static_cast<double>(some) / static_cast<double>(all);
  if (some > 0 && some < all) percent = std::clamp(percent, 0.01, 99.99);
  return fmt::format("{} ({:.4g}%)", counted(some, "job"), std::round(percent * 100) / 100);
}

JobSection replay_section(const Replay& replay) {
  JobSection section{fmt::format("Replay of {} from {}", counted(replay.jobs, "job"), replay.file)};
  const auto add = [&](Change change, std::string_view fate,
                       const std::vector<ReplayGroup>& groups) {
    section.lines.push_back(
        {change, fmt::format("{} {}", share_text(jobs_in(groups), replay.jobs), fate)});
    for (const ReplayGroup& group : groups) {
      std::string text =
          fmt::format("{}: {}, such as {}", share_text(group.jobs, replay.jobs), group.cause,
                      group.id.empty() ? fmt::format("line {}", group.line) : "job " + group.id);
      if (change == Change::removed) text += ": " + group.reason;
      section.lines.push_back({{}, std::move(text)});
      if (change == Change::removed) section.lines.push_back(command_line({}, group.options));
    }
  };
  add(replay.lost.empty() ? Change::changed : Change::removed, "would no longer start",
      replay.lost);
  if (!replay.starting_with_neither.empty()) {
    add(Change::changed, "would start with neither config", replay.starting_with_neither);
  }
  if (!replay.not_judged.empty()) add(Change::changed, "could not be checked", replay.not_judged);
  section.lines.push_back(
      {Change::added, share_text(replay.starting, replay.jobs) + " would start"});
  return section;
}

}  // namespace

std::vector<JobSection> job_sections(const Diff& diff) {
  std::vector<JobSection> sections{
      example_section("Jobs that no longer start", Change::removed, diff.jobs.lost),
      example_section("Jobs that now start", Change::added, diff.jobs.gained)};
  JobSection gaps{"Not checked"};
  for (const std::string& gap : diff.jobs.not_checked) gaps.lines.push_back({{}, gap});
  if (diff.replay) {
    sections.push_back(replay_section(*diff.replay));
    for (const std::string& gap : diff.replay->not_checked)
      gaps.lines.push_back({{}, "in the replay, " + gap});
  }
  sections.push_back(std::move(gaps));
  return sections;
}

}  // namespace slurmtopo::plan
