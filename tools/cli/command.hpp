#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "parsers/settings/settings.hpp"
#include "tools/output/console.hpp"

namespace slurmtopo::commands {

class Invocation;

/// What the shell offers for a value, besides any fixed choices.
enum class Completes : std::uint8_t {
  nothing,
  files,
  directories,
  keys,
  rules_and_keys,
  releases,
  /// Node names, and the calls such as block{b1} that stand for nodes.
  nodes,
  partitions,
  node_sets,
  features,
  topologies,
  /// Blocks and leaf switches.
  racks,
};

struct Option {
  std::string_view name;
  char letter = 0;
  /// Empty for a flag.
  std::string_view value_name;
  /// A phrase for --help, without a full stop.
  std::string_view help;
  /// If any are given, no other value is accepted.
  std::vector<std::string_view> choices;
  Completes completes = Completes::nothing;
  bool is_repeatable = false;
  /// The key in slurmtopo.toml that it falls back on.
  std::string_view setting;
};

struct Usage {
  std::string_view purpose;
  std::string_view command;
};

struct ExitMeaning {
  Exit exit = Exit::done;
  std::string_view meaning;
};

/// All that dispatch, help, man pages and completion know of a subcommand.
struct Command {
  std::string_view name;
  /// A phrase, without a full stop.
  std::string_view summary;
  /// Each without "slurmtopo NAME".
  std::vector<std::string_view> synopses;
  /// Paragraphs for the man page.
  std::vector<std::string_view> description;
  /// The words that the first operand must be one of, if any.
  std::vector<std::string_view> subjects;
  Completes operands = Completes::nothing;
  /// The options of another program, which it takes after `--`.
  std::vector<Option> (*passed_options)() = nullptr;
  std::vector<Option> options;
  std::vector<SettingSpec> settings;
  std::vector<Usage> examples;
  std::vector<ExitMeaning> exits;
  /// Not listed in help or completion.
  bool is_hidden = false;
  Exit (*run)(Invocation&) = nullptr;
};

/// In the order of --help. Each is `NAME_command()` in commands/NAME.cpp.
const std::vector<Command>& all_commands();
const std::vector<Option>& common_options();
/// The keys of slurmtopo.toml: the common ones, then each command's.
std::vector<SettingSpec> all_settings();

}  // namespace slurmtopo::commands
