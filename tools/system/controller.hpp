#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/error.hpp"
#include "model/cluster/cluster.hpp"
#include "model/live/accounting.hpp"
#include "model/live/live.hpp"
#include "tools/system/process.hpp"

namespace slurmtopo::sys {

/// One of Slurm's commands failed.
class ControllerError : public Error {
 public:
  using Error::Error;
};

/// `scontrol ping` failed. Nothing else shows that there is no controller.
class NoController : public ControllerError {
 public:
  using ControllerError::ControllerError;
};

/// A running slurmctld. Every failure is an `Error`: an empty answer is a true one.
class Controller {
 public:
  virtual ~Controller() = default;

  virtual LiveConfig config() = 0;
  virtual std::vector<LiveNode> nodes() = 0;
  virtual std::vector<LivePartition> partitions() = 0;
  virtual std::vector<LiveTopology> topologies(const LiveConfig& config) = 0;
  /// The nodes that are in these blocks of the default topology, as hostlists. From 25.05 on.
  virtual std::vector<std::string> block_members(std::span<const std::string_view> blocks) = 0;
  /// Those that have not ended.
  virtual std::vector<LiveJob> jobs(const LiveConfig& config) = 0;
  virtual std::vector<LiveReservation> reservations() = 0;
  virtual std::vector<LiveLicense> licenses() = 0;
  /// None without slurmdbd.
  virtual std::vector<LimitHolder> limits() = 0;

  /// Throws if Slurm's own parser refuses the deployed slurm.conf.
  virtual void check_slurm_conf() = 0;

  enum class Reply : std::uint8_t { accepted, refused, none };
  struct Reconfigured {
    Reply reply = Reply::accepted;
    /// Unless it was accepted.
    std::string complaint;
  };
  /// No reply proves anything: an accepted one may end the controller, and one that was not
  /// answered may still run.
  virtual Reconfigured reconfigure() = 0;

  enum class Jobs : std::uint8_t { left_out, included };
  /// All of the above that only reads, but the limits. Reservations and licenses come with the
  /// jobs.
  LiveState state(Jobs wanted = Jobs::left_out);
};

/// `what` is one of `LiveConfig::hidden`.
Error hidden_by_private_data(std::string_view what);

struct ControllerOptions {
  /// For each command.
  std::chrono::seconds time_limit{60};
  /// Gets "waiting for ..." once a command has taken a second.
  std::function<void(std::string_view)> on_wait;
  std::function<ProcessResult(const Process&)> run = sys::run;
  /// Without them, a job has only what squeue prints, which is many times quicker.
  bool reads_job_details = true;
};

/// Reaches the controller that `deployed` names, through scontrol and squeue on PATH. It works
/// whatever else the deployed files say, and keeps no reference to `deployed`.
std::unique_ptr<Controller> connect(const Cluster& deployed, ControllerOptions options = {});

}  // namespace slurmtopo::sys
