#include <fmt/format.h>
#include <algorithm>

#include "tools/cli/config_edits.hpp"
#include "tools/cli/gen/options.hpp"
#include "tools/cli/gen/results.hpp"

namespace slurmtopo::commands {
namespace {

void check_node_options(const Invocation& invocation) {
  for (const std::string_view option : {"like", "write"}) {
    if (invocation.has(option) && !invocation.has("with-nodes"))
      throw Error(fmt::format("--{} needs --with-nodes", option), "-o FILE writes a topology file");
  }
  if (invocation.has("with-nodes") &&
      (invocation.has("output") ||
       (invocation.has("format") && invocation.value("format") == "gres"))) {
    throw Error(
        "--with-nodes changes several files, so it cannot be combined with -o or --format gres",
        "to edit a config directory, pass -C DIR --write");
  }
}

Exit run_gen(Invocation& invocation) {
  check_node_options(invocation);
  const GenTarget target(invocation);
  Notices notices;
  std::variant<std::string, std::vector<plan::FileChange>> result;
  try {
    result = invocation.value("format", &target.site()) == "gres"
                 ? generate_gres(invocation, target.site(), notices)
                 : generate_topology(invocation, target, notices);
  } catch (const Error&) {
    // What was skipped or left out often explains the refusal.
    print_notices(notices, invocation.console());
    throw;
  }
  print_notices(notices, invocation.console());
  if (const auto* text = std::get_if<std::string>(&result)) {
    target.write(*text);
  } else {
    print_or_write(invocation, target.site(), std::get<1>(std::move(result)));
  }
  return Exit::done;
}

}  // namespace

Command gen_command() {
  std::vector<Option> options = gen_options();
  std::ranges::move(gres_options(), std::back_inserter(options));
  return {
      .name = "gen",
      .summary = "generate a topology from an inventory",
      .synopses = {"[INVENTORY...|-] [-o FILE] [OPTION...]",
                   "INVENTORY...|- --with-nodes [--prune] [--write]",
                   "topology.conf|topology.yaml [--format FORMAT]", "--alone HOSTLIST",
                   "--format gres [NODES=]FILE... [--lscpu FILE]"},
      .description =
          {"Reads lists of machines and prints topology.conf or topology.yaml. An "
           "inventory is the JSON of Crusoe, AWS, "
           "Google Cloud, OCI, Nebius or Kubernetes, any other JSON list, nvidia-smi's "
           "fabric ids as pdsh or clush collect "
           "them, the output of ibnetdiscover, a CSV or TSV table, or slurm.conf "
           "itself. Several files merge. A topology "
           "file as the only input is converted to the other format.",
           "gen keeps what is deployed: the names, order and sizes of blocks, the "
           "format, comments, and other topologies. "
           "A node that the inventory lacks stays in its block while slurm.conf defines "
           "it, so a stopped VM changes nothing. "
           "A block or switch with the comment '# slurmtopo: keep' above or beside it "
           "is left as it is.",
           "With --with-nodes it prints a patch for diff and apply, which also adds the machines "
           "that slurm.conf lacks, copying the settings of the nodes of their rack or type. It "
           "removes nodes only with --prune.",
           "With --quiet it warns only about what this run changes in the deployed topology, so "
           "cron stays silent while a VM is stopped or a rack is short of nodes.",
           "gen checks its own result, and writes nothing that would stop the target "
           "release from starting.",
           "With --format gres it turns saved output of 'nvidia-smi topo -m' into lines of "
           "gres.conf, for the layout that slurm.conf gives the nodes. If the CPU numbering is "
           "ambiguous, it needs 'lscpu -p' too."},
      .operands = Completes::files,
      .options = std::move(options),
      .settings = gen_settings(),
      .examples = {{"See what would change", "slurmtopo gen slurm.json | slurmtopo diff -"},
                   {"Update the file in a config repo",
                    "slurmtopo gen slurm.json -o cluster/topology.conf"},
                   {"Add new racks to slurm.conf too",
                    "slurmtopo gen slurm.json --with-nodes | slurmtopo apply -"},
                   {"A tree from the InfiniBand fabric",
                    "ibnetdiscover | slurmtopo gen --topology tree"},
                   {"Blocks from the features in slurm.conf",
                    "slurmtopo gen --group-by feature:rack"},
                   {"Lines for gres.conf", "slurmtopo gen --format gres topo.txt"}},
      .exits = {{Exit::done, "The result is written."},
                {Exit::bad_input,
                 "Bad usage, unusable input, or a result that Slurm would not load. Nothing is "
                 "written."}},
      .run = run_gen,
  };
}

}  // namespace slurmtopo::commands
