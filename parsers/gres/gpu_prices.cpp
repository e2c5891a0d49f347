#include "parsers/gres/gpu_prices.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace slurmtopo {

GpuPrices::GpuPrices(const Cluster& cluster, const Partition& partition)
    : takes_highest_(has_word(cluster.setting_value("PriorityFlags"), "MAX_TRES")) {
  constexpr std::string_view typed = "gres/gpu:";
  for (const std::string_view item : split(partition.entry.value("TRESBillingWeights"))) {
    const auto sides = split(item, "=");
    if (sides.size() != 2) continue;
    const std::string resource = to_lower(trim(sides.front()));
    const double price = std::strtod(std::string(sides.back()).c_str(), nullptr);
    if (!std::isfinite(price) || price < 0) continue;
    if (resource == "gres/gpu") any_type_ = price;
    if (resource.starts_with(typed)) by_type_[resource.substr(typed.size())] = price;
  }
}

std::optional<double> GpuPrices::of(std::string_view type) const {
  const auto own = by_type_.find(to_lower(type));
  if (own == by_type_.end()) return any_type_;
  const double common = any_type_.value_or(0);
  return takes_highest_ ? std::max(common, own->second) : common + own->second;
}

}  // namespace slurmtopo
