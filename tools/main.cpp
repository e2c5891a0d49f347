#include <exception>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/help.hpp"
#include "tools/cli/invocation.hpp"
#include "tools/system/heap.hpp"

namespace {

using namespace slurmtopo::commands;

Exit dispatch(std::span<const std::string> words, Console& console) {
  Arguments arguments = parse_arguments(words);
  const Command* command = arguments.command;
  Invocation invocation(std::move(arguments), console);
  console = Console(invocation.value("color").value_or("auto"), invocation.has("quiet"));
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
  Console console("auto", false);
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
