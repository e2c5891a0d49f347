#include "tests/support/fake_site.hpp"

#include <fmt/format.h>

namespace slurmtopo::testing {

ConfigFiles rack_config(int racks, const std::string& more) {
  std::string blocks;
  for (int rack = 1; rack <= racks; ++rack) {
    blocks += fmt::format("BlockName=b{} Nodes=n[{:02}-{:02}]\n", rack, 4 * rack - 3, 4 * rack);
  }
  return {
      {"slurm.conf", fmt::format("ClusterName=c\nSlurmctldHost=head\nSelectType=select/cons_tres\n"
                                 "MessageTimeout=100\nTopologyPlugin=topology/block\n"
                                 "NodeName=n[01-{:02}]\nPartitionName=p Nodes=ALL Default=YES\n{}",
                                 4 * racks, more)},
      {"topology.conf", blocks + "BlockSizes=4\n"}};
}

ConfigFiles replaced(ConfigFiles files, const std::string& name, std::string_view from,
                     std::string_view to) {
  std::string& text = files.at(name);
  text.replace(text.find(from), from.size(), to);
  return files;
}

FakeSite::FakeSite(const ConfigFiles& files) : settings(apply::read_apply_settings(disk, {}, {})) {
  settings.policy.lint.least = lint::Level::warning;
  disk.make_directories("/var/spool", sys::Disk::Access::as_parent);
  edit(files);
  slurmctld.load();
}

int FakeSite::apply_topology(std::string text) {
  return run({.source = apply::Source::topology_file,
              .name = "new",
              .topology = {.content = std::move(text)}});
}

int FakeSite::apply_directory(const ConfigFiles& files) {
  std::erase_if(disk.entries,
                [](const auto& entry) { return entry.first.parent_path() == "/staged"; });
  for (const auto& [name, content] : files) disk.put("/staged/" + name, content);
  return run({.source = apply::Source::directory, .name = "/staged", .staged = "/staged"});
}

void FakeSite::edit(const ConfigFiles& files) {
  for (const auto& [name, content] : files) disk.put("/etc/slurm/" + name, content);
}

ConfigFiles FakeSite::deployed() const {
  ConfigFiles files;
  for (const std::string& name : disk.list("/etc/slurm")) {
    if (name != ".slurmtopo") files[name] = disk.read("/etc/slurm/" + name).bytes;
  }
  return files;
}

std::string FakeSite::stored(const std::string& name) const {
  return disk.read("/etc/slurm/.slurmtopo/" + name).bytes;
}

int FakeSite::run(apply::Input input) {
  said.clear();
  const Console::Stream stream{[this](std::string_view text) { said += text; }};
  Console console(stream, stream, false);
  const Release release(parse_version(slurmctld.version).value());
  apply::Session session(console, disk, host, {{"/etc/slurm", "/etc/slurm"}, release}, settings);
  try {
    const Exit exit = apply::run(session, std::move(input));
    console.flush();
    return static_cast<int>(exit);
  } catch (const Error& error) {
    console.error(error.what(), error.help());
    return static_cast<int>(Exit::bad_input);
  }
}

}  // namespace slurmtopo::testing
