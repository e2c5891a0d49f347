#include "model/base/error.hpp"
#include "parsers/conf/config_files.hpp"
#include "tools/cli/lint/paths.hpp"
#include "tools/cli/lint/templates.hpp"

namespace slurmtopo::commands {
namespace {

namespace fs = std::filesystem;

ConfigInput with_template_check(ConfigInput input, bool is_part_of_template) {
  const std::string content = input.files.read(input.stand_in.read_as).bytes;
  // A topology file of a template's directory may well be plain.
  input.is_template = is_template(input.site, input.stand_in.name, content) ||
                      (is_part_of_template && input.stand_in.read_as.filename() == "slurm.conf");
  return input;
}

ConfigInput lint_input(const Invocation& invocation, const LintPath& given) {
  const fs::path& path = given.path;
  if (is_a_directory(path)) return {.site = invocation.site_at(path)};
  const bool may_be_blank = given.is_part_of_template || is_template_for_slurm(path);
  ConfigInput input = may_be_blank ? lone_file(invocation, path, sys::read_input(path))
                                   : lone_file(invocation, path);
  // What comes through a pipe has been rendered, if it ever will be.
  if (path != "-") input = with_template_check(std::move(input), given.is_part_of_template);
  if (input.is_template || !invocation.has("config-dir") || invocation.has("fix") ||
      input.stand_in.read_as.stem() != "topology") {
    return input;
  }
  return proposed_topology(invocation, invocation.site(), *invocation.read_deployed(),
                           input.files.read(input.stand_in.read_as).bytes, path);
}

ConfigInput buffer_input(const Invocation& invocation, const fs::path& file) {
  const auto& paths = invocation.operands();
  if (paths.size() > 1 || (paths.size() == 1 && paths.front() != "-") ||
      invocation.has("changed-files") || is_a_directory(file)) {
    throw Error("--stdin-filename lints standard input as one file, and takes no other path",
                "remove the other paths");
  }
  std::string content = sys::read_input("-");
  ConfigInput alone = with_template_check(lone_file(invocation, file, content), false);
  const fs::path owner = owner_of_buffer(invocation, file);
  if (alone.is_template || owner == file) return alone;
  ConfigInput input{.site = invocation.site_at(owner)};
  input.files.write(owner / path_from(owner, file), std::move(content));
  return input;
}

}  // namespace

std::vector<ConfigInput> lint_inputs(const Invocation& invocation) {
  if (const auto file = invocation.value("stdin-filename"))
    return {buffer_input(invocation, *file)};
  const bool takes_changes = invocation.has("changed-files");
  if (invocation.operands().empty() && !takes_changes) {
    const Site& site = invocation.site();
    // It says what to do where nothing is deployed.
    if (!read_if_present(sys::disk(), site.slurm_conf()) &&
        !sys::disk().exists(site.directory / "slurmdbd.conf"))
      static_cast<void>(invocation.read_deployed());
    return {{.site = site}};
  }
  std::vector<ConfigInput> inputs;
  for (const LintPath& path :
       takes_changes ? directories_touched(invocation) : paths_to_lint(invocation)) {
    inputs.push_back(lint_input(invocation, path));
  }
  return inputs;
}

}  // namespace slurmtopo::commands
