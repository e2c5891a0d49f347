#include <fmt/format.h>

#include <map>

#include "parsers/hostlist/fold.hpp"
#include "tools/apply/live_differences.hpp"
#include "tools/diff/value_changes.hpp"

namespace slurmtopo::apply {
namespace {

std::string shown_side(const std::string& text, const std::string& reading) {
  if (text.empty()) return "none";
  return quote(text) + (reading.empty() ? "" : " (" + reading + ")");
}

std::string describe_values(Section section, const LiveDifference& difference,
                            const Release& release) {
  if (difference.key.empty()) return difference.adds() ? "would be added" : "would be removed";
  const plan::ValueChange value =
      plan::change_of_texts(section, difference.key, difference.live, difference.written, release);
  return fmt::format("{} would go from {} to {}", difference.key,
                     shown_side(difference.live, value.reading_before),
                     shown_side(difference.written, value.reading_after));
}

}  // namespace

std::vector<std::string> describe(const std::vector<LiveDifference>& differences,
                                  const Release& release) {
  std::vector<std::string> lines;
  std::map<std::string, std::vector<std::string_view>> nodes;
  for (const LiveDifference& difference : differences) {
    if (difference.subject == LiveDifference::Subject::node) {
      nodes[describe_values(Section::node, difference, release)].push_back(difference.name);
    } else if (difference.subject == LiveDifference::Subject::partition) {
      lines.push_back(fmt::format("partition {}: {}", quote(difference.name),
                                  describe_values(Section::partition, difference, release)));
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
