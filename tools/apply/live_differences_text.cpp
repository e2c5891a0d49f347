#include <fmt/format.h>

#include <map>

#include "parsers/hostlist/fold.hpp"
#include "tools/apply/live_differences.hpp"

namespace slurmtopo::apply {
namespace {

std::string describe_values(const LiveDifference& difference) {
  if (difference.key.empty())
    return difference.live.empty() ? "would be added" : "would be removed";
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : quote(value); };
  return fmt::format("{} would go from {} to {}", difference.key, shown(difference.live),
                     shown(difference.written));
}

}  // namespace

std::vector<std::string> describe(const std::vector<LiveDifference>& differences,
                                  const Release& release) {
  std::vector<std::string> lines;
  std::map<std::string, std::vector<std::string_view>> nodes;
  for (const LiveDifference& difference : differences) {
    if (difference.subject == LiveDifference::Subject::node) {
      nodes[describe_values(difference)].push_back(difference.name);
    } else if (difference.subject == LiveDifference::Subject::partition) {
      lines.push_back(
          fmt::format("partition {}: {}", quote(difference.name), describe_values(difference)));
    } else if (difference.subject == LiveDifference::Subject::file) {
      lines.push_back(printable(difference.name) + " would change");
    } else {
      const bool is_cgroup = difference.subject == LiveDifference::Subject::cgroup;
      lines.push_back(printable(difference.key) + (is_cgroup ? " in cgroup.conf" : "") +
                      " would change");
    }
  }
  for (const auto& [values, names] : nodes) {
    lines.push_back(fmt::format("{}: {}", fold_briefly(names, release), values));
  }
  return lines;
}

}  // namespace slurmtopo::apply
