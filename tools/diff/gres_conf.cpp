#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "model/base/secrets.hpp"
#include "parsers/conf/comparison.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "tools/diff/parts.hpp"

namespace slurmtopo::plan {
namespace {

/// Numbers each distinct list of gres.conf lines, so that a node's lines compare as one number.
/// Their order counts, because it numbers the devices.
class GresLineLists {
 public:
  static constexpr std::size_t no_lines = 0;

  /// A number for all lines that mean the same, whichever nodes they are for.
  std::size_t add_line(const Record& record, const Cluster& cluster) {
    std::vector<Field> fields;
    std::vector<std::string> words;
    for (const Field& field : record.fields) {
      if (field.key == "NodeName") continue;
      fields.push_back(field);
      words.push_back(fmt::format("{}={}", field.name, field.value));
    }
    const auto [line, is_new] = line_of_meaning_.try_emplace(
        meaning_of(Values(cluster, Section::gres_line, fields)), lines_.size());
    if (is_new) lines_.push_back(fmt::to_string(fmt::join(words, " ")));
    return line->second;
  }

  std::size_t append(std::size_t list, std::size_t line) {
    const auto [longer, is_new] = list_of_link_.try_emplace({list, line}, links_.size());
    if (is_new) links_.emplace_back(list, line);
    return longer->second;
  }

  [[nodiscard]] std::optional<std::string> text(std::size_t list) const {
    if (list == no_lines) return std::nullopt;
    std::vector<std::string> lines;
    for (; list != no_lines; list = links_[list].first) {
      lines.push_back(hide_secrets(lines_[links_[list].second]));
    }
    return fmt::to_string(fmt::join(lines.rbegin(), lines.rend(), "; "));
  }

 private:
  /// A list without its last line, and that line.
  using Link = std::pair<std::size_t, std::size_t>;

  std::vector<std::string> lines_;
  std::map<std::string, std::size_t> line_of_meaning_;
  std::vector<Link> links_ = std::vector<Link>(1);
  std::map<Link, std::size_t> list_of_link_;
};

struct GresLists {
  /// The lines without a NodeName.
  std::size_t common = GresLineLists::no_lines;
  std::vector<std::size_t> of_node;
};

GresLists read_gres_lists(const Cluster& cluster, GresLineLists& lists, NodeNames& names) {
  GresLists result;
  if (!cluster.gres_conf) return result;
  for (const Record& record : cluster.gres_conf->records) {
    const std::size_t line = lists.add_line(record, cluster);
    const Field* nodes = record.find("NodeName");
    if (nodes == nullptr) {
      result.common = lists.append(result.common, line);
      continue;
    }
    expand_hostlist(nodes->value, cluster.release, [&](std::string_view name) {
      const NodeId node = names.intern(name);
      result.of_node.resize(names.size());
      result.of_node[node] = lists.append(result.of_node[node], line);
    });
  }
  return result;
}

/// Most changes leave gres.conf alone, and it may have a line for each GPU.
bool have_the_same_gres_text(const Cluster& before, const Cluster& after) {
  return before.gres_conf && after.gres_conf &&
         std::ranges::equal(before.gres_conf->records, after.gres_conf->records,
                            [&](const Record& old, const Record& record) {
                              return before.sources.text(old.span) ==
                                     after.sources.text(record.span);
                            });
}

}  // namespace

void compare_gres_conf(const Cluster& before, const Cluster& after, Diff& diff) {
  if (have_the_same_gres_text(before, after)) return;
  GresLineLists lists;
  GresLists old = read_gres_lists(before, lists, diff.names);
  GresLists now = read_gres_lists(after, lists, diff.names);
  if (old.common != now.common) {
    diff.gres_settings.push_back({"every node", lists.text(old.common), lists.text(now.common)});
  }
  old.of_node.resize(diff.names.size());
  now.of_node.resize(diff.names.size());
  std::map<std::pair<std::size_t, std::size_t>, NodeSet> changes;
  for (NodeId node = 0; node < diff.names.size(); ++node) {
    if (old.of_node[node] != now.of_node[node]) {
      changes[{old.of_node[node], now.of_node[node]}].add(node);
    }
  }
  for (auto& [change, nodes] : changes) {
    diff.nodes.push_back(
        {std::move(nodes), {"gres.conf", lists.text(change.first), lists.text(change.second)}});
  }
}

}  // namespace slurmtopo::plan
