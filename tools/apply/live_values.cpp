#include "tools/apply/live_values.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "model/base/number.hpp"
#include "model/base/text.hpp"
#include "tools/diff/values.hpp"

namespace slurmtopo::apply {
namespace {

bool is_one_of(Key key, std::initializer_list<Key> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

/// Slurm works these out from others, hides them, or lets a command or an option alter them.
bool tells_nothing(Key key) {
  return is_one_of(key, {"AccountingStoragePass", "AccountingStorageUser", "CpuFreqDef",
                         "GpuFreqDef", "JobCompPass", "MaxDBDMsgs", "MaxNodeCount", "SlurmctldHost",
                         "SlurmctldLogFile", "TopologyPlugin"});
}

bool is_memory_limit(Key key) {
  return is_one_of(key, {"DefMemPerCPU", "DefMemPerNode", "MaxMemPerCPU", "MaxMemPerNode"});
}

/// The key of a partition that Slurm may take in place of this one.
std::optional<Key> rival_of(Key key) {
  if (key == "DefMemPerCPU") return Key("DefMemPerNode");
  if (key == "DefMemPerNode") return Key("DefMemPerCPU");
  if (key == "MaxMemPerCPU") return Key("MaxMemPerNode");
  if (key == "MaxMemPerNode") return Key("MaxMemPerCPU");
  if (key == "DenyAccounts") return Key("AllowAccounts");
  if (key == "DenyQos") return Key("AllowQos");
  return std::nullopt;
}

/// Slurm adds the words that those written imply.
bool gains_words(Key key) {
  return is_one_of(key,
                   {"AccountingStorageEnforce", "AccountingStorageTRES", "HealthCheckNodeState",
                    "PrologFlags", "SelectTypeParameters", "TaskPluginParam"});
}

std::optional<std::uint64_t> minutes_of(std::string_view time) {
  const auto seconds = parse_slurm_time(time);
  return seconds ? std::optional((*seconds + 59) / 60) : std::nullopt;
}

std::string level_name(std::string word) {
  constexpr std::array names{"quiet", "fatal",  "error",  "info",   "verbose",
                             "debug", "debug2", "debug3", "debug4", "debug5"};
  const auto level = parse_decimal(word);
  return level ? names.at(std::min<std::size_t>(*level, names.size() - 1)) : std::move(word);
}

/// One spelling for all that mean the same; empty for a word that means nothing is set.
std::string plain_word(Key key, std::string_view written) {
  std::string word = to_lower(trim(written));
  if (is_one_of(key,
                {"SlurmctldDebug", "SlurmdDebug", "SlurmctldSyslogDebug", "SlurmdSyslogDebug"})) {
    return level_name(word);
  }
  if (word.starts_with('/')) return word.substr(0, word.find_last_not_of('/') + 1);
  // "select/cons_tres", "30 sec" and "slurm(401)".
  if (!word.empty() && !is_digit(word.back()) && word.find('/') != std::string::npos &&
      word.find(' ') == std::string::npos) {
    word.erase(0, word.find('/') + 1);
  }
  word = word.substr(0, word.find_first_of(" ("));
  if (key == "OverSubscribe" && (word == "yes" || word == "force")) return word + ":4";
  // Some releases print this under a key of its own.
  if (key == "OverSubscribe" && word == "exclusive") return "";
  if (key == "EnforcePartLimits" && parse_slurm_boolean(word) == true) return "any";
  if (word == "infinite" || word == "unlimited" || word == "-1") {
    return key == "PreemptExemptTime" ? "" : "unlimited";
  }
  if (is_one_of(key, {"SuspendTime", "OverTimeLimit"}) && word == "65535") return "unlimited";
  if (key == "SuspendTime" && word == "none") return "unlimited";
  const auto number = plan::holds_time(key) ? minutes_of(word) : parse_slurm_number(word);
  if (number) word = std::to_string(*number);
  if (word == "yes" || word == "true" || word == "up") return "1";
  const bool is_unset =
      word == "none" || word == "no" || word == "false" || word == "off" || word == "0";
  return is_unset ? "" : word;
}

std::set<std::string> plain_words(Key key, std::string_view value) {
  std::set<std::string> words;
  for (const std::string_view word : split(value)) words.insert(plain_word(key, word));
  words.erase("");
  // Slurm prints neither a flag that has become the rule, nor the one that another implies.
  if (key == "PrivateData") words.erase("cloud");
  if (key == "PriorityFlags") words.erase("fair_tree");
  if (key == "PriorityFlags" && words.contains("depth_oblivious")) words.erase("no_fair_tree");
  return words;
}

}  // namespace

bool is_script_list(Key key) {
  return is_one_of(key, {"Prolog", "Epilog", "PrologSlurmctld", "EpilogSlurmctld"});
}

bool is_printed_only_if_set(Key key) {
  return is_script_list(key) || is_memory_limit(key) ||
         is_one_of(key, {"Alternate", "DefCpuPerGPU", "DefMemPerGPU", "DenyAccounts", "DenyQos",
                         "Topology", "TRESBillingWeights"});
}

bool tunes_logging(Key key) {
  return is_one_of(key, {"DebugFlags", "SlurmctldDebug", "SlurmSchedLogLevel"});
}

std::optional<std::string_view> partition_value(const Entry& line, const KeyDefault& limit) {
  const Key key(limit.name);
  // Slurm takes these from no DEFAULT line.
  const bool is_own = is_one_of(key, {"ExclusiveTopo", "ExclusiveUser"});
  const Field* field = is_own ? line.record->find(key) : line.find(key);
  if (field == nullptr && key == "OverSubscribe") field = line.find("Shared");
  if (field == nullptr && limit.name.starts_with("Priority")) field = line.find("Priority");
  const std::optional<Key> rival_key = rival_of(key);
  const Field* rival = rival_key ? line.find(*rival_key) : nullptr;
  if (field != nullptr && rival != nullptr) return std::nullopt;
  // Slurm keeps both memory limits in one number, whose top bit says which it is.
  if (is_memory_limit(key) && (number_of(field) == unlimited || number_of(rival) == unlimited)) {
    return std::nullopt;
  }
  if (field == nullptr) return limit.value;
  // scontrol prints it with no quotes.
  return field->value.find(' ') == std::string_view::npos ? std::optional(field->value)
                                                          : std::nullopt;
}

bool is_printed_as(Key key, std::string_view written, std::string_view printed) {
  if (written == printed || tells_nothing(key)) return true;
  const auto meant = plain_words(key, written);
  const auto shown = plain_words(key, printed);
  if (is_memory_limit(key) && meant.empty()) {
    return shown.empty() || shown.contains("unlimited");
  }
  if (is_one_of(key, {"AccountingStorageEnforce", "PrivateData"}) && meant.contains("all"))
    return !shown.empty();
  return gains_words(key) ? std::ranges::includes(shown, meant) : shown == meant;
}

}  // namespace slurmtopo::apply
