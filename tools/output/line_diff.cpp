#include "tools/output/line_diff.hpp"

#include <cstdint>
#include <unordered_map>

#include "tools/output/sequences.hpp"

namespace slurmtopo::plan {
namespace {

/// A shortest diff takes the square of the number of lines. So lines that each side has just once
/// are matched first, and repeated lines only in the short stretches between them.
class LineMatcher {
 public:
  LineMatcher(std::span<const std::string_view> before, std::span<const std::string_view> after)
      : before_(before), after_(after) {}

  std::vector<LineChange> changes() {
    match({{0, before_.size()}, {0, after_.size()}}, Lines::unique);
    return std::move(changes_);
  }

 private:
  enum class Lines : std::uint8_t { unique, all, none };

  /// Pairs up as many of `lines` as keep their order, and goes on to what lies between them.
  void match(LineChange stretch, Lines lines) {
    constexpr std::size_t longest_for_all = 400;
    auto& [old, now] = stretch;
    for (; old.size() > 0 && now.size() > 0 && before_[old.begin] == after_[now.begin]; ++old.begin)
      ++now.begin;
    for (; old.size() > 0 && now.size() > 0 && before_[old.end - 1] == after_[now.end - 1];
         --old.end)
      --now.end;
    if (lines == Lines::none || old.size() * now.size() <= 1 ||
        (lines == Lines::all && old.size() + now.size() > longest_for_all)) {
      if (old.size() + now.size() > 0) changes_.push_back(stretch);
      return;
    }
    struct Sightings {
      /// Last first, so that a rising sequence takes one of them at most.
      std::vector<std::size_t> before;
      std::size_t after = 0;
    };
    std::unordered_map<std::string_view, Sightings> seen(old.size() + now.size());
    for (std::size_t at = old.end; at-- > old.begin;) seen[before_[at]].before.push_back(at);
    for (std::size_t at = now.begin; at < now.end; ++at) ++seen[after_[at]].after;
    std::vector<std::size_t> old_places;
    std::vector<std::size_t> places;
    for (std::size_t at = now.begin; at < now.end; ++at) {
      const Sightings& line = seen[after_[at]];
      if (lines == Lines::unique && (line.before.size() != 1 || line.after != 1)) continue;
      old_places.insert(old_places.end(), line.before.begin(), line.before.end());
      places.resize(old_places.size(), at);
    }
    const Lines next = lines == Lines::unique ? Lines::all : Lines::none;
    for (const std::size_t pair : longest_rising(old_places)) {
      match({{old.begin, old_places[pair]}, {now.begin, places[pair]}}, next);
      old.begin = old_places[pair] + 1;
      now.begin = places[pair] + 1;
    }
    match(stretch, next);
  }

  std::span<const std::string_view> before_;
  std::span<const std::string_view> after_;
  std::vector<LineChange> changes_;
};

}  // namespace

std::vector<LineChange> diff_lines(std::span<const std::string_view> before,
                                   std::span<const std::string_view> after) {
  return LineMatcher(before, after).changes();
}

}  // namespace slurmtopo::plan
