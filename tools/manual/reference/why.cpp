#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void why_reference(Page& page) {
  page.section("JSON");
  page.item("verdict, reason", {}, "As in the text.");
  page.item("file, line", {}, "Where the limit is set, or null.");
  page.item("slurm_version, options", {}, "The release, and the job as it was read.");
  page.item("partition, nodes", {},
            "Where the job starts, or the partition in which it comes closest; or null.");
  page.item("partitions", {},
            "For each partition that was tried: name, reason, and the nodes that are dropped and "
            "usable.");
  page.item("alternatives", {}, "Strings of sbatch options that do start.");
  page.item("blocking_jobs", {}, "Ids of running jobs. Empty without a controller.");
  page.item("not_checked", {}, "A list of phrases.");
  page.paragraph(
      "An answer from a controller also has the members below. Several job ids give a list of "
      "objects. A job that has started has only verdict, reason, job, partition, nodes and three "
      "empty lists.");
  page.item("job, slurm_reason", {}, "The job's id and its reason in the queue, or null.");
  page.item(
      "room", {},
      "The counts of idle and usable nodes, and racks, each with name, count and nodes; or null.");
  page.item("blocking_job_ends", {},
            "The end time of each of blocking_jobs, or null if it has none.");
  page.item("jobs_ahead", {}, "Job ids.");
  page.item("backfill_alternatives", {},
            "Options that have room, and start if backfill runs them before those jobs.");
  page.item("limits", {}, "Each with of, key, tres, limit and used.");
}

}  // namespace slurmtopo::manual
