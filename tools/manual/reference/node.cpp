#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void node_reference(Page& page) {
  page.section("Special cases");
  page.paragraph(
      "If the NodeHostname or NodeAddr of the copied node contains its name, as in n01-ib, the new "
      "nodes get theirs in the same way. Any other address is left out, with a warning: give it "
      "with --set. If nodes share a host, new ones get the next free ports. A removed node's items "
      "are removed from the lists of addresses and ports.");
  page.paragraph(
      "helpers.conf and job_container.conf are edited. namespace.yaml and resources.yaml are not, "
      "and node warns if they list nodes. It refuses if a file outside the config directory would "
      "change, or if a line cannot be read.");

  page.section("Patches");
  page.paragraph(
      "The patch is a unified diff with paths such as a/slurm.conf, so 'git apply' and 'patch -p1' "
      "accept it too. diff and apply refuse a patch that does not apply exactly, or that names "
      "anything but config files in the config directory. If there is nothing to change, the patch "
      "is one comment line. It is never empty, because a failed command leaves empty input, which "
      "apply refuses.");
}

}  // namespace slurmtopo::manual
