#include "tools/diff/formats.hpp"
#include "tools/diff/jobs/job_sections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "parsers/hostlist/fold.hpp"
#include "tools/output/markdown.hpp"
#include "tools/output/reports/text.hpp"
#include "tools/output/wrap.hpp"

namespace slurmtopo::plan {
namespace {

Change change_of(const ValueChange& value) {
  if (!value.before) return Change::added;
  return value.after ? Change::changed : Change::removed;
}

/// "-defer +bf_continue". Empty where only the order changes, or a hidden part.
std::string changed_words(std::string_view before, std::string_view after) {
  std::vector<std::string> changes;
  const auto add_missing = [&changes](char sign, std::string_view list, std::string_view other) {
    const auto others = split(other);
    const std::set<std::string_view> kept(others.begin(), others.end());
    for (const std::string_view word : split(list)) {
      if (!kept.contains(word)) changes.push_back(fmt::format("{}{}", sign, word));
    }
  };
  add_missing('-', before, after);
  add_missing('+', after, before);
  return fmt::to_string(fmt::join(changes, " "));
}

std::string value_text(const ValueChange& value) {
  const auto side = [](const std::optional<std::string>& text, const std::string& reading) {
    return printable(text.value_or("")) + (reading.empty() ? "" : " (" + reading + ")");
  };
  const std::string key = printable(value.key);
  const std::string before = side(value.before, value.reading_before);
  const std::string after = side(value.after, value.reading_after);
  if (!value.before) return fmt::format("{}: {}", key, after);
  if (!value.after) return fmt::format("{}: {}, now unset", key, before);
  if (before == after) return fmt::format("{}: {} (the hidden part changes)", key, after);
  const bool is_long_list = value.is_list && (before + after).find(',') != std::string::npos;
  const std::string words = is_long_list ? changed_words(before, after) : "";
  return words.empty() ? fmt::format("{}: {} -> {}", key, before, after)
                       : fmt::format("{}: {}", key, words);
}

struct TextSection {
  std::string heading;
  std::string lines;
};

class DiffWriter {
 public:
  DiffWriter(const Diff& diff, Palette palette) : diff_(&diff), palette_(palette) {}

  std::vector<TextSection> write() {
    for (const TopologyDiff& topology : diff_->topologies) write_topology(topology);
    write_values("slurm.conf", diff_->settings);
    write_nodes();
    heading_ = "Partitions";
    for (const GroupChange& group : diff_->partitions) write_group("partition", group);
    for (const GroupChange& group : diff_->node_sets) write_group("NodeSet", group);
    write_values("gres.conf", diff_->gres_settings);
    write_values("cgroup.conf", diff_->cgroup_settings);
    for (const GroupChange& file : diff_->other_files) {
      if (file.change == Change::changed) write_values(file.name, file.values);
      if (file.change == Change::added) write_values(file.name + " (added)", file.values);
    }
    heading_ = "Other files";
    for (const GroupChange& file : diff_->other_files) {
      if (!file.values.empty() && file.change != Change::removed) continue;
      line(file.change, fmt::format("{} is {}", file.name, to_string(file.change)));
    }
    heading_ = "Needs a restart of slurmctld and every slurmd";
    for (const std::string& key : diff_->needs_restart)
      line(Change::changed, key == "NodeName" ? "the set of nodes" : printable(key));
    heading_ = "No node will have";
    for (const std::string& name : diff_->features_gone) {
      line(Change::removed, "feature " + printable(name));
    }
    for (const std::string& name : diff_->gres_gone)
      line(Change::removed, "GRES " + printable(name));
    write_largest_jobs();
    for (const JobSection& section : job_sections(*diff_)) {
      heading_ = section.heading;
      for (const auto& [change, text, is_command] : section.lines) line(change, text, is_command);
    }
    write_findings();
    return std::move(sections_);
  }

 private:
  /// A heading is printed with its first line.
  void begin_section() {
    if (!heading_.empty()) sections_.push_back({std::exchange(heading_, {})});
  }

  void line(std::optional<Change> change, std::string_view text, bool is_command = false) {
    constexpr std::array<std::string_view, 3> signs{"  + ", "  - ", "  ~ "};
    constexpr std::array tones{Tone::good, Tone::bad, Tone::caution};
    constexpr std::size_t indent = 6;
    begin_section();
    if (!change) {
      sections_.back().lines +=
          is_command ? fmt::format("      {}\n", text) : wrap("    ", text, indent);
      return;
    }
    const auto index = static_cast<std::size_t>(*change);
    const std::string_view sign = signs.at(index);
    const std::string lines =
        is_command ? std::string(sign).append(text) : wrap(sign, text, indent);
    for (const std::string_view part : split(lines, "\n")) {
      sections_.back().lines += palette_.paint(tones.at(index), part) + '\n';
    }
  }

  [[nodiscard]] std::string listed(const NodeSet& nodes) const {
    return fold_briefly(diff_->names.of(nodes), diff_->release);
  }
  [[nodiscard]] std::string listed(const std::vector<std::string>& names) const {
    if (names.empty()) return "none";
    return fold_briefly(std::vector<std::string_view>(names.begin(), names.end()), diff_->release);
  }
  [[nodiscard]] std::string with_count(const NodeSet& nodes) const {
    if (nodes.size() <= 1) return nodes.empty() ? "no nodes" : listed(nodes);
    return fmt::format("{} ({})", listed(nodes), counted(nodes.size(), "node"));
  }

  void write_values(std::string heading, std::span<const ValueChange> values) {
    heading_ = std::move(heading);
    for (const ValueChange& value : values) line(change_of(value), value_text(value));
  }

  void write_group(std::string_view noun, const GroupChange& group) {
    const std::string name = fmt::format("{} {}", noun, printable(group.name));
    if (group.change != Change::changed) {
      const NodeSet nodes = group.nodes_added | group.nodes_removed;
      std::string text = name + ":";
      if (!nodes.empty() || group.values.empty()) text += " " + with_count(nodes);
      for (const ValueChange& value : group.values) {
        text += printable(fmt::format(" {}={}", value.key, value.after.value_or("")));
      }
      line(group.change, text);
      return;
    }
    if (!group.old_name.empty()) {
      line(Change::changed, fmt::format("{} {} is renamed to {}", noun, printable(group.old_name),
                                        printable(group.name)));
    }
    if (!group.nodes_added.empty()) {
      line(Change::added, name + " gains " + with_count(group.nodes_added));
    }
    if (!group.nodes_removed.empty()) {
      line(Change::removed, name + " loses " + with_count(group.nodes_removed));
    }
    for (const ValueChange& value : group.values) {
      line(change_of(value), name + ": " + value_text(value));
    }
  }

  void write_move(const Move& move) {
    const std::string nodes = with_count(move.nodes);
    if (move.from.empty()) {
      line(Change::added, fmt::format("{} added to {}", nodes, printable(move.to)));
    } else if (move.to.empty()) {
      line(Change::removed, fmt::format("{} removed from {}", nodes, printable(move.from)));
    } else {
      line(Change::changed,
           fmt::format("{} moved from {} to {}", nodes, printable(move.from), printable(move.to)));
    }
  }

  /// One block put in front regroups every aggregate: a few of each size tell the story.
  void write_regrouped(std::span<const Regrouping> all) {
    constexpr std::size_t most_shown = 3;
    while (!all.empty()) {
      const std::uint64_t size = all.front().size;
      const auto count = static_cast<std::size_t>(std::ranges::count(all, size, &Regrouping::size));
      for (const Regrouping& one : all.first(std::min(count, most_shown))) {
        line(Change::changed, fmt::format("aggregate of {} regrouped: {} -> {}", size,
                                          listed(one.before), listed(one.after)));
      }
      if (count > most_shown) {
        line(Change::changed, fmt::format("{} of {} regrouped",
                                          counted(count - most_shown, "more aggregate"), size));
      }
      all = all.subspan(count);
    }
  }

  void write_topology(const TopologyDiff& topology) {
    const bool is_named = topology.format == TopologyFormat::yaml;
    heading_ = fmt::format("{}: {} topology{}{}", file_name(topology.format),
                           to_string(topology.kind), is_named ? " " + quote(topology.name) : "",
                           topology.is_read ? "" : ", which Slurm does not read");
    if (topology.change != Change::changed) {
      line(topology.change, topology.change == Change::added ? "the whole topology is new"
                                                             : "the whole topology is removed");
    }
    for (const ValueChange& value : topology.values) line(change_of(value), value_text(value));
    for (const GroupChange& unit : topology.units) {
      const bool was_other_kind =
          unit.change == Change::removed &&
          std::ranges::count(topology.values, "type", &ValueChange::key) > 0;
      write_group(was_other_kind ? "former" : unit_noun(topology.kind), unit);
    }
    for (const Move& move : topology.moves) write_move(move);
    if (!topology.reordered.empty()) {
      line(Change::changed, "the order changes for " + listed(topology.reordered));
    }
    write_regrouped(topology.regrouped);
    std::vector<std::string> totals;
    for (const auto& [nodes, verb] :
         {std::pair(&topology.nodes_added, "added"), std::pair(&topology.nodes_removed, "removed"),
          std::pair(&topology.nodes_moved, "moved")}) {
      if (!nodes->empty()) totals.push_back(counted(nodes->size(), "node") + " " + verb);
    }
    if (!totals.empty()) line(std::nullopt, fmt::format("total: {}", fmt::join(totals, ", ")));
  }

  void write_nodes() {
    heading_ = "Nodes";
    if (!diff_->nodes_added.empty()) line(Change::added, with_count(diff_->nodes_added));
    if (!diff_->nodes_removed.empty()) line(Change::removed, with_count(diff_->nodes_removed));
    for (const auto& [nodes, value] : diff_->nodes) {
      line(change_of(value), listed(nodes) + ": " + value_text(value));
    }
  }

  void write_largest_jobs() {
    constexpr std::size_t few = 5;
    heading_ = "Largest job";
    const auto size = [](std::optional<std::uint32_t> nodes) {
      return nodes ? counted(*nodes, "node") : "unknown";
    };
    for (const auto& [partition, before, after] : diff_->largest_jobs) {
      const std::string place = partition.empty() ? "" : "partition " + printable(partition) + ": ";
      if (!before) {
        line(std::nullopt, place + size(after));
      } else if (before != after) {
        line(Change::changed, fmt::format("{}{} -> {}", place, size(before), size(after)));
      } else if (diff_->largest_jobs.size() <= few) {
        line(std::nullopt, place + size(after) + ", as before");
      }
    }
  }

  void write_findings() {
    heading_ = "Findings cleared";
    for (const lint::Finding& finding : diff_->findings_cleared.findings) {
      line(std::nullopt, lint::brief_text(finding));
    }
    const auto& [cluster, added, stand_in] = diff_->findings_added;
    if (added.empty()) return;
    heading_ = "Findings added";
    begin_section();
    sections_.back().lines += lint::text_report({cluster, added, stand_in}, palette_);
  }

  const Diff* diff_;
  Palette palette_;
  std::string heading_;
  std::vector<TextSection> sections_;
};

}  // namespace

std::string diff_text(const Diff& diff, Palette palette) {
  std::string text;
  for (const auto& [heading, lines] : DiffWriter(diff, palette).write()) {
    text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n", palette.paint(Tone::strong, heading),
                        lines);
  }
  return text;
}

std::string diff_markdown(const Diff& diff) {
  std::string text = diff.empty() ? "No difference.\n\n" : "";
  for (const auto& [heading, lines] : DiffWriter(diff, {}).write()) {
    // A sign is coloured only in the first column.
    const bool is_indented = lines.starts_with("  ");
    std::string block;
    for (const std::string_view line : split(lines, "\n"))
      block.append(line.substr(line.starts_with("  ") ? 2 : 0)) += '\n';
    text +=
        fmt::format("### {}\n\n{}\n", markdown_text(heading),
                    is_indented ? markdown_block("diff", block) : markdown_block("text", lines));
  }
  return text + fmt::format("Checked against Slurm {} ({}).\n", diff.release.name(),
                            diff.release.reason());
}

std::string_view to_string(Change change) {
  constexpr std::array<std::string_view, 3> words{"added", "removed", "changed"};
  return words.at(static_cast<std::size_t>(change));
}

}  // namespace slurmtopo::plan
