#include "parsers/scontrol/job_listing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/error.hpp"
#include "parsers/scontrol/scontrol.hpp"
#include "tests/support/catch.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo {
namespace {

/// What a real controller printed with one running job and two waiting ones. The name and the
/// comment of job 2 imitate the records of jobs 1 and 3, and the comment of n3 that of a node.
std::string busy_output(std::string_view release, std::string_view command) {
  return sys::read_input(fmt::format("tests/data/scontrol-busy/{}/{}.txt", release, command));
}

bool has_options(const LiveJob& job, std::initializer_list<std::string_view> options) {
  UNSCOPED_INFO(fmt::to_string(fmt::join(job.options, " ")));
  return std::ranges::all_of(
      options, [&](auto option) { return std::ranges::count(job.options, option) == 1; });
}

TEST_CASE("scontrol: a job's request and what it holds, whatever another job is called") {
  const std::string release = GENERATE("22.05", "23.02", "24.11", "26.05");
  CAPTURE(release);
  const JobListing listing(*parse_version(release), "~m");
  std::vector<LiveJob> jobs = listing.parse_queue(busy_output(release, "squeue"));
  listing.add_details(jobs, busy_output(release, "job"),
                      [&](const LiveJob& job) { return busy_output(release, "job" + job.id); });
  REQUIRE(jobs.size() == 3);
  CHECK(jobs[0].holdings ==
        std::vector<LiveHolding>{{"n[1-2]", "0-1", 2, 1536, {{"gpu", "h100", 2}, {"nic", "", 1}}}});
  CHECK(jobs[0].end_time.value_or(0) - jobs[0].start_time.value_or(0) == 1800);
  CHECK(jobs[0].licenses == "lic:2");
  CHECK(jobs[1].holdings.empty());
  CHECK(jobs[1].priority == 0);
  CHECK(jobs[1].sharing == LiveJob::Sharing::nobody);
  CHECK(has_options(jobs[1], {"--nodes=2-3", "--mem-per-cpu=200", "--gres=gpu:1", "--exclude=n4",
                              "--constraint=a|a", "--prefer=a", "--time=1-00:00:00"}));
  CHECK(std::ranges::count(jobs[1].options, "--overcommit") == 0);
  CHECK(jobs[2].dependency == "afterok:1(unfulfilled)");
  CHECK(has_options(jobs[2], {"--ntasks=12", "--gpus-per-task=h100:1", "--mem-per-gpu=1024",
                              "--gres-flags=enforce-binding"}));
}

TEST_CASE("scontrol: what nodes, reservations and licenses have in use") {
  const std::string release = GENERATE("22.05", "23.02", "24.11", "26.05");
  CAPTURE(release);
  const auto nodes = parse_live_nodes(busy_output(release, "node"));
  REQUIRE(nodes.size() == 2);
  CHECK(nodes[0].features == "a,b c");
  CHECK(nodes[0].allocated_cpus == 2);
  CHECK(nodes[0].allocated_memory == 1536);
  CHECK(nodes[0].allocated_gres == std::vector<LiveCount>{{"gpu", "h100", 2}, {"nic", "", 1}});
  const LiveReservation reservation =
      parse_live_reservations(busy_output(release, "reservation")).at(0);
  CHECK(reservation.nodes == "n4");
  CHECK(reservation.core_count == 2);
  CHECK(reservation.end_time - reservation.start_time == 3600);
  CHECK(reservation.licenses == std::vector<LiveCount>{{"lic", "", 1}});
  CHECK(parse_live_licenses(busy_output(release, "licenses")) ==
        std::vector<LiveLicense>{{.name = "lic", .total = 4, .used = 2}});
}

TEST_CASE("scontrol: a queue that is cut short or foreign is an error") {
  const JobListing listing({24, 11}, "~m");
  CHECK_THROWS_AS(listing.parse_queue("JOBID PARTITION\n"), Error);
  CHECK_THROWS_AS(listing.parse_queue(busy_output("24.11", "squeue").substr(0, 40)), Error);
}

}  // namespace
}  // namespace slurmtopo
