// Follows the `arg_set_*` functions of common/slurm_opt.c.

#include "parsers/jobs/option_codecs.hpp"

#include <algorithm>
#include <array>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "parsers/hostlist/hostlist.hpp"
#include "parsers/jobs/constraint.hpp"

namespace slurmtopo::sbatch::codecs {
namespace {

using jobs::CountedName;
using Effect = jobs::OtherOption::Effect;

/// For a form of an option that the model does not follow.
Complaint keep_undecided(const Use& use, JobRequest& job) {
  return other<Effect::decisive>.read(use, job);
}

Written list_of(const jobs::CountedNames& items) {
  return items.empty() ? std::nullopt : Written(counted_names_text(items, true));
}

bool has_only_gpus(const jobs::CountedNames& items) {
  return std::ranges::all_of(items, [](const CountedName& item) { return item.name == "gpu"; });
}

Complaint read_nodes(const Use& use, JobRequest& job) {
  const auto count = parse_node_count(*use.value);
  if (count && count->least == 0) return keep_undecided(use, job);
  return store(count, job.nodes, "a number, a range such as 2-6, or a list such as 2,4,8");
}

/// SOCKETS[:CORES[:THREADS]]
Complaint read_layout(const Use& use, JobRequest& job) {
  const std::array members{&job.sockets_per_node, &job.cores_per_socket, &job.threads_per_core};
  const auto parts = split(*use.value, ":");
  for (std::size_t index = 0; index < std::min(parts.size(), members.size()); ++index) {
    const std::string_view least = parts[index].substr(0, parts[index].find('-'));
    const auto number = least == "*" ? 0 : parse_count(least, 65533);
    if (!number) return "SOCKETS[:CORES[:THREADS]]";
    *members.at(index) = *number;
  }
  return {};
}

Complaint read_hint(const Use& use, JobRequest& job) {
  constexpr std::array<std::string_view, 4> hints{"compute_bound", "memory_bound", "multithread",
                                                  "nomultithread"};
  for (const std::string_view word : split(*use.value)) {
    if (std::ranges::count(hints, to_lower(word)) == 0)
      return fmt::format("one of {}", fmt::join(hints, ", "));
    job.hint = to_lower(word);
  }
  return {};
}

Complaint read_gres(const Use& use, JobRequest& job) {
  return store(parse_counted_names(equal_ignoring_case(*use.value, "none") ? "" : *use.value),
               job.gres, "NAME[:TYPE][:COUNT]");
}

Complaint read_tres_per_task(const Use& use, JobRequest& job) {
  std::string gres_items;
  for (const std::string_view item : split(*use.value)) {
    if (item.starts_with("license")) return keep_undecided(use, job);
    if (item.starts_with("gres")) {
      gres_items.append(item).append(",");
    } else if (const auto cpus = parse_count(item.substr(item.find_first_of(":=") + 1), 65533);
               cpus && item.starts_with("cpu")) {
      job.cpus_per_task = *cpus;
    } else {
      return "cpu=COUNT, gres/NAME=COUNT or license/NAME=COUNT";
    }
  }
  if (gres_items.empty()) return {};
  return store(parse_counted_names(gres_items), job.gres_per_task, "gres/NAME[:TYPE]=COUNT");
}

Written write_tres_per_task(const JobRequest& job) {
  if (has_only_gpus(job.gres_per_task)) return std::nullopt;
  std::vector<std::string> items;
  for (const CountedName& item : job.gres_per_task)
    items.push_back("gres/" + counted_names_text({item}, true));
  return fmt::to_string(fmt::join(items, ","));
}

Complaint read_gres_flags(const Use& use, JobRequest& job) {
  const std::string flags = to_lower(*use.value);
  job.enforces_binding = false;
  for (const std::string_view word : split(flags)) {
    if (word == "one-task-per-sharing") return keep_undecided(use, job);
    job.enforces_binding |= word == "enforce-binding";
    if (word != "enforce-binding" && word != "disable-binding" &&
        word != "multiple-tasks-per-sharing") {
      return "enforce-binding or disable-binding";
    }
  }
  return {};
}

Complaint read_licenses(const Use& use, JobRequest& job) {
  job.licenses.clear();
  if (use.value->find_first_of("|(") != std::string_view::npos) return keep_undecided(use, job);
  const auto items = parse_counted_names(*use.value);
  if (!items || !std::ranges::all_of(*items, &std::string::empty, &CountedName::type))
    return "NAME[:COUNT]";
  for (const CountedName& item : *items) {
    const auto same = std::ranges::find(job.licenses, item.name, &CountedName::name);
    if (same == job.licenses.end()) {
      job.licenses.push_back(item);
    } else {
      same->count += item.count;
    }
  }
  return {};
}

/// In the order of `jobs::Exclusive`.
constexpr std::array<std::string_view, 5> exclusive_words{"oversubscribe", "", "user", "mcs",
                                                          "topo"};

Complaint read_exclusive(const Use& use, JobRequest& job) {
  std::string word = to_lower(use.value.value_or(""));
  if (word == "exclusive" || (word == "allocation" && use.release->has({.since = {26, 5}})))
    word.clear();
  const auto* found = std::ranges::find(exclusive_words, word);
  if (found == exclusive_words.end() || (word == "topo" && !use.release->has({.since = {24, 5}}))) {
    return "no value, user, mcs, or from Slurm 24.05 topo";
  }
  job.exclusive = static_cast<jobs::Exclusive>(found - exclusive_words.begin());
  job.oversubscribes |= job.exclusive == jobs::Exclusive::no;
  return {};
}

}  // namespace

Complaint read_features(const Use& use, jobs::Features& features) {
  try {
    features = {std::string(*use.value),
                use.value->empty() ? Constraint{} : parse_constraint(*use.value)};
  } catch (const Error& error) {
    return fmt::format("features joined by '&' or '|' ({})", error.what());
  }
  return {};
}

Complaint read_hosts(const Use& use, jobs::Hosts& hosts, JobRequest& job) {
  hosts = {};
  // With a slash, it names a file of hosts.
  if (use.value->find('/') != std::string_view::npos) return keep_undecided(use, job);
  hosts.text = *use.value;
  const HostlistSummary summary =
      expand_hostlist(*use.value, *use.release,
                      [&hosts](std::string_view name) { hosts.names.emplace_back(name); });
  if (summary.has_names()) return {};
  if (summary.fault->kind == HostlistFault::Kind::too_large) {
    throw Error(fmt::format("--{}: {}", use.option->name, summary.fault->message),
                summary.fault->help);
  }
  return fmt::format("a hostlist ({})", summary.fault->message);
}

constexpr Codec partitions{[](const Use& use, JobRequest& job) {
                             const auto names = split(*use.value);
                             job.partitions.assign(names.begin(), names.end());
                             return Complaint();
                           },
                           [](const JobRequest& job) {
                             return job.partitions.empty()
                                        ? std::nullopt
                                        : Written(fmt::to_string(fmt::join(job.partitions, ",")));
                           }};
constexpr Codec nodes{read_nodes, [](const JobRequest& job) {
                        return job.nodes ? Written(node_count_text(*job.nodes)) : std::nullopt;
                      }};
constexpr Codec layout{read_layout};
constexpr Codec hint{read_hint, text<&JobRequest::hint>.write};
constexpr Codec gres{read_gres, [](const JobRequest& job) { return list_of(job.gres); }};
constexpr Codec gpus_per_task{gpus<&JobRequest::gres_per_task>.read, [](const JobRequest& job) {
                                return has_only_gpus(job.gres_per_task)
                                           ? gpus<&JobRequest::gres_per_task>.write(job)
                                           : std::nullopt;
                              }};
constexpr Codec tres_per_task{read_tres_per_task, write_tres_per_task};
constexpr Codec gres_flags{read_gres_flags, [](const JobRequest& job) {
                             return job.enforces_binding ? Written("enforce-binding")
                                                         : std::nullopt;
                           }};
constexpr Codec licenses{read_licenses,
                         [](const JobRequest& job) { return list_of(job.licenses); }};
constexpr Codec exclusive{
    read_exclusive, [](const JobRequest& job) {
      return job.exclusive == jobs::Exclusive::no
                 ? std::nullopt
                 : Written(exclusive_words.at(static_cast<std::size_t>(job.exclusive)));
    }};
constexpr Codec array{
    [](const Use& use, JobRequest& job) {
      return store(parse_array(*use.value), job.array, "indexes such as 0-99, 1,5,9 or 0-99:2%10");
    },
    [](const JobRequest& job) { return job.array ? Written(job.array->text) : std::nullopt; }};
constexpr Codec distribution{[](const Use& use, JobRequest& job) {
  const bool places_tasks = contains_ignoring_case(*use.value, "arbitrary") ||
                            contains_ignoring_case(*use.value, "plane");
  return places_tasks ? keep_undecided(use, job) : other<Effect::minor>.read(use, job);
}};

}  // namespace slurmtopo::sbatch::codecs
