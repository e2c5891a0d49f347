#include "tools/apply/change.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/base/text.hpp"
#include "parsers/host/this_host.hpp"

namespace slurmtopo::apply {

bool Policy::allows(std::string_view guard) const {
  return !guard.empty() && std::ranges::count(allowed, guard) > 0;
}

bool Circumstances::is_this_host(std::string_view name) const {
  return means_host(name, host_name);
}

bool PlannedChange::has_running_jobs() const {
  return live != nullptr && !std::ranges::all_of(live->jobs, &LiveJob::is_pending);
}

std::vector<LiveDifference> PlannedChange::loaded_differences(LiveDifference::Cause cause) const {
  const bool keeps_partitions = keeps_live_partitions(after);
  std::vector<LiveDifference> found;
  for (const LiveDifference& each : differences) {
    const bool is_kept =
        keeps_partitions && each.subject == LiveDifference::Subject::partition && !each.adds();
    if (each.cause == cause && !is_kept) found.push_back(each);
  }
  return found;
}

std::string some_ids(std::vector<std::string> ids) {
  constexpr std::size_t most = 20;
  std::ranges::sort(ids, natural_less);
  return printable(
      fmt::format("{}{}", fmt::join(std::span(ids).first(std::min(most, ids.size())), ", "),
                  ids.size() > most ? fmt::format(" and {} more", ids.size() - most) : ""));
}

std::string_view primary_host(const LiveConfig& config) {
  const std::string_view hosts = live_value(config.values, "SlurmctldHost");
  return hosts.substr(0, hosts.find_first_of("(,\n"));
}

}  // namespace slurmtopo::apply
