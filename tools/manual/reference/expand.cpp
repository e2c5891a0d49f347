#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void expand_reference(Page& page) {
  page.section("Names");
  page.paragraph(
      "Padding is part of a name: n8 and n08 are two hosts. --fold uses only forms that the "
      "release can read, so n1-ib,n2-ib becomes n[1-2]-ib from 23.11 on. --count counts what would "
      "be printed.");
  page.paragraph(
      "A bare name means the block or switch of that name in the default topology, unless a node "
      "has the name. Any other bare name is a host, even if a NodeSet has that name. "
      "blockwith{NODE} and switchwith{NODE} give the nodes that share a block or a leaf switch "
      "with NODE. If a line of the config cannot be read, expand fails instead of giving a partial "
      "answer.");

  page.section("Constraints");
  page.item("a&b, a,b", {}, "Nodes with both features.");
  page.item("a|b", {}, "Nodes with either.");
  page.item("a|(b&c)", {}, "As grouped. Parentheses do not nest.");
  page.item(
      "[a|b]", {},
      "A job gets nodes that all have a, or that all have b. expand lists the nodes with either.");
  page.item("a*2", {},
            "A job gets at least two nodes with a, and any others. expand lists the nodes with a.");
  page.item("[a*2&b*1]", {},
            "A job gets two nodes with a and another with b. expand lists the nodes with either.");
  page.paragraph(
      "A feature that no node has is an error, as it is for sbatch. Slurm 22.05 misreads "
      "parentheses inside brackets; expand reads them as later releases do.");
}

}  // namespace slurmtopo::manual
