#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace slurmtopo {

/// One item of a node's `Gres=NAME[:TYPE][:no_consume]:COUNT,...`.
struct Gres {
  std::string_view name;
  /// Empty where none is given.
  std::string_view type;
  std::uint64_t count = 1;
  /// The whole item, as a view into the value of the key.
  std::string_view text;

  [[nodiscard]] bool is_gpu() const { return name == "gpu"; }
};

/// The sum of the items with this name, and with this type if one is given.
std::uint64_t count_of(std::span<const Gres> items, std::string_view name,
                       std::optional<std::string_view> type = std::nullopt);

/// The distinct types of the GPUs, in order.
std::vector<std::string_view> gpu_types(std::span<const Gres> items);

/// Whether the GRES is a share of a GPU: `shard` or `mps`.
constexpr bool is_shared_gres(std::string_view name) { return name == "shard" || name == "mps"; }

}  // namespace slurmtopo
