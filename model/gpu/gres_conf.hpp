#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/problem.hpp"
#include "model/gpu/cores.hpp"
#include "model/gpu/gres.hpp"
#include "model/gpu/hardware.hpp"

namespace slurmtopo {

/// The words of `Flags=` that Slurm compares between lines, one bit each.
struct GresFlags {
  std::uint32_t environment = 0;
  std::uint32_t others = 0;

  bool operator==(const GresFlags&) const = default;
};

/// A line of gres.conf. Its fields are null where the key is absent.
struct GresLine {
  const Record* record = nullptr;
  /// The lines that differ from it only in `NodeName`, and itself.
  std::span<const Record* const> twins;

  const Field* name = nullptr;
  const Field* type = nullptr;
  const Field* autodetect = nullptr;
  /// `File` or `MultipleFiles`.
  const Field* files_field = nullptr;
  /// `Cores`, or the older `CPUs`.
  const Field* cores_field = nullptr;
  const Field* links_field = nullptr;
  const Field* flags_field = nullptr;

  /// One for each device; the files of `MultipleFiles` stay together.
  std::vector<std::string> devices;
  std::uint64_t count = 1;
  /// As Slurm reads the value, however it is misspelt.
  CoreSet cores;
  /// Empty where Slurm ignores the value.
  std::vector<int> links;
  GresFlags flags;

  /// Why a daemon that reads the line for its node exits.
  std::optional<Problem> fault;
  /// False if it has an unknown key or a syntax error, which other rules report.
  bool is_readable = true;

  [[nodiscard]] std::string_view type_name() const { return type != nullptr ? type->value : ""; }
  [[nodiscard]] bool is_sound() const { return is_readable && !fault; }
  [[nodiscard]] bool has_multiple_files() const {
    return files_field != nullptr && files_field->key == "MultipleFiles";
  }
  /// Those that are left when slurmd takes only `taken` from the line.
  [[nodiscard]] std::span<const std::string> first_devices(std::uint64_t taken) const {
    return std::span(devices).first(std::min<std::size_t>(taken, devices.size()));
  }
};

/// How the lines of one GRES meet a node's `Gres=`.
struct GresSupply {
  struct Part {
    const GresLine* line = nullptr;
    std::uint64_t count = 0;
  };

  /// As `GresTypes` spells it.
  std::string_view name;
  /// The items of `Gres=`, one for each type.
  std::vector<Gres> wanted;
  std::vector<const GresLine*> lines;
  /// What slurmd takes from the lines, in its order.
  std::vector<Part> used;
  /// What it leaves of them.
  std::vector<Part> spare;
  /// What is wanted and in no line.
  std::vector<Gres> lacking;

  [[nodiscard]] std::uint64_t count() const { return count_of(wanted, name); }
  [[nodiscard]] bool has_files() const {
    return !lines.empty() && lines.front()->files_field != nullptr;
  }
  [[nodiscard]] bool has_cores() const {
    return std::ranges::any_of(used,
                               [](const Part& part) { return part.line->cores_field != nullptr; });
  }
  /// Fills in `used`, `spare` and `lacking`.
  void match();
};

/// The nodes that are alike in their GRES, their processors and their lines of gres.conf.
struct GresSetup {
  /// Of the first node; null for nodes that slurm.conf does not define.
  const NodeLine* node_line = nullptr;
  CpuLayout layout;
  NodeSet nodes;
  /// slurmctld reads gres.conf for such nodes, and exits where their slurmd would.
  bool is_cloud = false;
  /// Those for all nodes first, as Slurm orders them.
  std::vector<const GresLine*> lines;
  /// The `AutoDetect` in force, unless it is off or unknown.
  const Field* detector = nullptr;
  /// One for each name in `GresTypes` that `Gres=` or a line has.
  std::vector<GresSupply> supplies;

  const Capture<GpuMatrix>* matrix = nullptr;
  /// Known only with a matrix.
  GpuAffinity affinity;

  /// Null if neither file gives the nodes this GRES.
  [[nodiscard]] const GresSupply* supply(std::string_view name) const;
  [[nodiscard]] std::uint64_t gpus() const;
  /// Whether the controller keeps a record of each GPU, which takes a type, `Cores=` or shares.
  /// The nodes must have GPUs.
  [[nodiscard]] bool has_device_records() const;
  /// A key of the first node's line, or null.
  [[nodiscard]] const Field* find(Key key) const {
    return node_line != nullptr ? node_line->entry.find(key) : nullptr;
  }
};

}  // namespace slurmtopo
