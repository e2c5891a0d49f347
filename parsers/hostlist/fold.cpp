#include "parsers/hostlist/fold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <memory_resource>
#include <unordered_map>

#include "model/base/text.hpp"
#include "model/releases/syntax.hpp"

namespace slurmtopo {
namespace folding {

/// Slurm takes no more names in a range, and no more ranges in a bracket.
constexpr std::size_t most_in_bracket = 65535;
/// Longer numbers may not fit 64 bits, and stay text.
constexpr std::size_t most_digits = 18;

/// What the names of one bracket share.
struct Stem {
  std::string_view prefix;
  std::string_view suffix;
  bool has_number = false;
  bool operator==(const Stem&) const = default;
};

struct StemHash {
  std::size_t operator()(const Stem& stem) const {
    const std::hash<std::string_view> hash;
    return hash(stem.prefix) + (stem.suffix.empty() ? 0 : 31 * hash(stem.suffix));
  }
};

/// A name's digits with a 1 before them, which keeps their padding. Shorter numbers sort first, so
/// that 9, 09 and 10 give 9,09-10.
using Number = std::uint64_t;

struct Parts {
  Stem stem;
  Number number = 1;
};

Parts take_apart(std::string_view name) {
  std::size_t end = name.size();
  while (end > 0 && !is_digit(name[end - 1])) --end;
  std::size_t begin = end;
  while (begin > 0 && is_digit(name[begin - 1])) --begin;
  if (begin == end || end - begin > most_digits || name.find('[') != std::string_view::npos) {
    return {.stem = {.prefix = name}};
  }
  Parts parts{.stem = {name.substr(0, begin), name.substr(end), true}};
  for (const char digit : name.substr(begin, end - begin)) {
    parts.number = 10 * parts.number + static_cast<Number>(digit - '0');
  }
  return parts;
}

void append(std::string& out, Number number) {
  const fmt::format_int digits(number);
  out.append(std::string_view(digits.data(), digits.size()).substr(1));
}

/// Whether a range writes `next` after `number`. Only after all nines does it grow: 99, then 100.
bool continues(Number number, Number next) {
  if (next == number + 1) return true;
  Number power = 1;
  while (number % 10 == 9) {
    number /= 10;
    power *= 10;
  }
  return number == 1 && next == 11 * power;
}

void append_ranges(std::string& out, std::span<const Number> numbers) {
  for (std::size_t low = 0; low < numbers.size();) {
    std::size_t end = low + 1;
    while (end < numbers.size() && continues(numbers[end - 1], numbers[end])) ++end;
    if (low > 0) out += ',';
    append(out, numbers[low]);
    if (end > low + 1) append(out += '-', numbers[end - 1]);
    low = end;
  }
}

void append_group(std::string& out, const Stem& stem, std::span<const Number> numbers,
                  std::size_t per_bracket) {
  while (!numbers.empty()) {
    const auto batch = numbers.first(std::min(numbers.size(), stem.has_number ? per_bracket : 1));
    numbers = numbers.subspan(batch.size());
    if (!out.empty()) out += ',';
    out += stem.prefix;
    if (batch.size() > 1) {
      append_ranges(out += '[', batch);
      out += ']';
    } else if (stem.has_number) {
      append(out, batch.front());
    }
    out += stem.suffix;
  }
}

struct Group {
  Stem stem;
  std::vector<Number> numbers;
};

bool comes_before(const Group& left, const Group& right) {
  const Stem& a = left.stem;
  const Stem& b = right.stem;
  if (a.prefix != b.prefix) return natural_less(a.prefix, b.prefix);
  return std::tie(a.has_number, a.suffix) < std::tie(b.has_number, b.suffix);
}

/// Where the names of a cluster stop counting up one by one.
struct Breaks {
  explicit Breaks(const Cluster& cluster) {
    Parts before;
    for (NodeId node = 0; node < cluster.names.size(); ++node) {
      const Parts parts = take_apart(cluster.names[node]);
      const bool follows = parts.stem.has_number && parts.stem.suffix.empty() &&
                           parts.stem == before.stem && continues(before.number, parts.number);
      if (!follows) nodes.push_back(node);
      before = parts;
    }
  }

  std::vector<NodeId> nodes;
};

/// Whether a large set lies between two breaks, as those of nested switches mostly do.
bool counts_up(const NodeSet& nodes, const Cluster& cluster) {
  constexpr std::uint32_t fewest = 256;
  if (nodes.size() < fewest || nodes.size() > most_in_bracket) return false;
  const std::vector<NodeId>& breaks = cluster.derived<Breaks>().nodes;
  const auto next = std::ranges::upper_bound(breaks, nodes.front());
  return next == breaks.end() || *next >= nodes.runs().back().end;
}

/// For a set that counts up. It reads only the names at the ends of its runs.
std::string fold_runs(const NodeSet& nodes, const NodeNames& names) {
  std::string out(take_apart(names[nodes.front()]).stem.prefix);
  for (const auto [begin, end] : nodes.runs()) {
    append(out += begin == nodes.front() ? '[' : ',', take_apart(names[begin]).number);
    if (end > begin + 1) append(out += '-', take_apart(names[end - 1]).number);
  }
  return out + ']';
}

}  // namespace folding

struct Folder::Groups {
  /// The stems point into these, the first name of each group.
  std::pmr::monotonic_buffer_resource letters;
  std::vector<folding::Group> all;
  std::pmr::unordered_map<folding::Stem, std::size_t, folding::StemHash> index_of{&letters};
  std::size_t current = 0;
};

Folder::Folder() : groups_(std::make_unique<Groups>()) {}
Folder::~Folder() = default;

void Folder::add(std::string_view name) {
  auto& [letters, all, index_of, current] = *groups_;
  const auto [stem, number] = folding::take_apart(name);
  if (all.empty() || all[current].stem != stem) {
    const auto known = index_of.find(stem);
    current = known != index_of.end() ? known->second : all.size();
  }
  if (current == all.size()) {
    auto* copy = static_cast<char*>(letters.allocate(name.size(), 1));
    all.push_back({folding::take_apart({copy, name.copy(copy, name.size())}).stem});
    index_of.emplace(all.back().stem, current);
  }
  all[current].numbers.push_back(number);
}

std::string Folder::finish(const Release& release) {
  std::ranges::sort(groups_->all, folding::comes_before);
  std::string out;
  for (auto& [stem, numbers] : groups_->all) {
    boost::sort::spreadsort::integer_sort(numbers.begin(), numbers.end());
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    const bool folds =
        stem.suffix.empty() || (numbers.size() > 1 && release.has(behaviour::hostlist_suffix));
    folding::append_group(out, stem, numbers, folds ? folding::most_in_bracket : 1);
  }
  return out;
}

std::string fold(std::span<const std::string_view> names, const Release& release) {
  Folder folder;
  for (const std::string_view name : names) folder.add(name);
  return folder.finish(release);
}

std::string fold(const NodeSet& nodes, const Cluster& cluster) {
  if (folding::counts_up(nodes, cluster)) return folding::fold_runs(nodes, cluster.names);
  return fold(cluster.names.of(nodes), cluster.release);
}

std::string fold_in_order(std::span<const std::string_view> names) {
  std::string out;
  folding::Group group;
  const auto flush = [&] {
    folding::append_group(out, group.stem, group.numbers,
                          group.stem.suffix.empty() ? folding::most_in_bracket : 1);
    group.numbers.clear();
  };
  for (const std::string_view name : names) {
    const auto [stem, number] = folding::take_apart(name);
    if (stem != group.stem) flush();
    group.stem = stem;
    group.numbers.push_back(number);
  }
  flush();
  return out;
}

std::string fold_briefly(std::span<const std::string_view> names, const Release& release) {
  constexpr std::size_t longest = 72;
  std::string text = fold(names, release);
  if (text.size() <= longest || names.size() == 1) return printable(text);
  // Lists that do not fold shrink by halves until they fit.
  constexpr std::size_t most_shown = 256;
  std::vector<std::string_view> first(std::min(names.size() - 1, most_shown));
  std::ranges::partial_sort_copy(names, first, natural_less);
  while ((text = fold(first, release)).size() > longest - 16 && first.size() > 1) {
    first.resize(first.size() / 2);
  }
  return fmt::format("{} and {} more", printable(text),
                     fmt::group_digits(names.size() - first.size()));
}

std::string fold_briefly(const NodeSet& nodes, const Cluster& cluster) {
  return fold_briefly(cluster.names.of(nodes), cluster.release);
}

}  // namespace slurmtopo
