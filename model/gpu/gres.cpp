#include "model/gpu/gres.hpp"

#include <algorithm>

namespace slurmtopo {

std::uint64_t count_of(std::span<const Gres> items, std::string_view name,
                       std::optional<std::string_view> type) {
  std::uint64_t count = 0;
  for (const Gres& item : items) {
    if (item.name == name && (!type || item.type == *type)) count += item.count;
  }
  return count;
}

std::vector<std::string_view> gpu_types(std::span<const Gres> items) {
  std::vector<std::string_view> types;
  for (const Gres& item : items) {
    if (item.is_gpu() && item.count > 0 && !item.type.empty()) types.push_back(item.type);
  }
  std::ranges::sort(types);
  types.erase(std::ranges::unique(types).begin(), types.end());
  return types;
}

}  // namespace slurmtopo
