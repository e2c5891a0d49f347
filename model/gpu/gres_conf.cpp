#include "model/gpu/gres_conf.hpp"

#include <algorithm>

namespace slurmtopo {

void GresSupply::match() {
  for (const GresLine* line : lines) spare.push_back({line, line->count});
  std::vector<bool> is_taken(lines.size());
  for (Gres item : wanted) {
    for (std::size_t index = 0; index < lines.size() && item.count > 0; ++index) {
      Part& part = spare[index];
      const bool fits = item.type.empty() || equal_ignoring_case(part.line->type_name(), item.type);
      if (!fits || is_taken[index]) continue;
      is_taken[index] = true;
      const std::uint64_t taken = std::min(part.count, item.count);
      used.push_back({part.line, taken});
      part.count -= taken;
      item.count -= taken;
    }
    if (item.count > 0) lacking.push_back(item);
  }
  std::erase_if(spare, [](const Part& part) { return part.count == 0; });
}

const GresSupply* GresSetup::supply(std::string_view name) const {
  const auto found = std::ranges::find(supplies, name, &GresSupply::name);
  return found == supplies.end() ? nullptr : &*found;
}

std::uint64_t GresSetup::gpus() const {
  const GresSupply* gpu = supply("gpu");
  return gpu != nullptr ? gpu->count() : 0;
}

bool GresSetup::has_device_records() const {
  const GresSupply& gpu = *supply("gpu");
  const auto has_shares = [](const GresSupply& each) {
    return is_shared_gres(each.name) && each.count() > 0;
  };
  return !gpu.wanted.front().type.empty() || gpu.has_cores() ||
         std::ranges::any_of(supplies, has_shares);
}

}  // namespace slurmtopo
