#pragma once

#include <span>
#include <vector>

#include "model/cluster/cluster.hpp"
#include "model/cluster/value.hpp"

namespace slurmtopo {

/// The values in effect for the keys of one file or line: after `DEFAULT` lines, aliases, the
/// release's defaults and Slurm's own corrections. `Values(cluster, partition)["MaxTime"]`.
class Values {
 public:
  /// Of the global keys of slurm.conf.
  explicit Values(const Cluster& cluster) : cluster_(&cluster) {}
  /// Not for the keys in which the nodes of a kind differ, such as `NodeAddr`.
  Values(const Cluster& cluster, const NodeKind& kind)
      : cluster_(&cluster), section_(Section::node), entry_(&kind.entry), kind_(&kind) {}
  /// The same, with the fields of one line of the kind.
  Values(const Cluster& cluster, const NodeLine& line)
      : Values(cluster, cluster.node_kinds[line.kind]) {
    entry_ = &line.entry;
  }
  Values(const Cluster& cluster, const Partition& partition)
      : cluster_(&cluster),
        section_(Section::partition),
        entry_(&partition.entry),
        partition_(&partition) {}
  /// Of another file or line, in which the last field of a key counts.
  Values(const Cluster& cluster, Section section, std::span<const Field> fields)
      : cluster_(&cluster), section_(section), fields_(fields) {}
  Values(const Cluster& cluster, Section section, const std::optional<ConfFile>& file)
      : Values(cluster, section,
               file ? std::span<const Field>(file->fields) : std::span<const Field>()) {}

  [[nodiscard]] Value operator[](Key key) const;
  /// All that count as written, in no order.
  [[nodiscard]] std::vector<const Field*> fields() const;
  [[nodiscard]] bool is_inherited(const Field& field) const {
    return entry_ != nullptr && entry_->record->find(field.key) != &field;
  }
  /// The keys that some field speaks of, each once and never by an alias.
  [[nodiscard]] std::vector<Key> written_keys() const;
  /// The same for these names.
  [[nodiscard]] std::vector<Key> keys_named(std::span<const Key> names) const;
  /// The field that makes Slurm ignore this one: its alias or its rival. Null if none does.
  [[nodiscard]] const Field* overrider_of(const Field& field) const;
  /// The field of exactly this key, or null.
  [[nodiscard]] const Field* find(Key key) const;
  [[nodiscard]] const Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] Section section() const { return section_; }

 private:
  [[nodiscard]] const Field* find_by_any_name(Key key) const;
  [[nodiscard]] const Field* find_rival(Key key) const;

  const Cluster* cluster_;
  Section section_ = Section::global;
  const Entry* entry_ = nullptr;
  const NodeKind* kind_ = nullptr;
  const Partition* partition_ = nullptr;
  std::span<const Field> fields_;
};

/// Every line of slurm.conf that starts with this key, which is not `NodeName`.
std::vector<const Record*> lines_with(const Cluster& cluster, Key key);

/// The lines of slurm.conf that define no nodes, for `Cluster::derived`.
struct OtherRecords {
  explicit OtherRecords(const Cluster& cluster);
  std::vector<const Record*> all;
};

}  // namespace slurmtopo
