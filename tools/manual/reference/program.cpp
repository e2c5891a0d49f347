#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void program_reference(Page& page) {
  page.section("Secrets");
  page.paragraph(
      "Every command shows *** in place of: the values of AccountingStoragePass, StoragePass, "
      "JobCompPass and their likely misspellings; any key or parameter that is named like a "
      "password, token, secret or credential; and the login in user:password@host or in a URL. "
      "This also applies to comments and to broken or continued lines. A secret under a name that "
      "gives no such hint is shown, and so is the name of a defined node.");
  page.paragraph(
      "Text from an input stays text in every output. Control characters are spelt out. A name "
      "with anything but letters, digits, '-', '_' and '.' is never written to a topology file or "
      "offered to a shell.");

  page.section("Limits");
  page.paragraph(
      "Slurm itself supports at most 65,536 nodes. Input that exceeds one of these limits is "
      "refused at once, with exit status 2 and the place where it went over.");
  page.item("Config files", {},
            "128 MiB for a file with all that it includes. Includes, also in plugstack.conf: 64 "
            "levels, and 131,072 in total.");
  page.item("Node names", {},
            "1,048,576 in one hostlist, and as many distinct names in a config or an inventory. "
            "128 MiB for one hostlist when expanded. 33,554,432 for all the hostlists of a config "
            "together, and for the layers of resources.yaml. 1,048,576 for all the lines of "
            "job_container.conf, namespace.yaml or helpers.conf.");
  page.item("Inventories", {},
            "JSON is streamed: 2 GiB, 64 levels of nesting, and 1,048,576 values read for one "
            "machine. Other formats: 256 MiB.");
  page.item("Job histories", {}, "128 MiB. A job with a line or cell above 64 KiB is not checked.");
  page.item("Patches", {}, "128 MiB, and 262,144 hunks.");
  page.item("Jobs", {},
            "64 MiB for a batch script. 1,024 different options, and 1,024 items in a list of "
            "GRES, licenses or sizes. One level of parentheses in a constraint, as in Slurm.");
  page.item("slurmtopo.toml", {}, "1,024 dots in a line, and values 6 levels deep.");
  page.paragraph(
      "An Include of a FIFO, a device or a directory is never opened, and lint reports it. lint "
      "also reports a file that includes itself, and YAML of more than 32 levels, which Slurm "
      "refuses too.");
  page.paragraph(
      "A closed pipe ends the program quietly. Any other failure to write to standard output gives "
      "exit status 2, except during an apply, whose exit status always tells the state of the "
      "cluster.");
}

}  // namespace slurmtopo::manual
