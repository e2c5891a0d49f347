#include "parsers/fold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "model/releases/syntax.hpp"
#include "model/text.hpp"

namespace slurmtopo {
namespace {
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

/// Shorter numbers sort first, so that 9, 09 and 10 give 9,09-10.
struct Number {
  std::uint64_t width = 0;
  std::uint64_t value = 0;
  auto operator<=>(const Number&) const = default;
};

struct Parts {
  Stem stem;
  Number number;
};

Parts take_apart(std::string_view name) {
  std::size_t end = name.size();
  while (end > 0 && !is_digit(name[end - 1])) --end;
  std::size_t begin = end;
  while (begin > 0 && is_digit(name[begin - 1])) --begin;
  if (begin == end || end - begin > most_digits || name.find('[') != std::string_view::npos) {
    return {.stem = {.prefix = name}};
  }
  Parts parts{.stem = {name.substr(0, begin), name.substr(end), true}, .number = {end - begin}};
  for (const char digit : name.substr(begin, end - begin)) {
    parts.number.value = 10 * parts.number.value + static_cast<std::uint64_t>(digit - '0');
  }
  return parts;
}

void append(std::string& out, Number number) {
  const fmt::format_int digits(number.value);
  out.append(number.width - digits.size(), '0').append(digits.data(), digits.size());
}

/// Whether a range that starts at `low` writes `number` as its name after `steps` steps.
bool continues(Number low, std::size_t steps, Number number) {
  return number.value == low.value + steps &&
         (number.width == low.width ||
          (number.width > low.width && number.width == fmt::format_int(number.value).size()));
}

void append_ranges(std::string& out, std::span<const Number> numbers) {
  for (std::size_t low = 0; low < numbers.size();) {
    std::size_t end = low + 1;
    while (end < numbers.size() && continues(numbers[low], end - low, numbers[end])) ++end;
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

std::vector<Group> group_by_stem(std::span<const std::string_view> names) {
  std::vector<Group> groups;
  std::unordered_map<Stem, std::size_t, StemHash> index_of;
  std::size_t current = 0;
  for (const std::string_view name : names) {
    const auto [stem, number] = take_apart(name);
    if (groups.empty() || groups[current].stem != stem) {
      current = index_of.try_emplace(stem, groups.size()).first->second;
      if (current == groups.size()) groups.push_back({stem});
    }
    groups[current].numbers.push_back(number);
  }
  return groups;
}

}  // namespace folding
}  // namespace

std::string fold(std::span<const std::string_view> names, const Release& release) {
  auto groups = folding::group_by_stem(names);
  std::ranges::sort(groups, folding::comes_before);
  std::string out;
  for (auto& [stem, numbers] : groups) {
    if (!std::ranges::is_sorted(numbers)) std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    const bool folds =
        stem.suffix.empty() || (numbers.size() > 1 && release.has(behaviour::hostlist_suffix));
    folding::append_group(out, stem, numbers, folds ? folding::most_in_bracket : 1);
  }
  return out;
}

std::string fold(const NodeSet& nodes, const Cluster& cluster) {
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
