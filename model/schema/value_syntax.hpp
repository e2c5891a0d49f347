#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "model/schema/key_table.hpp"

/// The values that Slurm takes for the keys whose text it goes on to interpret.
namespace slurmtopo::lint::value_syntax {

struct Flaw {
  /// A view into the value.
  std::string_view part;
  std::string help;
  /// What was surely meant for `part`, or empty.
  std::string_view correction;
  /// A release newer than we know may have learnt it.
  bool is_unknown_word = false;
};

using Verdict = std::optional<Flaw>;

/// Each item of a comma-separated list.
Verdict words(std::string_view value, Vocabulary vocabulary, const Release& release);
Verdict word(std::string_view value, Vocabulary vocabulary, const Release& release);
Verdict one_of(std::string_view value, std::initializer_list<std::string_view> choices);
Verdict starts_with_one_of(std::string_view value, std::initializer_list<std::string_view> choices);

Verdict broadcast_exclusions(std::string_view value, const Release& release);
Verdict controller_host(std::string_view value, const Release& release);
Verdict controller_ports(std::string_view value, const Release& release);
Verdict licenses(std::string_view value, const Release& release);
Verdict log_level(std::string_view value, const Release& release);
Verdict node_state(std::string_view value, const Release& release);
Verdict oversubscribe(std::string_view value, const Release& release);
Verdict preempt_mode(std::string_view value, const Release& release);
Verdict resource_limits(std::string_view value, const Release& release);
Verdict select_parameters(std::string_view value, const Release& release);
Verdict suspend_time(std::string_view value, const Release& release);
Verdict task_parameters(std::string_view value, const Release& release);
Verdict time(std::string_view value, const Release& release);

}  // namespace slurmtopo::lint::value_syntax
