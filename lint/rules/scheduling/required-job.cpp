#include <fmt/format.h>

#include <algorithm>

#include "lint/engine/passes.hpp"
#include "lint/engine/rule.hpp"
#include "model/base/text.hpp"
#include "model/jobs/reason.hpp"
#include "model/jobs/scheduler.hpp"
#include "parsers/jobs/options.hpp"

namespace slurmtopo::lint::required_job {

// The engine calls `check_required_jobs`, as only it has the settings.
extern constinit const Rule rule{
    .id = "required-job",
    .level = Level::error,
    .summary = "A job that slurmtopo.toml lists as required cannot start.",
    .why =
        "These jobs must be able to start on the idle cluster, so lint stops a commit or an apply "
        "that would break one. If slurmtopo cannot tell, this is a warning.",
    .bad = {.slurm_conf = "NodeName=n[01-04]\n"
                          "PartitionName=all Nodes=ALL Default=YES MaxTime=12:00:00\n",
            .other_name = "slurmtopo.toml",
            .other = "[lint.required_jobs]\n"
                     "nightly = \"--nodes=4 --time=20:00:00\"\n"},
    .good = {.slurm_conf = "NodeName=n[01-04]\n"
                           "PartitionName=all Nodes=ALL Default=YES MaxTime=1-0\n"},
};

}  // namespace slurmtopo::lint::required_job

namespace slurmtopo::lint {

void check_required_jobs(const Cluster& cluster, const Options& options,
                         std::vector<Finding>& findings) {
  if (options.required_jobs.empty() || !cluster.slurm_conf || !cluster.slurm_conf->is_complete ||
      std::ranges::count(findings, Level::fatal, &Finding::level) > 0) {
    return;
  }
  Report report(required_job::rule, findings);
  const jobs::Scheduler scheduler(cluster);
  for (const auto& [name, request] : options.required_jobs) {
    const jobs::Answer answer = scheduler.ask(request);
    if (answer.starts_as_asked()) continue;
    const bool is_unknown = answer.verdict == jobs::Verdict::unknown;
    Span span = answer.root().span;
    if (!span.known() && answer.partition != nullptr) span = answer.partition->name.span;
    // Quotes within quotes, or over a line break, would not be safe to paste.
    std::string words = to_sbatch_options(request);
    if (words.find('\'') != std::string::npos) words = "OPTION...";
    report.add({
        .span = span.known() ? span : Span{.file = cluster.slurm_conf->file},
        .message = fmt::format("the required job {} {}", quote(name),
                               is_unknown ? "cannot be checked" : "cannot start"),
        .given_level = is_unknown ? Level::warning : Level::error,
        .effect = jobs::reason_of(answer, cluster),
        .help = fmt::format(
            "see 'slurmtopo why -- {}', or change lint.required_jobs in slurmtopo.toml", words),
    });
  }
}

}  // namespace slurmtopo::lint
