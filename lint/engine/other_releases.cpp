#include "lint/engine/other_releases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace slurmtopo::lint {
namespace {

/// Where one release finds something fatal.
class FatalPlaces {
 public:
  explicit FatalPlaces(const Cluster& cluster) {
    for (const Finding& finding : run_rules(cluster)) {
      if (finding.level != Level::fatal) continue;
      lines_.insert(line_of(cluster, finding));
      rules_.emplace(line_of(cluster, finding), finding.rule);
    }
  }

  /// Releases may refuse one line for different reasons, which is no reason to pin either.
  [[nodiscard]] bool disagrees(const Cluster& cluster, const Finding& finding) const {
    const Line line = line_of(cluster, finding);
    return finding.level == Level::fatal ? !lines_.contains(line)
                                         : rules_.contains({line, finding.rule});
  }

 private:
  using Line = std::pair<std::string, std::uint32_t>;

  static Line line_of(const Cluster& cluster, const Finding& finding) {
    const Span span = finding.span;
    if (!span.known()) return {};
    return {cluster.sources[span.file].path, cluster.sources.line_at(span.file, span.begin).begin};
  }

  std::set<Line> lines_;
  std::set<std::pair<Line, const Rule*>> rules_;
};

/// Whether judging it by every release costs nothing that a user would notice.
bool is_small_config(const Cluster& cluster) {
  constexpr std::size_t most_bytes = 65536;
  constexpr std::size_t most_names = 8192;
  std::size_t bytes = 0;
  for (FileId file = 0; file < cluster.sources.size(); ++file) {
    bytes += cluster.sources[file].content.size();
  }
  return bytes <= most_bytes && cluster.names.size() <= most_names;
}

std::vector<FatalPlaces> judge_by_other_releases(const Cluster& cluster,
                                                 const ReadAsRelease& read) {
  std::vector<FatalPlaces> others;
  for (const Version version : known_releases) {
    if (version != cluster.release.version()) others.emplace_back(*read(Release(version)));
  }
  return others;
}

}  // namespace

void advise_pinning(const Cluster& cluster, const ReadAsRelease& read,
                    std::span<Finding> findings) {
  const auto matters = [](const Finding& finding) { return finding.level > Level::note; };
  if (std::ranges::none_of(findings, matters)) return;
  if (cluster.release.origin() != Release::Origin::assumed) return;
  const bool asks_others = is_small_config(cluster);
  const auto others =
      asks_others ? judge_by_other_releases(cluster, read) : std::vector<FatalPlaces>{};
  for (Finding& finding : findings) {
    const bool is_fatal = finding.level == Level::fatal;
    const auto disagrees = [&](const FatalPlaces& other) {
      return other.disagrees(cluster, finding);
    };
    if (asks_others ? std::ranges::none_of(others, disagrees) : !is_fatal) continue;
    finding.help += fmt::format(
        "{}Slurm {} is only assumed, and {}: pin yours with --slurm-version, or slurm_version in "
        "slurmtopo.toml",
        finding.help.empty() ? "" : "\n", cluster.release.name(),
        is_fatal ? "another release may differ" : "on another release this is fatal");
  }
}

}  // namespace slurmtopo::lint
