#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/live/live.hpp"

/// The limits that slurmdbd has given the controller.
namespace slurmtopo {

struct LiveLimit {
  /// As scontrol names it: "GrpTRES", "MaxJobsPU".
  std::string key;
  /// For a limit on TRES: "cpu", "gres/gpu".
  std::string tres;
  std::uint64_t most = 0;
  /// Nothing for a limit on each job.
  std::optional<std::uint64_t> used;

  bool operator==(const LiveLimit&) const = default;
};

/// An association or a QOS, or the share of a QOS that one user or account has.
struct LimitHolder {
  /// Empty for an association.
  std::string qos;
  std::string account;
  std::string user;
  std::string partition;
  /// The account above an account.
  std::string parent;
  /// Only those that are set.
  std::vector<LiveLimit> limits;
};

struct HeldLimit {
  const LimitHolder* holder = nullptr;
  const LiveLimit* limit = nullptr;
};

/// Whether a job's reason, such as "QOSMaxGRESPerUser", names such a limit.
bool is_accounting_reason(std::string_view reason);
/// Whether it names one that the job alone is beyond, whatever else runs.
bool is_limit_on_each_job(std::string_view reason);

/// The limits on this job that its reason may mean. `partition_qos` are those of its partitions.
std::vector<HeldLimit> limits_behind(const LiveJob& job,
                                     const std::vector<std::string>& partition_qos,
                                     const std::vector<LimitHolder>& holders);

}  // namespace slurmtopo
