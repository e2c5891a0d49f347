#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void lint_reference(Page& page) {
  page.section("Other files");
  page.paragraph(
      "Besides syntax, keys and types, lint checks the following. It also reports a plugin that "
      "lacks its file, and a file whose plugin is not loaded.");
  page.item("slurmdbd.conf", {},
            "Values and required keys, and a # in the password. Hosts, ports, users and "
            "authentication are compared with slurm.conf.");
  page.item("job_container.conf, namespace.yaml", {},
            "The base path and private directories of each node.");
  page.item("plugstack.conf", {},
            "Its includes, whether configless nodes get them, and files in plugstack.conf.d that "
            "nothing includes.");
  page.item("oci.conf", {}, "The runtime's commands and the regular expressions.");
  page.item("acct_gather.conf, helpers.conf", {},
            "The keys that each loaded plugin needs, and that each feature has one helper.");
  page.item("resources.yaml", {},
            "Modes and the nodes of each layer, but not how the layers of MODE_3 nest.");
  page.item("mpi.conf, burst_buffer.conf, knl_generic.conf", {}, "Some values.");
  page.item("Lua scripts", {},
            "Only that the script exists and names the functions that Slurm calls. In a checkout a "
            "missing script is only a note, because it may be deployed by other means.");
  page.paragraph(
      "The last line of the report names what is present but not checked: Lua and other code, a "
      "file that you cannot read, an include outside the directory, and any .conf or .yaml file "
      "that the config does not use.");
  page.paragraph(
      "lint does not check the options in DataParserParameters, in SwitchParameters for Slingshot, "
      "or in the lists that only a site's plugins read: BurstBufferParameters, PrEpParameters, "
      "PriorityParameters and PrioritySiteFactorParameters.");

  page.section("Topologies");
  page.paragraph("These mistakes stop the controller on the releases given.");
  page.item("All releases", {},
            "The plugin has no file, or a file for another plugin. A name is used twice. A child "
            "switch is unknown, or switches form a cycle. A switch in topology.conf has both nodes "
            "and switches.");
  page.item("23.11", {}, "A block has more nodes than the base size. A block level is above 15.");
  page.item("Up to 24.11", {},
            "A block has fewer defined nodes than the base size. A switch has no children.");
  page.item("From 24.05", {},
            "A block size is not the first size times a power of two (in YAML, from 26.05.3). From "
            "24.05.4, no block has a node and no size is set.");
  page.item("From 24.11", {},
            "A bracket in a block's name is not a range. A switch name in topology.conf has over "
            "64 characters. The default topology uses blockwith{}.");
  page.item("From 25.05", {},
            "The default topology uses block{} or switch{}. Topology= names no topology, or no "
            "place in one. topology.yaml has aliases, over 32 levels, a list of nodes, or not "
            "exactly one type. Up to 25.11.5, its size is a multiple of 4096 bytes.");
  page.item("From 25.11", {},
            "There is no block, switch or ring (25.05 crashes at the first job instead). Topology= "
            "names an unknown block.");
  page.item("From 26.05", {}, "A ring has over 16 nodes. A node is in two toruses.");
  page.paragraph(
      "If MaxNodeCount leaves room for dynamic nodes, undefined names and short or empty blocks "
      "are reported only if the release refuses them. A name in a topology file may also be a "
      "node's NodeHostname, or from 24.11 a feature{NAME}. Before 26.05, Slurm converts every YAML "
      "value that looks like a number, a boolean or null, even in quotes: the block '01' is named "
      "1.");
  page.paragraph(
      "A topology file with no slurm.conf is checked as if the matching plugin were set and every "
      "name were a defined node.");

  page.section("Host checks");
  page.paragraph(
      "The deployed directory is /etc/slurm, or one that -C or SLURM_CONF names outside a git "
      "repository. Any other directory is a checkout.");
  page.paragraph(
      "A host is checked for slurmctld if SlurmctldHost names it, for slurmd if it is a node, and "
      "for slurmdbd if DbdHost names it. localhost matches every host. With --host, a host that "
      "the config does not name is checked for all three, and in a checkout a path below "
      "/etc/slurm means the file of that name in the checkout.");
  page.paragraph(
      "Users and groups are looked up with getent and id. lint does not resolve host names or "
      "connect to a daemon or database. It does not check SELinux, mount options or the libraries "
      "that a plugin needs.");

  page.section("Templates");
  page.paragraph(
      "A file is a template if its name ends in .j2, .jinja, .jinja2, .erb, .epp, .tpl, .tmpl, "
      ".template or .ww, or if it has tags outside comments. Every branch is checked, except lines "
      "inside a condition that mentions a version, which may be meant for another release. A "
      "template of topology.yaml is not checked.");

  page.section("Commit hooks");
  page.paragraph(
      "--changed-files checks each config below the working directory that contains or includes "
      "one of the paths, or takes its settings from one. The paths may have been deleted. Paths "
      "that belong to no config are skipped, and so are those in the setting lint.exclude. A "
      "search of a directory also skips hidden directories.");

  page.section("Fixes");
  page.paragraph(
      "A second run of --fix changes nothing. After each rule's fixes the config is checked again. "
      "Fixes that would add an error or a fatal finding are dropped, unless they fix a fatal "
      "finding, which may have hidden others. Each file is replaced atomically, and keeps its "
      "owner and mode. An Include outside the config directory is never edited.");
  page.paragraph(
      "With --dry-run, the exit status is that of the unfixed config. Paths in the patch are "
      "relative to the working directory, or to the config directory if that is elsewhere.");

  page.section("Formats");
  page.item("text", {},
            "Findings with their source lines, then a summary, which --quiet omits. The first line "
            "of a finding is never wrapped, so grep and editors can use it.");
  page.item("sarif", {},
            "SARIF 2.1.0. fatal becomes error, and is kept in each result's properties.level.");
  page.item("github", {}, "Workflow commands, which GitHub Actions shows as annotations.");
  page.item("json", {},
            "One object, with the members below. Lines and columns count from 1, and columns count "
            "characters.");

  page.section("JSON");
  page.item("slurm_version", {}, "The release of the first config.");
  page.item("configs", {},
            "For each config: path, slurm_version and slurm_version_reason. Where they apply: "
            "not_checked (text), files_not_checked (names) and host_checked_for (daemons).");
  page.item("findings", {},
            "For each finding: rule, level, message, file, line and column. Where they apply: "
            "nodes (a hostlist), effect, help, fix (safe or unsafe) and related.");
  page.paragraph(
      "With --upgrade-to, the members are releases, daemons, findings, defaults, renamed, "
      "jobs_lost and not_checked.");
}

}  // namespace slurmtopo::manual
