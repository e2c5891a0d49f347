#include "tools/cli/show/subject.hpp"

namespace slurmtopo::commands {
namespace {

Exit run_show(Invocation& invocation) {
  const std::string& subject = invocation.operands().front();
  if (subject == "topology") return show_topology(invocation);
  if (subject == "capacity") return show_capacity(invocation);
  return subject == "gpus" ? show_gpus(invocation) : show_values(invocation);
}

std::vector<Option> show_options() {
  return {
      {.name = "format",
       .value_name = "FORMAT",
       .help = "map, svg and dot are for topology; markdown and csv for gpus",
       .choices = {"text", "json", "map", "svg", "dot", "markdown", "csv"}},
      {.name = "partition",
       .letter = 'p',
       .value_name = "NAME",
       .help = "only these partitions; for topology, the one that it uses",
       .completes = Completes::partitions,
       .is_repeatable = true},
      {.name = "topology",
       .value_name = "NAME",
       .help = "topology: this one of topology.yaml",
       .completes = Completes::topologies},
      {.name = "nodes",
       .letter = 'N',
       .value_name = "N",
       .help = "capacity: answer for one job of N nodes"},
      {.name = "segment", .value_name = "S", .help = "capacity: that job's --segment"},
      {.name = "down",
       .value_name = "HOSTLIST",
       .help = "capacity: as if these nodes were down",
       .completes = Completes::nodes,
       .is_repeatable = true},
      {.name = "live", .help = "capacity: ask the controller which nodes are busy or unavailable"},
  };
}

}  // namespace

Command show_command() {
  return {
      .name = "show",
      .summary = "show what is in effect, the topology, the jobs that fit, or the GPUs",
      .synopses = {"node [OPTION...] [HOSTLIST...]", "partition [OPTION...] [NAME...]",
                   "config [OPTION...] [KEY...]", "topology [OPTION...] [NAME] [HOSTLIST...|-]",
                   "capacity [OPTION...] [--nodes N [--segment S]]", "gpus [OPTION...]"},
      .description =
          {"'show node', 'show partition' and 'show config' give each value that is in effect, "
           "with the file and line that set it, or say that it is the release's default. Nodes "
           "that are alike are shown together, with their partitions, NodeSets, GPUs and racks.",
           "'show topology' prints the lines of 'scontrol show topology' from the files alone. "
           "NAME picks a topology of topology.yaml. Given a hostlist, such as a job's, it shows "
           "how those nodes fall across racks. --format map draws the racks or the tree in the "
           "terminal, svg as a picture, and dot for Graphviz.",
           "'show capacity' says which jobs can start in each partition once it is idle: the "
           "largest, the sizes that cannot, and under blocks the nodes that each --segment size "
           "can use. It counts nodes only, and takes CPUs, memory, GPUs and accounting limits to "
           "allow the job.",
           "With --nodes it answers for one job in the default partition, with the reason and the "
           "racks that the job gets. With several partitions, or no default one, the job fits if "
           "it fits in any.",
           "Nodes that slurm.conf sets down, drained or FUTURE count as unavailable. --live takes "
           "the states, any dynamic nodes and the release from the controller instead; a busy node "
           "counts as available.",
           "'show gpus' lists each GPU model with its nodes, partitions, features, weight and "
           "billing value."},
      .subjects = {"node", "partition", "config", "topology", "capacity", "gpus"},
      .operands = Completes::nodes,
      .options = show_options(),
      .examples = {{"See where a node gets its memory", "slurmtopo show node n017"},
                   {"Find short racks", "slurmtopo show topology --format map"},
                   {"See how a job is spread", "squeue -h -j 42 -o %N | slurmtopo show topology -"},
                   {"Ask about one job", "slurmtopo show capacity --nodes 64 --segment 16"},
                   {"Plan for a repair", "slurmtopo show capacity --down 'block{block03}'"},
                   {"Make a table of GPUs for the wiki", "slurmtopo show gpus --format markdown"}},
      .exits = {{Exit::done, "Done; with --nodes, the job fits."},
                {Exit::found, "The job does not fit."},
                {Exit::bad_input,
                 "Bad usage, unreadable input, or a job that slurmtopo cannot judge."}},
      .run = run_show,
  };
}

}  // namespace slurmtopo::commands
