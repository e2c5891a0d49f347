#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/command.hpp"

namespace slurmtopo::commands {

/// A command line, checked against the command table.
struct Arguments {
  /// Null if the line names none.
  const Command* command = nullptr;
  /// By long name; a flag has no values.
  std::map<std::string, std::vector<std::string>, std::less<>> options;
  std::vector<std::string> operands;
};

/// `words` is the line without the program's name. Bad usage is an `Error`.
Arguments parse_arguments(std::span<const std::string> words);

/// The command's options, if there is one, and then the common ones.
std::vector<const Option*> options_of(const Command* command);
/// Among those, or null.
const Option* find_option(const Command* command, std::string_view name);

/// Says what is wrong if `value` is none of the option's choices.
std::optional<Error> check_choice(const Option& option, std::string_view value);

}  // namespace slurmtopo::commands
