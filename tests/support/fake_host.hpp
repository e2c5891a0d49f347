#pragma once

#include <functional>
#include <map>

#include "parsers/conf/files.hpp"
#include "tools/system/host.hpp"

namespace slurmtopo::testing {

/// A controller that shows what it has loaded. It reads only plain lines of slurm.conf and
/// topology.conf, and not with our readers, so that their mistakes are not its own too.
class FakeSlurmctld {
 public:
  /// A frozen one lets every command run into its time limit.
  enum class Health : std::uint8_t { up, down, frozen };
  using Reconfigured = sys::Controller::Reconfigured;

  explicit FakeSlurmctld(const Files& disk) : disk_(&disk) {}

  std::filesystem::path directory = "/etc/slurm";
  std::string version = "25.05.0";
  Health health = Health::up;
  /// Change it as scontrol and sbatch would. Its config is worked out anew for each question.
  LiveState live;
  /// What it has loaded, by name.
  std::map<std::string, std::string> loaded;
  int reconfigures = 0;
  /// The ids of the jobs whose nodes or partition a load took away.
  std::vector<std::string> ended_jobs;
  std::function<Reconfigured()> on_reconfigure = [this] {
    load();
    return Reconfigured{};
  };
  /// Runs where scontrol would read the new slurm.conf.
  std::function<void()> on_check = [] {};

  /// Undoes live edits, and keeps dynamic nodes, the nodes' states and the jobs that still fit.
  void load();
  [[nodiscard]] LiveConfig config() const;
  LiveNode& node(std::string_view name);

 private:
  void load_nodes();
  void load_topology();

  const Files* disk_;
  int loads_ = 0;
};

/// The controller's machine. Time passes only while something waits.
class FakeHost final : public sys::Host {
 public:
  explicit FakeHost(FakeSlurmctld& slurmctld) : slurmctld_(&slurmctld) {}

  std::optional<Version> installed;
  bool has_signal = false;
  std::chrono::milliseconds waited{};
  std::function<void()> on_sleep = [] {};
  /// Stands for every command, and gives its exit status.
  std::function<int(const sys::Process&)> on_run = [](const sys::Process&) { return 0; };
  /// Stands for a second controller.
  std::function<sys::TrialResult(const sys::Trial&)> on_trial =
      [](const sys::Trial&) -> sys::TrialResult { throw Error("bubblewrap is not installed"); };

  [[nodiscard]] std::string name() const override { return "head"; }
  [[nodiscard]] std::string user() const override { return "admin"; }
  [[nodiscard]] bool is_loopback(const std::string& name) const override {
    return name.starts_with("lo");
  }
  [[nodiscard]] std::optional<Version> installed_slurm() const override { return installed; }
  sys::ProcessResult run(const sys::Process& process) override {
    return {.end = sys::ProcessResult::End::exited, .code = on_run(process)};
  }
  std::unique_ptr<sys::Controller> connect(const Cluster& deployed,
                                           sys::ControllerOptions options) override;
  sys::TrialResult try_second_controller(const sys::Trial& trial) override {
    return on_trial(trial);
  }
  [[nodiscard]] std::chrono::steady_clock::time_point now() const override {
    return std::chrono::steady_clock::time_point(waited);
  }
  void sleep(std::chrono::milliseconds time) override {
    waited += time;
    on_sleep();
  }
  void hold_signals() override {}
  [[nodiscard]] bool is_asked_to_stop() const override { return has_signal; }

 private:
  FakeSlurmctld* slurmctld_;
};

}  // namespace slurmtopo::testing
