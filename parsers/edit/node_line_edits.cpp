#include "parsers/edit/node_line_edits.hpp"

#include <fmt/format.h>

#include <map>

#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo {
namespace {

/// The keys that give each node of a line a value of its own, with those values.
using ListsByNode = std::vector<std::pair<const Field*, std::vector<std::string>>>;

std::optional<ListsByNode> lists_by_node(const NodeLine& line, const Release& release) {
  if (line.entry.value("Port").find_first_of(",-") != std::string_view::npos) return std::nullopt;
  ListsByNode lists;
  for (const Key key : {Key("NodeName"), Key("NodeHostname"), Key("NodeAddr"), Key("BcastAddr")}) {
    const Field* field = line.entry.record->find(key);
    if (field == nullptr) continue;
    std::vector<std::string> values;
    expand_hostlist(field->value, release,
                    [&values](std::string_view value) { values.emplace_back(value); });
    if (values.size() == line.nodes.end - line.nodes.begin) {
      lists.emplace_back(field, std::move(values));
    } else if (values.size() != 1) {
      return std::nullopt;
    }
  }
  return lists;
}

/// The line as it would be for some of its nodes.
std::string part_of_line(const Cluster& cluster, const NodeLine& line, Span whole,
                         const ListsByNode& lists, const NodeSet& nodes, std::uint32_t weight) {
  std::vector<Edit> edits;
  for (const auto& [field, values] : lists) {
    std::vector<std::string_view> kept;
    for (const NodeId node : nodes) kept.emplace_back(values[node - line.nodes.begin]);
    edits.push_back({field->span, fold_in_order(kept)});
  }
  if (weight != cluster.node_kinds[line.kind].weight) {
    edits.push_back(set_key(cluster.sources, *line.entry.record, "Weight", std::to_string(weight)));
  }
  for (Edit& edit : edits) {
    edit.span.begin -= whole.begin;
    edit.span.end -= whole.begin;
  }
  return apply_edits(cluster.sources.text(whole), std::move(edits));
}

std::optional<Edit> split_by_weight(const Cluster& cluster, const NodeLine& line,
                                    const std::map<std::uint32_t, NodeSet>& by_weight) {
  const auto lists = lists_by_node(line, cluster.release);
  if (!lists) return std::nullopt;
  const Record& record = *line.entry.record;
  Edit edit{
      {record.span.file, record.span.begin, record.fields.back().whole_span(cluster.sources).end}};
  for (const auto& [weight, nodes] : by_weight) {
    if (!edit.replacement.empty()) edit.replacement += cluster.sources.line_break(edit.span.file);
    edit.replacement += part_of_line(cluster, line, edit.span, *lists, nodes, weight);
  }
  return edit;
}

}  // namespace

Edit set_key(const Sources& sources, const Record& record, std::string_view key,
             std::string_view value) {
  if (const Field* field = record.find(Key(key))) return {field->span, std::string(value)};
  const Span last = record.fields.back().whole_span(sources);
  return {{last.file, last.end, last.end}, fmt::format(" {}={}", key, value)};
}

std::optional<std::vector<Edit>> set_weights(const Cluster& cluster,
                                             std::span<const std::uint32_t> weights) {
  std::vector<Edit> edits;
  for (const NodeLine& line : cluster.node_lines) {
    std::map<std::uint32_t, NodeSet> by_weight;
    for (NodeId node = line.nodes.begin; node < line.nodes.end; ++node)
      by_weight[weights[node]].add(node);
    if (by_weight.size() > 1) {
      auto edit = split_by_weight(cluster, line, by_weight);
      if (!edit) return std::nullopt;
      edits.push_back(std::move(*edit));
    } else if (!by_weight.empty() && !by_weight.contains(cluster.node_kinds[line.kind].weight)) {
      edits.push_back(set_key(cluster.sources, *line.entry.record, "Weight",
                              std::to_string(by_weight.begin()->first)));
    }
  }
  return edits;
}

}  // namespace slurmtopo
