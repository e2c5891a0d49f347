#include <algorithm>
#include <map>

#include "tools/diff/parts.hpp"

namespace slurmtopo::plan {
namespace {

using FindingKind = std::pair<const lint::Rule*, lint::Level>;

/// The message, less the directory, which differs between two checkouts of one config.
std::string message_anywhere(const lint::Finding& finding, const Cluster& cluster) {
  const std::string prefix = "'" + (cluster.directory / "").lexically_normal().native();
  std::string message = finding.message;
  if (const std::size_t at = message.find(prefix); at != std::string::npos) {
    message.replace(at, prefix.size(), "'");
  }
  return message;
}

/// The findings of one side, for asking whether the other side's are among them.
class KnownFindings {
 public:
  KnownFindings(const Config& config, const ComparedCluster& side) {
    std::map<FindingKind, NodeSetUnion> nodes;
    for (const lint::Finding& finding : config.findings) {
      const FindingKind kind{finding.rule, finding.level};
      if (finding.nodes.empty()) ++messages_[{kind, message_anywhere(finding, *config.cluster)}];
      nodes[kind].add(finding.nodes);
    }
    for (const auto& [kind, all] : nodes) nodes_[kind] = side.shared(all.result());
  }

  /// A finding about nodes is known if the rule knew all of them: it may only have shrunk.
  bool take(const lint::Finding& finding, const ComparedCluster& side) {
    const FindingKind kind{finding.rule, finding.level};
    if (!finding.nodes.empty()) return (side.shared(finding.nodes) - nodes_[kind]).empty();
    return messages_[{kind, message_anywhere(finding, side.cluster())}]-- > 0;
  }

 private:
  std::map<std::pair<FindingKind, std::string>, int> messages_;
  std::map<FindingKind, NodeSet> nodes_;
};

FindingChanges findings_beyond(const Config& config, const ComparedCluster& side,
                               KnownFindings known) {
  FindingChanges changes{.cluster = config.cluster, .stand_in = config.stand_in};
  for (const lint::Finding& finding : config.findings) {
    if (!known.take(finding, side)) changes.findings.push_back(finding);
  }
  return changes;
}

}  // namespace

bool has_fatal(std::span<const lint::Finding> findings) {
  return std::ranges::find(findings, lint::Level::fatal, &lint::Finding::level) != findings.end();
}

void compare_findings(const Config& before, const ComparedCluster& side_before, const Config& after,
                      const ComparedCluster& side_after, Diff& diff) {
  diff.findings_added = findings_beyond(after, side_after, {before, side_before});
  diff.findings_cleared = findings_beyond(before, side_before, {after, side_after});
}

}  // namespace slurmtopo::plan
