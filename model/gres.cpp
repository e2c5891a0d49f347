#include "model/gres.hpp"

namespace slurmtopo {

std::uint64_t count_of(std::span<const Gres> items, std::string_view name,
                       std::optional<std::string_view> type) {
  std::uint64_t count = 0;
  for (const Gres& item : items) {
    if (item.name == name && (!type || item.type == *type)) count += item.count;
  }
  return count;
}

}  // namespace slurmtopo
