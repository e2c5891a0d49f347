#include "model/inventory/fabric.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "model/base/limits.hpp"
#include "model/base/text.hpp"

namespace slurmtopo {
namespace {

using SwitchIndex = Fabric::SwitchIndex;
using SwitchList = std::vector<SwitchIndex>;

/// Sets of switches that can be joined. Each is led by the member that lends it its name.
class SwitchSets {
 public:
  explicit SwitchSets(std::size_t count) : leader_(count) {
    std::iota(leader_.begin(), leader_.end(), 0);
  }

  SwitchIndex leader(SwitchIndex member) {
    while (leader_[member] != member) member = leader_[member] = leader_[leader_[member]];
    return member;
  }
  template <class Leads>
  void join(SwitchIndex one, SwitchIndex other, Leads leads) {
    one = leader(one);
    other = leader(other);
    leader_[one] = leader_[other] = leads(one, other) ? one : other;
  }

 private:
  SwitchList leader_;
};

SwitchList sorted_once(SwitchList switches) {
  std::ranges::sort(switches);
  switches.erase(std::ranges::unique(switches).begin(), switches.end());
  return switches;
}

/// A switch's name where no other has it, else its GUID.
std::vector<std::string_view> switch_labels(const Fabric& fabric) {
  std::unordered_map<std::string_view, std::size_t> uses;
  for (const auto& [guid, name] : fabric.switches) ++uses[name];
  std::vector<std::string_view> labels;
  labels.reserve(fabric.switches.size());
  for (const auto& [guid, name] : fabric.switches) {
    labels.push_back(!name.empty() && uses[name] == 1 ? name : guid);
  }
  return labels;
}

std::vector<SwitchList> neighbours_in(const Fabric& fabric) {
  std::vector<SwitchList> neighbours(fabric.switches.size());
  for (const auto& [one, other] : fabric.links) {
    if (one == other) continue;
    neighbours[one].push_back(other);
    neighbours[other].push_back(one);
  }
  for (SwitchList& list : neighbours) list = sorted_once(std::move(list));
  return neighbours;
}

/// A leaf whose machines are all off lies two hops from the others, as a core switch does. What
/// tells them apart is that it has the very uplinks of another leaf.
void lower_idle_leaves(const std::vector<SwitchList>& neighbours, std::vector<std::size_t>& tiers) {
  std::set<SwitchList> uplinks;
  for (SwitchIndex index = 0; index < tiers.size(); ++index) {
    if (tiers[index] == 0) uplinks.insert(neighbours[index]);
  }
  for (SwitchIndex index = 0; index < tiers.size(); ++index) {
    if (tiers[index] == 2 && uplinks.contains(neighbours[index])) tiers[index] = 0;
  }
}

/// The hops from the nearest leaf. A spine with a few hosts on it is no leaf.
std::vector<std::size_t> switch_tiers(const Fabric& fabric, const std::vector<std::size_t>& hosts) {
  const std::vector<SwitchList> neighbours = neighbours_in(fabric);
  std::vector<std::size_t> tiers(neighbours.size(), limits::nesting);
  SwitchList reached;
  for (SwitchIndex index = 0; index < neighbours.size(); ++index) {
    const auto is_fuller = [&](SwitchIndex other) { return hosts[other] > hosts[index]; };
    if (hosts[index] == 0 || std::ranges::count_if(neighbours[index], is_fuller) > 1) continue;
    tiers[index] = 0;
    reached.push_back(index);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const std::size_t tier = tiers[reached[next]] + 1;
    for (const SwitchIndex other : neighbours[reached[next]]) {
      if (tiers[other] <= tier) continue;
      tiers[other] = tier;
      reached.push_back(other);
    }
  }
  lower_idle_leaves(neighbours, tiers);
  return tiers;
}

/// Joins two leaves if most of the machines of each are on the other too, so that a stray host with
/// a cable into each of two racks does not make them one.
template <class Leads>
void merge_rails(const std::vector<SwitchList>& cablings, const std::vector<std::size_t>& load,
                 SwitchSets& sets, Leads leads) {
  constexpr std::size_t most_rails = 64;
  std::map<std::pair<SwitchIndex, SwitchIndex>, std::size_t> shared;
  for (const SwitchList& leaves : cablings) {
    for (std::size_t at = 0; at < leaves.size() && leaves.size() <= most_rails; ++at) {
      for (std::size_t before = 0; before < at; ++before) ++shared[{leaves[before], leaves[at]}];
    }
  }
  for (const auto& [pair, machines] : shared) {
    const auto [one, other] = pair;
    if (2 * machines > std::max(load[one], load[other])) sets.join(one, other, leads);
  }
}

/// The group to which most of a machine's cables go; of equals, the one with the fullest leaf.
template <class Leads>
SwitchIndex home_of(const SwitchList& leaves, const std::vector<std::size_t>& load,
                    SwitchSets& sets, Leads leads) {
  std::map<SwitchIndex, std::pair<std::size_t, std::size_t>> votes;
  for (const SwitchIndex leaf : leaves) {
    auto& [cables, fullest] = votes[sets.leader(leaf)];
    ++cables;
    fullest = std::max(fullest, load[leaf]);
  }
  const auto is_weaker = [&leads](const auto& a, const auto& b) {
    return a.second != b.second ? a.second < b.second : leads(b.first, a.first);
  };
  return std::ranges::max_element(votes, is_weaker)->first;
}

/// For each machine the groups of switches above it, from its home up to the first that holds its
/// whole fabric. Below that, a group with one child counts too: its other racks may only be off.
template <class Leads>
std::vector<SwitchList> ascents_from(const SwitchList& homes, const Fabric& fabric,
                                     const std::vector<std::size_t>& tiers, SwitchSets& sets,
                                     Leads leads) {
  std::vector<SwitchList> ascents(homes.size());
  std::vector<std::size_t> heights(homes.size());
  std::vector<std::size_t> companions(homes.size());
  const std::size_t top = std::max<std::size_t>(std::ranges::max(tiers), 1);
  for (std::size_t tier = 0; tier <= top; ++tier) {
    for (const auto& [one, other] : fabric.links) {
      // A cable between two leaves makes a switch above them, not one leaf of them.
      if (std::max({tiers[one], tiers[other], std::size_t{1}}) == tier)
        sets.join(one, other, leads);
    }
    std::vector<std::size_t> machines_below(tiers.size());
    for (const SwitchIndex home : homes) ++machines_below[sets.leader(home)];
    for (std::size_t host = 0; host < homes.size(); ++host) {
      const std::size_t count =
          machines_below[ascents[host].emplace_back(sets.leader(homes[host]))];
      if (std::exchange(companions[host], count) < count) heights[host] = tier + 1;
    }
  }
  for (std::size_t host = 0; host < homes.size(); ++host) ascents[host].resize(heights[host]);
  return ascents;
}

}  // namespace

void add_fabric_hosts(const Fabric& fabric, Inventory& inventory) {
  const std::vector<std::string_view> labels = switch_labels(fabric);
  std::vector<SwitchList> cablings;
  std::vector<std::size_t> load(fabric.switches.size());
  for (const auto& [name, machine] : fabric.machines) {
    for (const SwitchIndex leaf : cablings.emplace_back(sorted_once(machine.switches)))
      ++load[leaf];
  }
  const std::vector<std::size_t> tiers = switch_tiers(fabric, load);
  const auto leads = [&](SwitchIndex a, SwitchIndex b) {
    return tiers[a] != tiers[b] ? tiers[a] > tiers[b] : natural_less(labels[a], labels[b]);
  };
  SwitchSets sets(fabric.switches.size());
  merge_rails(cablings, load, sets, leads);
  SwitchList homes;
  for (const SwitchList& leaves : cablings) homes.push_back(home_of(leaves, load, sets, leads));
  const std::vector<SwitchList> ascents = ascents_from(homes, fabric, tiers, sets, leads);
  for (std::size_t host = 0; const auto& [name, machine] : fabric.machines) {
    std::vector<std::string_view> path;
    for (const SwitchIndex group : ascents[host++]) path.insert(path.begin(), labels[group]);
    const std::string_view leaf = path.back();
    inventory.add({.name = name, .pod = leaf, .switches = std::move(path), .place = machine.place});
  }
}

}  // namespace slurmtopo
