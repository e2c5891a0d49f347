#include "model/live/accounting.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "model/base/text.hpp"

// Follows the names in common/job_state_reason.c, and `acct_policy_job_runnable_post_select` in
// slurmctld/acct_policy.c.
namespace slurmtopo {
namespace {

using ReasonWords = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// What goes with the first of the words that the reason has.
std::string_view reason_part(std::string_view reason, ReasonWords words,
                             std::string_view otherwise = {}) {
  for (const auto& [word, meaning] : words) {
    if (contains_ignoring_case(reason, word)) return meaning;
  }
  return otherwise;
}

/// "QOSMaxGRESPerUser" gives "MaxTRESPU".
std::string limit_key_of(std::string_view reason) {
  std::string key(reason_part(reason, {{"Grp", "Grp"}, {"Max", "Max"}}, "Min"));
  key += reason_part(reason, {{"SubmitJob", "SubmitJobs"}, {"Jobs", "Jobs"}, {"Wall", "Wall"}},
                     "TRES");
  key += reason_part(reason, {{"RunMin", "RunMins"}, {"Minutes", "Mins"}});
  key += reason_part(reason, {{"PerJob", "PJ"},
                              {"QOSMin", "PJ"},
                              {"PerNode", "PN"},
                              {"PerUser", "PU"},
                              {"PerAccount", "PA"}});
  return key;
}

/// How the names of the TRES start that it is about.
std::string_view limit_tres_of(std::string_view reason) {
  return reason_part(reason, {{"Cpu", "cpu"},
                              {"Mem", "mem"},
                              {"GRES", "gres/"},
                              {"License", "license/"},
                              {"Billing", "billing"},
                              {"Energy", "energy"},
                              {"BB", "bb/"},
                              {"Unknown", ""},
                              {"Node", "node"}});
}

/// The job's account and those above it.
std::set<std::string_view> accounts_over(const LiveJob& job,
                                         const std::vector<LimitHolder>& holders) {
  std::set<std::string_view> accounts;
  for (std::string_view account = job.account;
       !account.empty() && accounts.insert(account).second;) {
    const auto own = std::ranges::find_if(holders, [account](const LimitHolder& holder) {
      return holder.qos.empty() && holder.user.empty() && holder.account == account;
    });
    account = own == holders.end() ? std::string_view() : own->parent;
  }
  return accounts;
}

}  // namespace

bool is_accounting_reason(std::string_view reason) {
  return reason.starts_with("Assoc") || (reason.starts_with("QOS") && reason != "QOSNotAllowed") ||
         (reason.starts_with("Max") &&
          (reason.ends_with("PerAccount") || reason.ends_with("PerUser")));
}

bool is_limit_on_each_job(std::string_view reason) {
  const std::string key = limit_key_of(reason);
  return is_accounting_reason(reason) && (key.ends_with("PJ") || key.ends_with("PN"));
}

std::vector<HeldLimit> limits_behind(const LiveJob& job,
                                     const std::vector<std::string>& partition_qos,
                                     const std::vector<LimitHolder>& holders) {
  const std::string key = limit_key_of(job.reason);
  const std::string_view tres = limit_tres_of(job.reason);
  const std::set<std::string_view> accounts = accounts_over(job, holders);
  const std::vector<std::string_view> partitions = split(job.partitions);
  const auto binds = [&](const LimitHolder& holder) {
    if (holder.qos.empty() != job.reason.starts_with("Assoc")) return false;
    if (!holder.user.empty() && holder.user != job.user) return false;
    // A user's association has inherited all but the limits on groups.
    if (holder.qos.empty() && holder.user.empty())
      return key.starts_with("Grp") && accounts.contains(holder.account);
    if (!holder.account.empty() && holder.account != job.account) return false;
    if (holder.qos.empty())
      return holder.partition.empty() || std::ranges::count(partitions, holder.partition) > 0;
    return holder.qos == job.qos || std::ranges::count(partition_qos, holder.qos) > 0;
  };
  std::vector<HeldLimit> found;
  for (const LimitHolder& holder : holders) {
    if (!binds(holder)) continue;
    for (const LiveLimit& limit : holder.limits) {
      if (limit.key == key && limit.tres.starts_with(tres)) found.push_back({&holder, &limit});
    }
  }
  return found;
}

}  // namespace slurmtopo
