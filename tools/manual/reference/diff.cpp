#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void diff_reference(Page& page) {
  page.section("What is a difference");
  page.paragraph(
      "A value differs if 'scontrol show' would print a different one. Case matters in paths and "
      "names.");
  page.item("Any file", {},
            "A value that is added, removed or changed is a difference. These are not: comments, "
            "white space, key case, the layout of Includes, a line that a later one overrides, a "
            "default written out, another spelling or name (MaxTime=60 and 1:00:00, Procs and "
            "CPUs), a flag that another implies, and a value that Slurm overrides.");
  page.item("Topologies", {},
            "Members, names, sizes, children, link speeds, the default topology and a torus's "
            "geometry count. How hostlists are folded does not, nor does the format of the file.");
  page.item("Order", {},
            "It counts for blocks, the nodes of a ring or torus, leaves under SwitchAsNodeRank, "
            "and SlurmctldHost, Prolog and gres.conf lines. It does not for other switches, node "
            "lines, partitions, features and most lists of flags.");
  page.item("Nodes and partitions", {},
            "Any key counts, also through a DEFAULT line, which does not pass on some keys, such "
            "as ExclusiveUser. How the lines are split does not count.");
  page.item("slurmdbd.conf and plugin files", {},
            "Values count. In job_container.conf, namespace.yaml and helpers.conf, diff compares "
            "what each node gets.");
  page.item(
      "plugstack.conf", {},
      "Plugins, their arguments and their order count, but not which included file has a line.");
  page.item("Lua scripts, and files with a syntax error", {},
            "Every line that is not blank counts, and only the file's name is reported. Other "
            "scripts, such as a prolog, are not read.");
  page.item("Findings", {},
            "A new error or fatal finding is a difference, and so is a fatal finding that is "
            "cleared. Other findings are only listed. A finding that now names fewer nodes is not "
            "listed as added.");

  page.section("Job histories");
  page.paragraph(
      "Keep the header of sacct's output. Columns may come in any order, and job steps are "
      "skipped. diff reads JobID, Partition, ReqTRES, Timelimit, Constraints and SubmitLine, and "
      "also ReqNodes, ReqCPUS, ReqMem, TimelimitRaw, Licenses, SegmentSize, Exclusive, "
      "ReqReservation and QOS. If the requested amounts are missing, it uses the allocated ones.");
  page.paragraph(
      "SubmitLine does not include a script's #SBATCH lines, so the other columns fill the gaps. "
      "They hold totals. diff assumes that a job spreads them evenly over its recorded number of "
      "nodes, or over any number of nodes if that starts with neither config.");
  page.paragraph(
      "sacct records a default as if the job had asked for it. So a job is not checked if its time "
      "or memory equals the old default and its verdict depends on that. Nor is a row that cannot "
      "be read. Dependencies, begin times and holds are ignored.");

  page.section("Patches");
  page.paragraph(
      "--format patch prints a unified diff, for 'patch -p1' or 'git apply' in the config "
      "directory. It is empty if there is no difference in meaning, and omits Includes outside the "
      "directory.");
  page.paragraph(
      "No format shows a secret, so the context of a hunk stops before one. If a hunk is left with "
      "no context below it, git needs --unidiff-zero. A hunk that changes a line with a secret is "
      "marked, and cannot be applied. diff warns in both cases.");

  page.section("JSON");
  page.paragraph("Every member is always present, and no list is shortened.");
  page.item("slurm_version, different", {}, "The release, and whether there is a difference.");
  page.item("topologies", {},
            "For each topology that changes: change, name, file, type, read_by_slurm, values, "
            "units, moves, reordered, regrouped, nodes_added, nodes_removed and nodes_moved.");
  page.item("settings, gres_settings, cgroup_settings, and any values", {},
            "Each has key, before and after, which are null if the key is unset.");
  page.item("nodes_added, nodes_removed", {}, "Hostlists.");
  page.item("nodes", {}, "Each has nodes, key, before and after.");
  page.item("partitions, node_sets, other_files, and any units", {},
            "Each has change (added, removed or changed), name, old_name, nodes_added, "
            "nodes_removed and values.");
  page.item("needs_restart", {},
            "The changed keys that need a restart. NodeName means the set of nodes.");
  page.item("features_gone, gres_gone", {}, "Names.");
  page.item("largest_jobs", {},
            "Each has partition, before and after. A size is null if slurmtopo cannot rule out a "
            "larger job.");
  page.item("jobs_lost, jobs_gained", {},
            "Each has partition, options for sbatch, and the verdict and reason on the side where "
            "it does not start.");
  page.item("jobs_not_checked", {}, "A list of phrases.");
  page.item("replay", {},
            "Null without --jobs. It has the counts jobs, starting and lost, and not_checked. The "
            "items of lost_by_cause, starting_with_neither and not_judged have cause, jobs, and "
            "the first job's line, id, options and reason.");
  page.item("findings_added, findings_cleared", {}, "Findings, as in slurmtopo-lint(1).");
}

}  // namespace slurmtopo::manual
