#include "tools/output/line_diff.hpp"

// dtl 1.20 declares this setter const, which clang 19 refuses. The macro makes that `const` a part
// of the return type.
// NOLINTNEXTLINE(*-identifier-naming,*-macro-usage): the name is dtl's
#define enableTrivial() \
  neverCalled();        \
  auto enableTrivial() -> void
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"
#include <dtl/dtl.hpp>
#pragma GCC diagnostic pop
#undef enableTrivial

#include <unordered_map>

#include "tools/output/sequences.hpp"

namespace slurmtopo::plan {
namespace {

/// dtl alone takes the square of the number of changes. So lines that each side has just once are
/// matched first, and dtl gets only the short stretches between them.
class LineMatcher {
 public:
  LineMatcher(std::span<const std::string_view> before, std::span<const std::string_view> after) {
    std::unordered_map<std::string_view, std::size_t> numbers(before.size() + after.size());
    const auto number = [&numbers](std::string_view line) {
      return numbers.try_emplace(line, numbers.size()).first->second;
    };
    for (const std::string_view line : before) before_.push_back(number(line));
    for (const std::string_view line : after) after_.push_back(number(line));
    distinct_ = numbers.size();
  }

  std::vector<LineChange> changes() {
    LineChange gap;
    for (const auto& [old, line] : anchors()) {
      gap.before.end = old;
      gap.after.end = line;
      compare(gap);
      gap = {{old + 1}, {line + 1}};
    }
    compare({{gap.before.begin, before_.size()}, {gap.after.begin, after_.size()}});
    return std::move(changes_);
  }

 private:
  [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> anchors() const {
    struct Sightings {
      std::size_t before = 0;
      std::size_t after = 0;
      std::size_t old_place = 0;
    };
    std::vector<Sightings> seen(distinct_);
    for (std::size_t old = 0; old < before_.size(); ++old) {
      ++seen[before_[old]].before;
      seen[before_[old]].old_place = old;
    }
    for (const std::size_t line : after_) ++seen[line].after;
    std::vector<std::size_t> old_places;
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < after_.size(); ++place) {
      const Sightings& line = seen[after_[place]];
      if (line.before != 1 || line.after != 1) continue;
      old_places.push_back(line.old_place);
      places.push_back(place);
    }
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (const std::size_t at : longest_rising(old_places))
      pairs.emplace_back(old_places[at], places[at]);
    return pairs;
  }

  void add(LineChange change) {
    if (change.before.size() + change.after.size() == 0) return;
    if (changes_.empty() || changes_.back().before.end != change.before.begin) {
      changes_.push_back(change);
      return;
    }
    changes_.back().before.end = change.before.end;
    changes_.back().after.end = change.after.end;
  }

  void compare(LineChange gap) {
    constexpr std::size_t longest_for_dtl = 400;
    auto& [old, now] = gap;
    while (old.size() > 0 && now.size() > 0 && before_[old.begin] == after_[now.begin]) {
      ++old.begin;
      ++now.begin;
    }
    while (old.size() > 0 && now.size() > 0 && before_[old.end - 1] == after_[now.end - 1]) {
      --old.end;
      --now.end;
    }
    if (old.size() * now.size() <= 1 || old.size() + now.size() > longest_for_dtl) {
      add(gap);
    } else {
      compare_with_dtl(gap);
    }
  }

  void compare_with_dtl(LineChange gap) {
    const auto part = [](std::span<const std::size_t> lines, LineRange range) {
      lines = lines.subspan(range.begin, range.size());
      return std::vector(lines.begin(), lines.end());
    };
    dtl::Diff<std::size_t> diff(part(before_, gap.before), part(after_, gap.after));
    diff.compose();
    std::size_t old = gap.before.begin;
    std::size_t now = gap.after.begin;
    for (const auto& [line, step] : diff.getSes().getSequence()) {
      const LineChange change{{old, old + (step.type == dtl::SES_ADD ? 0 : 1)},
                              {now, now + (step.type == dtl::SES_DELETE ? 0 : 1)}};
      if (step.type != dtl::SES_COMMON) add(change);
      old = change.before.end;
      now = change.after.end;
    }
  }

  std::vector<std::size_t> before_;
  std::vector<std::size_t> after_;
  std::size_t distinct_ = 0;
  std::vector<LineChange> changes_;
};

}  // namespace

std::vector<LineChange> diff_lines(std::span<const std::string_view> before,
                                   std::span<const std::string_view> after) {
  return LineMatcher(before, after).changes();
}

}  // namespace slurmtopo::plan
