#include "parsers/gres/gres_conf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "parsers/hostlist/hostlist.hpp"

namespace slurmtopo {
namespace {

/// Hashes and compares records by all but the nodes that they name.
struct SameDevices {
  std::size_t operator()(const Record* record) const {
    std::size_t hash = 0;
    for (const Field& field : record->fields) {
      if (field.key != "NodeName") hash = 31 * hash + std::hash<std::string_view>{}(field.value);
    }
    return hash;
  }

  bool operator()(const Record* left, const Record* right) const {
    return left->is_cut_short == right->is_cut_short &&
           std::ranges::equal(left->fields, right->fields, [](const Field& a, const Field& b) {
             return a.key == b.key && (a.key == "NodeName" || a.value == b.value);
           });
  }
};

class GresRecordReader {
 public:
  GresRecordReader(const Cluster& cluster, GresRecords& records)
      : cluster_(&cluster), records_(&records) {}

  /// Slurm starts a new record at `NodeName`, and after an `AutoDetect` that leads the line.
  void take(const Record& line) {
    std::span<const Field> rest = line.fields;
    if (line.is("AutoDetect")) {
      records_->autodetect = &line.head();
      rest = rest.subspan(1);
    }
    while (!rest.empty() && (rest.front().key == "Name" || rest.front().key == "NodeName")) {
      const auto next =
          std::ranges::find(rest.begin() + 1, rest.end(), Key("NodeName"), &Field::key);
      add({.fields = {rest.begin(), next}, .span = line.span, .is_cut_short = line.is_cut_short});
      rest = {next, rest.end()};
    }
  }

  [[nodiscard]] NodeId name_count() const { return cluster_->node_count() + undefined_.size(); }

 private:
  void add(const Record& record) {
    GresRecords::Item& item = records_->items.emplace_back(GresRecords::Item{record});
    const auto [known, is_new] = contents_.try_emplace(&item.record, records_->twins.size());
    if (is_new) records_->twins.emplace_back();
    item.content = known->second;
    records_->twins[item.content].push_back(&item.record);
    if (!item.is_for_all()) item.nodes = nodes_of(record.head());
  }

  NodeSet nodes_of(const Field& hostlist) {
    if (const auto node = cluster_->find_node(hostlist.value)) {
      return NodeSet(NodeSet::Run{*node, *node + 1});
    }
    NodeSetUnion nodes;
    const auto summary =
        expand_hostlist(hostlist.value, cluster_->release, [this, &nodes](std::string_view name) {
          const auto node = cluster_->find_node(name);
          nodes.add(node ? *node : cluster_->node_count() + undefined_.intern(name));
        });
    const bool is_too_large =
        summary.fault && summary.fault->kind == HostlistFault::Kind::too_large;
    expanded_ += summary.count;
    if (is_too_large || expanded_ > limits::expanded_names) {
      throw Error(fmt::format("{}: the hostlists of gres.conf hold too many names",
                              cluster_->sources.place(hostlist.span)),
                  "name only the cluster's nodes; a line without NodeName is for all of them");
    }
    return nodes.result();
  }

  const Cluster* cluster_;
  GresRecords* records_;
  std::unordered_map<const Record*, std::uint32_t, SameDevices, SameDevices> contents_;
  NodeNames undefined_;
  std::size_t expanded_ = 0;
};

}  // namespace

GresRecords::GresRecords(const Cluster& cluster) {
  GresRecordReader reader(cluster, *this);
  if (cluster.gres_conf) {
    for (const Record& line : cluster.gres_conf->records) reader.take(line);
  }
  name_count = reader.name_count();
}

}  // namespace slurmtopo
