// Writes man/ and the generated pages of docs/ below the working directory.
#include <fmt/format.h>

#include <exception>
#include <filesystem>

#include "tools/manual/pages.hpp"
#include "tools/system/disk.hpp"

namespace {

using slurmtopo::manual::Page;

void save(const std::filesystem::path& path, const Page& page) {
  std::filesystem::create_directories(path.parent_path());
  slurmtopo::sys::disk().write(path, page.text());
}

void write_manual() {
  using namespace slurmtopo::manual;
  save("man/slurmtopo.1", program_page());
  for (const auto& command : slurmtopo::commands::all_commands()) {
    if (!command.is_hidden)
      save(fmt::format("man/slurmtopo-{}.1", command.name), command_page(command));
  }
  save("man/slurmtopo.toml.5", settings_page(Page::Markup::roff));
  save("man/slurmtopo-rules.7", rules_page(Page::Markup::roff));
  save("docs/settings.md", settings_page(Page::Markup::markdown));
  save("docs/rules.md", rules_page(Page::Markup::markdown));
}

}  // namespace

int main() {
  try {
    write_manual();
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
  }
}
