#include "tools/node/addresses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "parsers/hostlist/fold.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo::node {
namespace {

constexpr std::size_t port_column = listed_keys.size() - 1;

/// Follows `expand_nodeline_info` in common/node_conf.c.
std::vector<std::string> listed_values(std::string_view value, std::size_t column,
                                       const Release& release) {
  const bool needs_brackets = column == port_column && !value.starts_with('[') &&
                              value.find_first_of(",-") != std::string_view::npos;
  std::vector<std::string> values;
  expand_hostlist(needs_brackets ? fmt::format("[{}]", value) : std::string(value), release,
                  [&values](std::string_view one) { values.emplace_back(one); });
  return values;
}

/// As n9-ib from n1-ib; nothing where the value does not hold the old name.
std::optional<std::string> with_other_name(std::string value, std::string_view old,
                                           std::string_view name) {
  // A name such as 10 in 10.0.0.7 is chance.
  const std::size_t at = parse_decimal(old) ? std::string::npos : value.find(old);
  if (at == std::string::npos || is_digit(value.c_str()[at + old.size()])) return std::nullopt;
  return value.replace(at, old.size(), name);
}

}  // namespace

void Addresses::read_all() {
  for (const NodeLine& line : cluster_->node_lines) {
    for (std::size_t column = 1; column < listed_keys.size(); ++column) {
      const std::string_view written = line.entry.value(Key(listed_keys.at(column)));
      if (written.empty()) continue;
      const auto values = listed_values(written, column, cluster_->release);
      for (NodeId node = line.nodes.begin; node < line.nodes.end && !values.empty(); ++node) {
        std::string& value = rows_[node].at(column);
        value = values[std::min<std::size_t>(node - line.nodes.begin, values.size() - 1)];
        ++uses_.at(column)[value];
        if (column == port_column)
          last_port_ = std::max(last_port_, parse_decimal(value).value_or(0));
      }
    }
  }
}

const NodeRow& Addresses::of(NodeId node) {
  if (rows_.empty()) read_all();
  NodeRow& row = rows_[node];
  row[0] = cluster_->names[node];
  return row;
}

NodeRow Addresses::like(NodeId model, std::string_view name, bool replaces, const NodeRow& given) {
  NodeRow row = of(model);
  bool shares_host = false;
  for (std::size_t column = 1; column < port_column; ++column) {
    std::string& value = row.at(column);
    if (value.empty() || !given.at(column).empty()) continue;
    if (uses_.at(column).at(value) > 1 || value == "localhost" || value == "127.0.0.1") {
      shares_host = true;
    } else if (auto derived = with_other_name(value, row[0], name)) {
      value = std::move(*derived);
    } else {
      (replaces ? taken_over_ : left_without_).at(column).push_back(name);
      if (!replaces) value.clear();
    }
  }
  if (shares_host && !replaces && !row[port_column].empty())
    row[port_column] = std::to_string(++last_port_);
  return row;
}

std::vector<NodeRow> Addresses::of(const Arrival& arrival) {
  std::vector<NodeRow> rows(arrival.names.size());
  // An empty setting leaves the key out, so it is marked apart from its value.
  NodeRow given;
  std::array<std::vector<std::string>, listed_keys.size()> values;
  for (const auto& setting : arrival.settings) {
    for (std::size_t column = 1; column < listed_keys.size(); ++column) {
      if (!equal_ignoring_case(setting.key, listed_keys.at(column))) continue;
      given.at(column) = setting.key;
      auto& list = values.at(column) = listed_values(setting.value, column, cluster_->release);
      if (setting.value.empty()) list.emplace_back();
      if (list.size() == 1 || list.size() == rows.size()) continue;
      throw Error(fmt::format("--set {} has {} for {}", setting.key, counted(list.size(), "value"),
                              counted(rows.size(), "node")),
                  "give one for each new node, in their order, such as 10.0.0.[19-36]");
    }
  }
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const bool replaces = !arrival.replaced.empty();
    if (const auto model = replaces ? arrival.replaced[at] : arrival.model)
      rows[at] = like(*model, arrival.names[at], replaces, given);
    rows[at][0] = arrival.names[at];
    for (std::size_t column = 1; column < listed_keys.size(); ++column) {
      if (const auto& list = values.at(column); !list.empty())
        rows[at].at(column) = list[std::min(at, list.size() - 1)];
    }
  }
  return rows;
}

void Addresses::report(Notices& notices) const {
  for (std::size_t column = 1; column < port_column; ++column) {
    const std::string_view key = listed_keys.at(column);
    if (const auto& names = left_without_.at(column); !names.empty()) {
      notices.warn(fmt::format("no {} is known for {}, so Slurm will use the node name", key,
                               fold_briefly(names, cluster_->release)),
                   fmt::format("'slurmtopo node add' takes it as --set {}=HOSTLIST", key));
    }
    if (const auto& names = taken_over_.at(column); !names.empty()) {
      notices.warn(
          fmt::format("the old {} is kept for {}", key, fold_briefly(names, cluster_->release)),
          fmt::format("if it has changed, pass --set {}=HOSTLIST", key));
    }
  }
}

}  // namespace slurmtopo::node
