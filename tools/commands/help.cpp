#include "tools/commands/help.hpp"

#include <fmt/format.h>

#include "parsers/wrap.hpp"

namespace slurmtopo::commands {
namespace {

std::string option_lines(const std::vector<Option>& options) {
  constexpr std::size_t indent = 28;
  std::string out;
  for (const Option& option : options) {
    std::string lead =
        fmt::format("  {}--{} {}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "",
                    option.name, option.value_name);
    std::string help(option.help);
    if (!option.choices.empty()) help += fmt::format(" [{}]", fmt::join(option.choices, ", "));
    out += wrap(fmt::format("{:{}} ", lead, indent - 1), help, indent);
  }
  return out;
}

}  // namespace

std::string help_text(const Command* command) {
  std::string out;
  if (command == nullptr) {
    out = "usage: slurmtopo COMMAND [OPTION...]\n\nCommands:\n";
    for (const Command& each : all_commands()) {
      if (!each.is_hidden) out += wrap(fmt::format("  {:9}", each.name), each.summary, 11);
    }
    return out + "\nOptions:\n" + option_lines(common_options());
  }
  for (const std::string_view synopsis : command->synopses) {
    out += wrap(fmt::format("usage: slurmtopo {} ", command->name), synopsis, 9);
  }
  out += "\nOptions:\n" + option_lines(command->options) + "\nExamples:\n";
  for (const auto& [purpose, line] : command->examples) {
    out += fmt::format("  # {}\n  {}\n", purpose, line);
  }
  return out;
}

}  // namespace slurmtopo::commands
