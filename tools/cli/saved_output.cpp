#include "tools/cli/saved_output.hpp"

#include "parsers/hostlist/hostlist.hpp"
#include "tools/system/disk.hpp"

namespace slurmtopo::commands {

void read_saved_output(std::string_view argument, const OutputDefaults& defaults, OutputReader read,
                       const Release& release, Hardware& hardware) {
  std::string_view nodes = defaults.nodes;
  std::error_code unreachable;
  const std::size_t equals = argument.find('=');
  if (equals != std::string_view::npos &&
      !std::filesystem::exists(defaults.directory / argument, unreachable)) {
    nodes = argument.substr(0, equals);
    argument.remove_prefix(equals + 1);
  }
  const std::filesystem::path path = defaults.directory / argument;
  const std::string text = sys::read_input(path);
  SavedOutput saved{.origin = path == "-" ? "stdin" : path.native(), .text = text};
  if (!nodes.empty()) {
    expand_hostlist_or_throw(nodes, release, "the nodes of " + quote(saved.origin),
                             [&saved](std::string_view name) { saved.hosts.emplace_back(name); });
  }
  read(saved, release, hardware);
}

}  // namespace slurmtopo::commands
