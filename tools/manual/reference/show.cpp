#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void show_reference(Page& page) {
  page.section("Values");
  page.paragraph(
      "Keys that have no value are left out unless you name them. If a partition leaves a limit to "
      "the cluster, the cluster's limit is named. If similar nodes have several lines, the line "
      "shown is that of the first. The defaults of PluginDir, MailProg and the pid files depend on "
      "the build: those shown are a stock build's, and PluginDir has none.");

  page.section("Topology formats");
  page.item("text", {},
            "The lines of scontrol. A ring or torus whose nodes place themselves with Topology= is "
            "refused.");
  page.item(
      "map", {},
      "Above 40 racks, it has one character for each block, and one line for similar leaves.");
  page.item("svg", {},
            "A self-contained picture. Above 64 racks, it has tiles with a tooltip each.");
  page.item("dot", {}, "Above 40 racks, it has one box for similar leaves.");
  page.paragraph(
      "A block is short or spare compared with the base block size, and a leaf switch compared "
      "with the size of most leaves. With --live, map, svg and json also show the states of the "
      "nodes. map and svg do so for 'show racks' too.");

  page.section("Capacity");
  page.paragraph(
      "From 25.11, segment sizes above the base block size are listed too. With --live, a node is "
      "not idle if it has any job or is in an active reservation. The exit status and the JSON "
      "member fits are always about the idle cluster.");

  page.section("Prometheus");
  page.paragraph(
      "'show racks --format prometheus' prints these gauges. Each name starts with "
      "slurmtopo_rack_, and each has the labels topology and rack.");
  page.item("ok", {}, "0 if --check would fail, else 1.");
  page.item("size_nodes, usable_nodes, required_nodes", {},
            "The rack's nodes, the usable ones, and the threshold.");
  page.item("nodes", {}, "By state: unavailable, and with --live also idle, busy and reserved.");
  page.item("startable_jobs", {}, "By the job's nodes. It needs --live.");
  page.item("fabric_fault_nodes", {},
            "By fault: down, split_off, other_rack, or unlisted for a node of the rack's domain "
            "that is in no block. It needs --fabric.");
  page.item("fabric_unchecked_nodes", {},
            "The nodes that are missing from the output of nvidia-smi. It needs --fabric.");

  page.section("JSON");
  page.item(
      "node, partition, config", {},
      "values, each with key, value, file, line, any note, and the nodes or partition that it "
      "applies to. file and line are null for a default. 'show node' adds partitions, node_sets "
      "and racks, and groups, which has these and gpus for each set of similar nodes.");
  page.item("topology", {},
            "blocks and aggregates, or switches, rings or toruses. Each has name, level, nodes, "
            "node_count, and fill or children. outside has the nodes that are in none.");
  page.item("racks", {},
            "racks, each with name, nodes, size, idle, busy, reserved, unavailable, usable, "
            "required, ok, missing (listed names that are not nodes), reasons, jobs and "
            "fabric_faults. A member that needs --live or --fabric is null without it.");
  page.item(
      "capacity", {},
      "partitions, each with name, state, unavailable, topology, placed_by, available_nodes, "
      "largest_job, segments and recommended_segment, and with possible_sizes, impossible_sizes "
      "and unknown_sizes as lists of from and to. --live adds idle_nodes and largest_job_now.");
  page.item("capacity --nodes", {},
            "partitions, each with name, state, unavailable, fits, reason and split. fits is null "
            "if unknown, and is also at the top level, for any partition. --live adds fits_now.");
  page.item("gpus", {},
            "In each row, billing maps partitions to values. In --format csv, a cell that a "
            "spreadsheet would read as a formula starts with an apostrophe.");
}

}  // namespace slurmtopo::manual
