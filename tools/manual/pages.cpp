#include "tools/manual/pages.hpp"

#include <fmt/format.h>

#include "lint/engine/example.hpp"
#include "tools/cli/help.hpp"
#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {
namespace {

using commands::Command;

void add_options(Page& page, const std::vector<commands::Option>& options) {
  if (options.empty()) return;
  page.section("Options");
  for (const commands::Option& option : options) {
    std::string text = commands::as_sentence(commands::option_help(option));
    if (option.is_repeatable) text += " May be given more than once.";
    if (!option.setting.empty()) text += fmt::format(" Setting: {}.", option.setting);
    page.item(commands::option_names(option), option.value_name, text);
  }
}

void add_exits(Page& page, const std::vector<commands::ExitMeaning>& exits) {
  page.section("Exit status");
  for (const auto& [exit, meaning] : exits) {
    page.item(std::to_string(static_cast<int>(exit)), {}, meaning);
  }
}

void add_examples(Page& page, const std::vector<commands::Usage>& examples) {
  page.section("Examples");
  for (const auto& [purpose, line] : examples) {
    page.paragraph(fmt::format("{}:", purpose));
    page.code(line);
  }
}

void add_reference(Page& page, std::string_view command) {
  if (command == "lint") lint_reference(page);
  if (command == "why") why_reference(page);
  if (command == "diff") diff_reference(page);
  if (command == "apply") apply_reference(page);
  if (command == "gen") gen_reference(page);
  if (command == "node") node_reference(page);
  if (command == "expand") expand_reference(page);
  if (command == "show") show_reference(page);
}

void add_rule_example(Page& page, std::string_view label, const lint::Example& example) {
  std::string text;
  for (const auto& [name, content] : lint::example_parts(example)) {
    text += fmt::format("# {}\n{}\n", name, content.substr(0, content.find_last_not_of('\n') + 1));
  }
  page.paragraph(label);
  page.code(text);
}

}  // namespace

Page program_page() {
  Page page(Page::Markup::roff,
            {.name = "slurmtopo", .summary = "check, explain and safely change a Slurm config"});
  page.section("Synopsis");
  page.paragraph("slurmtopo COMMAND [OPTION...]");
  page.section("Description");
  page.paragraph(commands::program_purpose);
  page.paragraph(
      "It has no daemon and no network of its own. Everything works offline from files, except "
      "apply and --live, which call Slurm's commands. Results go to standard output and all else "
      "to standard error. The options below may come before or after the command.");
  page.section("Commands");
  for (const Command& command : commands::all_commands()) {
    if (command.is_hidden) continue;
    page.item(fmt::format("slurmtopo-{}(1)", command.name), {},
              commands::as_sentence(command.summary));
  }
  add_options(page, commands::common_options());
  page.section("Environment");
  page.item("SLURM_CONF", {}, "Its directory is the deployed config, unless -C names another.");
  page.item("NO_COLOR", {}, "If it is not empty, --color auto uses no colour.");
  program_reference(page);
  add_exits(page,
            {{Exit::done, "Done; nothing found; no difference; the job fits."},
             {Exit::found,
              "Findings at or above --fail-on; a difference; the job does not fit; apply "
              "refused, and changed nothing."},
             {Exit::bad_input, "Bad usage or unreadable input; nothing changed."},
             {Exit::restored, "apply failed, and the old state is back."},
             {Exit::needs_a_person, "apply failed, and you must act: the message says how."}});
  add_examples(page, commands::program_examples());
  page.section("See also");
  page.paragraph("slurmtopo.toml(5), slurmtopo-rules(7), slurm.conf(5), topology.conf(5)");
  return page;
}

Page command_page(const Command& command) {
  Page page(Page::Markup::roff,
            {.name = fmt::format("slurmtopo-{}", command.name), .summary = command.summary});
  page.section("Synopsis");
  for (const std::string_view synopsis : command.synopses) {
    page.paragraph(fmt::format("slurmtopo {} {}", command.name, synopsis));
  }
  page.section("Description");
  for (const std::string_view paragraph : command.description) page.paragraph(paragraph);
  add_options(page, command.options);
  add_reference(page, command.name);
  add_exits(page, command.exits);
  add_examples(page, command.examples);
  page.section("See also");
  page.paragraph(
      "slurmtopo(1) for the options of every command, slurmtopo.toml(5), slurmtopo-rules(7)");
  return page;
}

Page settings_page(Page::Markup markup) {
  Page page(markup, {"slurmtopo.toml", 5, "the settings of slurmtopo", "Settings"});
  page.section("Description");
  page.paragraph(
      "slurmtopo reads the file that --settings names, else slurmtopo.toml in the directory that "
      "it works on, else the nearest one above it within the same git repository. lint works on "
      "each directory that it is given; the other commands work on the deployed config, or on the "
      "current directory where there is none.");
  page.paragraph(
      "The file is TOML. An unknown key or a value of the wrong type is an error. An option on the "
      "command line overrides a setting. Each key below is shown with an example value.");
  std::optional<std::string_view> table;
  for (const SettingSpec& setting : commands::all_settings()) {
    const std::size_t dot = setting.key.find('.');
    const std::string_view own = dot == std::string_view::npos ? "" : setting.key.substr(0, dot);
    if (table != own)
      page.section(own.empty() ? "Top-level keys" : fmt::format("The {} table", own));
    table = own;
    page.item(fmt::format("{} =", setting.key.substr(dot + 1)), setting.example, setting.help);
  }
  return page;
}

Page rules_page(Page::Markup markup) {
  Page page(markup, {"slurmtopo-rules", 7, "what slurmtopo lint checks", "Rules"});
  page.section("Levels");
  page.item("fatal", {}, "This release's slurmctld will not start. No setting lowers it.");
  page.item("error", {},
            "It starts, but nodes or jobs are unusable, or the topology is not the one written.");
  page.item("warning", {}, "It works, but probably not as meant.");
  page.item("note", {}, "Advice.");
  page.section("All rules");
  page.paragraph(
      "Each rule is listed with the highest level that it gives; the release or the case may "
      "lower it. 'slurmtopo explain RULE' prints the same text. The examples leave out the "
      "ClusterName and SlurmctldHost lines.");
  for (const lint::Rule* rule : lint::all_rules()) {
    page.subsection(rule->id);
    page.paragraph(fmt::format("{} Level: {}{}; {}.", rule->summary, to_string(rule->level),
                               rule->is_opt_in ? " (opt-in)" : "", to_string(rule->releases)));
    page.paragraph(rule->why);
    add_rule_example(page, fmt::format("Bad, on {}:", to_string(rule->example_release)), rule->bad);
    add_rule_example(page, "Good:", lint::good_example(*rule));
  }
  return page;
}

}  // namespace slurmtopo::manual
