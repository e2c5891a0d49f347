#include <fmt/format.h>

#include <algorithm>

#include "parsers/hostlist/fold.hpp"
#include "tools/cli/config_edits.hpp"
#include "tools/cli/expand/names.hpp"
#include "tools/cli/saved_output.hpp"
#include "tools/cli/show/subject.hpp"
#include "tools/node/models.hpp"

namespace slurmtopo::commands {
namespace {

/// Turns the command line into a change.
class NodeRequest {
 public:
  NodeRequest(const Invocation& invocation, const Cluster& cluster, Notices& notices)
      : invocation_(&invocation),
        cluster_(&cluster),
        notices_(&notices),
        words_(invocation.operands().begin() + 1, invocation.operands().end()) {}

  [[nodiscard]] node::NodeChange add() const {
    if (words_.empty() || invocation_->has("like") == invocation_->has("slurmd-c")) {
      throw Error("'node add' needs a hostlist, and either --like or --slurmd-c",
                  "for example: slurmtopo node add 'n[19-36]' --like n01 --block rack2");
    }
    std::vector<node::Arrival> arrivals;
    if (const auto like = invocation_->value("like")) {
      const std::vector<NodeId> model = old_nodes({*like});
      if (model.size() > 1)
        throw Error(fmt::format("--like {} names {}", quote(*like), counted(model.size(), "node")),
                    "name the one node to copy");
      if (!cluster_->is_defined(model.front()))
        throw Error(quote(*like) + " has no NodeName line to copy",
                    "name a node that slurm.conf defines, or pass --slurmd-c");
      arrivals.push_back({.names = new_names(words_),
                          .model = model.front(),
                          .peers = NodeSet(std::vector{model.front()})});
    } else {
      Hardware hardware;
      for (const std::string& file : invocation_->values("slurmd-c"))
        read_saved_output(file, {}, read_slurmd_reports, cluster_->release, hardware);
      arrivals = node::arrivals_from_reports(*cluster_, new_names(words_), hardware.slurmd_reports,
                                             *notices_);
    }
    const std::vector<node::Setting> given = settings();
    for (node::Arrival& arrival : arrivals) {
      for (const node::Setting& setting : given) {
        std::erase_if(arrival.settings,
                      [&](const node::Setting& each) { return Key(each.key) == Key(setting.key); });
        arrival.settings.push_back(setting);
      }
      arrival.block = invocation_->value("block").value_or("");
      for (const Partition* partition : named_partitions(*invocation_, *cluster_))
        arrival.partitions.emplace_back(partition->name.value);
    }
    return {.arrivals = std::move(arrivals)};
  }

  [[nodiscard]] node::NodeChange remove() const {
    refuse_options({"like", "slurmd-c", "block", "partition", "set"});
    if (words_.empty()) throw Error("'node remove' needs a hostlist", "name nodes, or a block");
    return {.removed = leaving(old_nodes(words_))};
  }

  [[nodiscard]] node::NodeChange replace() const {
    refuse_options({"like", "slurmd-c", "block", "partition"});
    if (words_.size() != 2)
      throw Error("'node replace' takes two hostlists",
                  "for example: slurmtopo node replace n07 n41");
    const std::vector<NodeId> old = old_nodes({words_.front()});
    node::Arrival arrival{
        .names = new_names({words_.back()}), .replaced = old, .settings = settings()};
    node::NodeChange change{.removed = leaving(old)};
    if (arrival.names.size() != change.removed.size() || old.size() != change.removed.size()) {
      throw Error(fmt::format("{} cannot replace {}", counted(arrival.names.size(), "node"),
                              counted(change.removed.size(), "node")),
                  "name each old node once, and a new one for each, in the same order");
    }
    const NodeSet dynamic = change.removed - cluster_->all_nodes();
    if (!dynamic.empty() && dynamic != change.removed)
      throw Error("only some of the old nodes have a NodeName line",
                  "replace the others separately: " + fold_briefly(dynamic, *cluster_));
    change.arrivals.push_back(std::move(arrival));
    return change;
  }

 private:
  void refuse_options(std::initializer_list<std::string_view> options) const {
    for (const std::string_view option : options) {
      if (!invocation_->has(option)) continue;
      throw Error(
          fmt::format("'node {}' has no option --{}", invocation_->operands().front(), option),
          "see 'slurmtopo node --help'");
    }
  }

  /// In the order given. A name that only a list has is a dynamic node, or a leftover.
  [[nodiscard]] std::vector<NodeId> old_nodes(const std::vector<std::string>& hostlists) const {
    std::vector<NodeId> nodes;
    NodeNames unknown;
    TypedHostlists(*invocation_, cluster_)
        .with_listed_names()
        .expand(hostlists, [&](std::string_view name) {
          if (const auto node = cluster_->names.find(name)) {
            nodes.push_back(*node);
          } else {
            unknown.intern(name);
          }
        });
    if (unknown.size() > 0) {
      throw Error(
          "the config has no node " + fold_briefly(unknown.all(), cluster_->release),
          cluster_->has_dynamic_nodes()
              ? "no file names it; remove a dynamic node with 'scontrol delete NodeName=...'"
              : did_you_mean(unknown[0], cluster_->names.all(),
                             "'slurmtopo show node' shows them all"));
    }
    if (nodes.empty())
      throw Error("the hostlist has no nodes", "name nodes, or a block that has some");
    return nodes;
  }

  [[nodiscard]] std::vector<std::string> new_names(
      const std::vector<std::string>& hostlists) const {
    std::vector<std::string> names;
    TypedHostlists(*invocation_, cluster_).expand(hostlists, [&names](std::string_view name) {
      names.emplace_back(name);
    });
    if (names.empty()) throw Error("the hostlist has no nodes", "name the new nodes");
    return names;
  }

  [[nodiscard]] NodeSet leaving(const std::vector<NodeId>& listed) const {
    NodeSet nodes(listed);
    if (const NodeSet dynamic = nodes - cluster_->all_nodes();
        !dynamic.empty() && cluster_->has_dynamic_nodes()) {
      notices_->note(fmt::format("no NodeName line defines {}, so only lists change",
                                 fold_briefly(dynamic, *cluster_)),
                     "'scontrol delete NodeName=...' takes a dynamic node off the controller");
    }
    return nodes;
  }

  [[nodiscard]] std::vector<node::Setting> settings() const {
    std::vector<node::Setting> settings;
    for (const std::string& text : invocation_->values("set")) {
      const std::size_t equals = text.find('=');
      const auto is_key = [key =
                               Key(std::string_view(text).substr(0, equals))](const KeySpec& spec) {
        return spec.section == Section::node && Key(spec.name) == key;
      };
      if (equals == std::string::npos || std::ranges::none_of(key_specs, is_key) ||
          text.find_first_of("\"#\\") != std::string::npos || printable(text) != text) {
        throw Error("--set cannot be " + quote(text),
                    "give KEY=VALUE with a key of a NodeName line, and no quote, '#' or backslash");
      }
      settings.push_back({text.substr(0, equals), text.substr(equals + 1)});
    }
    return settings;
  }

  const Invocation* invocation_;
  const Cluster* cluster_;
  Notices* notices_;
  std::vector<std::string> words_;
};

Exit run_node(Invocation& invocation) {
  const std::string& action = invocation.operands().front();
  const auto cluster = invocation.read_deployed();
  require_editable(*cluster);
  Notices notices;
  const NodeRequest request(invocation, *cluster, notices);
  const node::NodeChange change = [&] {
    if (action == "add") return request.add();
    return action == "remove" ? request.remove() : request.replace();
  }();
  plan::Proposal proposal{.files = Overlay(&sys::disk())};
  const auto after = node::propose_change(proposal, *cluster, change, notices);
  if (action == "add") node::check_racks(*cluster, *after, change.arrivals, notices);
  Console& console = invocation.console();
  print_notices(notices, console);
  if (report_new_findings(invocation.site(), *cluster, *after, console) &&
      !invocation.has("force")) {
    console.error("the result has a new error, so nothing was printed or written",
                  action == "add" ? "describe the new nodes with --block, --partition or --set; or "
                                    "pass --force to go ahead anyway"
                                  : "pass --force to go ahead anyway");
    return Exit::found;
  }
  print_or_write(invocation, invocation.site(), std::move(proposal.changes));
  return Exit::done;
}

}  // namespace

Command node_command() {
  return {
      .name = "node",
      .summary = "add, remove or replace nodes in every file that names them",
      .synopses = {"add HOSTLIST --like NODE|--slurmd-c FILE [OPTION...]",
                   "remove HOSTLIST [--write]", "replace OLD NEW [--set KEY=VALUE] [--write]"},
      .description =
          {"Edits node lines with their addresses and ports, NodeSets, partitions, DownNodes, "
           "SuspendExcNodes, gres.conf, other files with NodeName lines, and the topology, through "
           "Includes. Comments "
           "and all other bytes stay. It lints the result, and prints a patch that 'slurmtopo diff "
           "-' and 'slurmtopo apply -' take; --write edits the files instead.",
           "New nodes copy the line of the node that --like names, and join its lists, except "
           "DownNodes and AllocNodes. With --slurmd-c they get that hardware, and join the lists "
           "of the nodes that have the same. --block puts them in another block or leaf switch, "
           "which may be new.",
           "remove deletes the lines, NodeSets, blocks and switches that become empty. It keeps an "
           "empty partition, and an empty block whose position affects how blocks are aggregated. "
           "You can give a block's name instead of its nodes.",
           "replace gives each new node the place, hardware and address of the old one, but not "
           "its State or its DownNodes line."},
      .subjects = {"add", "remove", "replace"},
      .operands = Completes::nodes,
      .options = {{.name = "like",
                   .value_name = "NODE",
                   .help = "add: the node to copy",
                   .completes = Completes::nodes},
                  {.name = "slurmd-c",
                   .value_name = "FILE",
                   .help = "add: saved output of 'slurmd -C'",
                   .completes = Completes::files,
                   .is_repeatable = true},
                  {.name = "block",
                   .value_name = "NAME",
                   .help = "add: the block or leaf switch, old or new",
                   .completes = Completes::racks},
                  {.name = "partition",
                   .letter = 'p',
                   .value_name = "NAME",
                   .help = "add: another partition to join",
                   .completes = Completes::partitions,
                   .is_repeatable = true},
                  {.name = "set",
                   .value_name = "KEY=VALUE",
                   .help = "a key of the new nodes' line, such as NodeAddr=10.0.0.[19-36]; with no "
                           "value it is left out",
                   .is_repeatable = true},
                  {.name = "write", .help = "edit the files instead of printing a patch"},
                  {.name = "force", .help = "go ahead even if lint finds a new error"}},
      .examples = {{"Add a rack",
                    "slurmtopo node add 'n[19-36]' --like n01 --block b2 | slurmtopo apply -"},
                   {"See what swapping a tray changes",
                    "slurmtopo node replace n07 n41 | slurmtopo diff -"},
                   {"Retire a rack in a config repo",
                    "slurmtopo node remove block03 -C cluster --write"}},
      .exits =
          {{Exit::done, "The patch is printed, or the files are written."},
           {Exit::found, "The result has a new error. Nothing is printed or written."},
           {Exit::bad_input,
            "Bad usage, a config that cannot be edited, or a result that Slurm would not load."}},
      .run = run_node,
  };
}

}  // namespace slurmtopo::commands
