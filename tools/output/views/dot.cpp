#include <fmt/format.h>

#include "tools/output/views/topology_views.hpp"

namespace slurmtopo::views {
namespace {

/// Graphviz also reads entities such as &amp; in a label.
std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '&') escaped += "amp;";
  }
  return escaped;
}

}  // namespace

std::string draw_dot(const Overview& overview) {
  std::string text = fmt::format(
      "digraph topology {{\n"
      "  graph [label=\"{}\", labelloc=t, rankdir=LR, fontname=\"sans-serif\"];\n"
      "  node [shape=box, style=filled, fontname=\"sans-serif\"];\n"
      "  edge [arrowhead=none, color=\"#707780\"];\n",
      dot_text(overview.headline()));
  const std::vector<Bundle> bundles = bundle_units(overview);
  for (const Bundle& bundle : bundles) {
    if (bundle.count == 0) continue;
    const Unit& unit = *bundle.unit;
    text += fmt::format("  \"{}\" [label=\"{}\\n{}\", fillcolor=\"{}\"{}];\n", dot_text(unit.name),
                        dot_text(bundle.label), describe(bundle), colour_of(unit),
                        unit.marked.empty() ? "" : ", penwidth=3");
    for (const std::uint32_t child : unit.children) {
      if (bundles[child].count == 0) continue;
      text += fmt::format("  \"{}\" -> \"{}\";\n", dot_text(unit.name),
                          dot_text(bundles[child].unit->name));
    }
  }
  return text + "}\n";
}

}  // namespace slurmtopo::views
