#include <cstdlib>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/help.hpp"
#include "tools/cli/invocation.hpp"
#include "tools/system/descriptor.hpp"
#include "tools/system/heap.hpp"

namespace {

using namespace slurmtopo;
using namespace slurmtopo::commands;

Palette palette_for(int descriptor, std::string_view colour) {
  if (colour != "auto") return {colour == "always"};
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return {(no_colour == nullptr || *no_colour == '\0') &&
          (terminal == nullptr || std::string_view(terminal) != "dumb") &&
          ::isatty(descriptor) == 1};
}

void write_results(std::string_view text) {
  if (!sys::write_all(STDOUT_FILENO, text)) {
    throw Error("cannot write to standard output: " + sys::last_error(),
                "the output is incomplete: do not use it");
  }
}

/// `colour` is auto, always or never.
Console open_console(std::string_view colour, bool is_quiet) {
  const auto write_aside = [](std::string_view text) { sys::write_all(STDERR_FILENO, text); };
  return {{write_results, palette_for(STDOUT_FILENO, colour)},
          {write_aside, palette_for(STDERR_FILENO, colour)},
          is_quiet};
}

Exit dispatch(std::span<const std::string> words, Console& console) {
  Arguments arguments = parse_arguments(words);
  const Command* command = arguments.command;
  Invocation invocation(std::move(arguments), console);
  console = open_console(invocation.value("color").value_or("auto"), invocation.has("quiet"));
  if (invocation.has("version")) {
    console.print("slurmtopo " SLURMTOPO_VERSION "\n");
  } else if (invocation.has("help")) {
    console.print(help_text(command));
  } else if (command == nullptr) {
    console.print_aside(help_text(nullptr));
    return Exit::bad_input;
  } else {
    return command->run(invocation);
  }
  return Exit::done;
}

Exit run(std::span<const std::string> words) {
  Console console = open_console("auto", false);
  std::string message;
  std::string help;
  try {
    const Exit exit = dispatch(words, console);
    console.flush();
    return exit;
  } catch (const slurmtopo::Error& error) {
    message = error.what();
    help = error.help();
  } catch (const std::bad_alloc&) {
    message = "out of memory";
  } catch (const std::exception& error) {
    message = slurmtopo::printable(error.what());
  }
  console.discard();
  console.error(message, help);
  return Exit::bad_input;
}

}  // namespace

int main(int argc, char** argv) {
  slurmtopo::sys::prepare_heap();
  const std::vector<std::string> words(std::next(argv), std::next(argv, argc));
  return static_cast<int>(run(words));
}
