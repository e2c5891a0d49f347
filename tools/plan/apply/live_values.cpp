#include "tools/plan/apply/live_values.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "model/number.hpp"
#include "model/text.hpp"

namespace slurmtopo::plan::apply {
namespace {

bool is_one_of(Key key, std::initializer_list<Key> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

/// Slurm works these out from others, hides them, or lets a command or an option alter them.
bool tells_nothing(Key key) {
  return is_one_of(key,
                   {"AccountingStoragePass", "AccountingStorageUser", "CpuFreqDef", "DebugFlags",
                    "GpuFreqDef", "JobCompPass", "MaxDBDMsgs", "MaxNodeCount", "SlurmctldHost",
                    "SlurmctldDebug", "SlurmctldLogFile", "SlurmSchedLogLevel", "TopologyPlugin"});
}

/// Slurm adds the words that those written imply.
bool gains_words(Key key) {
  return is_one_of(key,
                   {"AccountingStorageEnforce", "AccountingStorageTRES", "HealthCheckNodeState",
                    "PrologFlags", "SelectTypeParameters", "TaskPluginParam"});
}

bool is_time(Key key) {
  return is_one_of(key, {"DefaultTime", "MaxTime", "PreemptExemptTime", "PriorityCalcPeriod",
                         "PriorityDecayHalfLife", "PriorityMaxAge"});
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
  if (is_one_of(key, {"SlurmdDebug", "SlurmctldSyslogDebug", "SlurmdSyslogDebug"})) {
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
  const auto number = is_time(key) ? minutes_of(word) : parse_slurm_number(word);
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
  return words;
}

}  // namespace

bool is_script_list(Key key) {
  return is_one_of(key, {"Prolog", "Epilog", "PrologSlurmctld", "EpilogSlurmctld"});
}

bool is_printed_only_if_set(Key key) {
  return is_script_list(key) ||
         is_one_of(key, {"DefMemPerCPU", "DefMemPerNode", "MaxMemPerCPU", "MaxMemPerNode"});
}

bool is_printed_as(Key key, std::string_view written, std::string_view printed) {
  if (written == printed || tells_nothing(key)) return true;
  const auto meant = plain_words(key, written);
  const auto shown = plain_words(key, printed);
  if (is_one_of(key, {"DefMemPerNode", "MaxMemPerNode"}) && meant.empty()) {
    return shown.empty() || shown.contains("unlimited");
  }
  if (key == "AccountingStorageEnforce" && meant.contains("all")) return !shown.empty();
  return gains_words(key) ? std::ranges::includes(shown, meant) : shown == meant;
}

}  // namespace slurmtopo::plan::apply
