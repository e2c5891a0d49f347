#include <fmt/format.h>

#include <map>

#include "parsers/hostlist/fold.hpp"
#include "tools/apply/live_differences.hpp"
#include "tools/diff/value_changes.hpp"

namespace slurmtopo::apply {
namespace {

std::string describe_values(Section section, const LiveDifference& difference,
                            const Release& release) {
  if (difference.key.empty()) return difference.adds() ? "would be added" : "would be removed";
  const plan::ValueChange value =
      plan::change_of_texts(section, difference.key, difference.live, difference.written, release);
  // scontrol prints 01:00:00 where the file may say 60.
  const Form form = traits_of(section, Key(difference.key), release).form;
  const bool is_time = form == Form::minutes || form == Form::seconds;
  const auto shown = [is_time](const std::string& text, const std::string& reading) -> std::string {
    if (text.empty()) return "none";
    return quote(text) + (is_time && !reading.empty() ? " (" + reading + ")" : "");
  };
  return fmt::format("{} would go from {} to {}", difference.key,
                     shown(difference.live, value.reading_before),
                     shown(difference.written, value.reading_after));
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
