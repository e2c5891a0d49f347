#include "lint/reports/text.hpp"

#include <fmt/format.h>

#include "lint/rule.hpp"
#include "parsers/wrap.hpp"

namespace slurmtopo::lint {

std::string text_report(const Cluster& cluster, std::span<const Finding> findings,
                        Palette palette) {
  std::string out;
  for (const Finding& finding : findings) {
    out += fmt::format("{}: {}: {} [{}]\n",
                       finding.span.known() ? cluster.sources.place(finding.span)
                                            : printable(cluster.directory.native()),
                       palette.paint(Tone::strong, to_string(finding.level)), finding.message,
                       finding.rule->id);
    if (!finding.effect.empty()) {
      out += wrap(fmt::format("  Slurm {}: ", cluster.release.name()), finding.effect, 4);
    }
    if (!finding.help.empty()) out += wrap("  help: ", finding.help, 4);
  }
  return out;
}

}  // namespace slurmtopo::lint
