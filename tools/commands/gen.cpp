#include "tools/commands/gen_options.hpp"
#include "tools/commands/gen_topology.hpp"

namespace slurmtopo::commands {
namespace {

void print_notices(const Notices& notices, Console& console) {
  for (const auto& [kind, message, help] : notices.all()) {
    if (kind == Notice::Kind::note) {
      console.note(message, help);
    } else {
      console.warn(message, help);
    }
  }
}

Exit run_gen(Invocation& invocation) {
  const GenTarget target(invocation);
  Notices notices;
  std::string text;
  try {
    text = generate_topology(invocation, target, notices);
  } catch (const Error&) {
    // What was skipped or left out often explains the refusal.
    print_notices(notices, invocation.console());
    throw;
  }
  print_notices(notices, invocation.console());
  target.write(text);
  return Exit::done;
}

}  // namespace

Command gen_command() {
  return {
      .name = "gen",
      .summary = "generate a topology from an inventory",
      .synopses = {"[INVENTORY...|-] [-o FILE] [OPTION...]",
                   "topology.conf|topology.yaml [--format FORMAT]"},
      .description = {"Reads lists of machines and prints topology.conf or topology.yaml. An "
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
                      "gen checks its own result, and writes nothing that would stop the target "
                      "release from starting."},
      .operands = Completes::files,
      .options = gen_options(),
      .settings = gen_settings(),
      .examples = {{"See what would change", "slurmtopo gen slurm.json | slurmtopo diff -"},
                   {"Update the file in a config repo",
                    "slurmtopo gen slurm.json -o cluster/topology.conf"},
                   {"A tree from the InfiniBand fabric",
                    "ibnetdiscover | slurmtopo gen --topology tree"},
                   {"Blocks from the features in slurm.conf",
                    "slurmtopo gen --group-by feature:rack"}},
      .exits = {{Exit::done, "The result is written."},
                {Exit::bad_input,
                 "Bad usage, unusable input, or a result that Slurm would not load. Nothing is "
                 "written."}},
      .run = run_gen,
  };
}

}  // namespace slurmtopo::commands
