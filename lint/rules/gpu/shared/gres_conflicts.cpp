#include "lint/rules/gpu/shared/gres_conflicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "model/releases/gres.hpp"
#include "parsers/gres/gres_line.hpp"

namespace slurmtopo::lint {
namespace {

std::optional<Finding> autodetect_conflict(const GresSetup& setup, const Release& release) {
  const Field* first = nullptr;
  for (const GresLine* line : setup.lines) {
    if (line->autodetect == nullptr || line->record->is("Name")) continue;
    const std::string_view detector = detector_of(line->autodetect->value, release);
    if (first == nullptr) {
      if (!detector.empty()) first = line->autodetect;
    } else if (detector != detector_of(first->value, release)) {
      return Finding{.span = line->autodetect->span,
                     .message = "a node has two different values of AutoDetect",
                     .related = {{first->span, "the other one"}},
                     .help = "keep one for each node"};
    }
  }
  return std::nullopt;
}

/// A line without `Flags` takes those of the line before; a first GPU line takes defaults that no
/// `Flags` can equal.
std::optional<Finding> flags_conflict(const GresSetup& setup, const Release& release) {
  std::vector<const GresLine*> lines;
  std::ranges::copy_if(setup.lines, std::back_inserter(lines),
                       [](const GresLine* line) { return line->name != nullptr; });
  std::ranges::sort(lines, {}, [](const GresLine* line) { return line->record->fields.data(); });
  const GresLine* before = nullptr;
  for (const GresLine* line : lines) {
    const bool follows = before != nullptr && before->name->value == line->name->value;
    const bool is_compared =
        line->flags_field != nullptr &&
        (line->flags.environment != 0 || release.has(behaviour::gres_flags_always_compared));
    if (!is_compared) {
      if (!follows && equal_ignoring_case(line->name->value, "gpu")) before = line;
      continue;
    }
    if (follows &&
        (before->flags_field == nullptr || before->flags.environment != line->flags.environment ||
         (before->flags != line->flags && release.has(behaviour::gres_flags_compared_whole)))) {
      return Finding{.span = line->flags_field->span,
                     .message = fmt::format("the lines of GRES {} on one node differ in Flags",
                                            quote(line->name->value)),
                     .related = {{before->record->span, "the line before"}},
                     .help = "give Flags on the first line only, or the same on all"};
    }
    before = line;
  }
  return std::nullopt;
}

std::optional<Finding> partly_typed(const GresSetup& setup, const GresSupply& supply) {
  const auto is_untyped = [](const Gres& item) { return item.type.empty(); };
  if (supply.wanted.size() < 2 || std::ranges::none_of(supply.wanted, is_untyped)) {
    return std::nullopt;
  }
  return Finding{
      .span = setup.find("Gres")->span,
      .message = fmt::format("Gres has {} both with and without a type", quote(supply.name)),
      .help = "give each a type, or none"};
}

std::optional<Finding> key_on_some_lines(const GresSupply& supply, const Field* GresLine::* field,
                                         std::string_view key) {
  const auto has_key = [field](const GresLine* line) { return line->*field != nullptr; };
  const auto with = std::ranges::find_if(supply.lines, has_key);
  const auto without = std::ranges::find_if_not(supply.lines, has_key);
  if (with == supply.lines.end() || without == supply.lines.end()) return std::nullopt;
  return Finding{.span = (*without)->record->span,
                 .message = fmt::format("only some lines of GRES {} on one node have {}",
                                        quote(supply.name), key),
                 .related = {{((*with)->*field)->span, "this one has it"}},
                 .help = fmt::format("give {} on all of them, or on none", key)};
}

std::optional<Finding> repeated_line(const GresSupply& supply) {
  if (supply.lines.size() < 2 || supply.has_files() || supply.lines.front()->type != nullptr) {
    return std::nullopt;
  }
  return Finding{.span = supply.lines[1]->record->span,
                 .message = fmt::format("a node has two lines for GRES {} with no File or Type",
                                        quote(supply.name)),
                 .related = {{supply.lines[0]->record->span, "the other one"}},
                 .help = "keep one line, with the whole Count"};
}

std::optional<Finding> repeated_device(const GresSupply& supply) {
  if (is_shared_gres(supply.name)) return std::nullopt;
  std::unordered_map<std::string_view, Span> seen;
  for (const auto& [line, count] : supply.used) {
    if (line->name->value != supply.name || line->has_multiple_files()) continue;
    for (const std::string& device : line->first_devices(count)) {
      const auto [first, is_new] = seen.try_emplace(device, line->files_field->span);
      if (is_new) continue;
      return Finding{.span = line->files_field->span,
                     .message = fmt::format("device {} is given twice on one node", quote(device)),
                     .related = {{first->second, "first given here"}},
                     .help = "name each device once; a line without NodeName is for all nodes"};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> conflict_in_reading(const GresSetup& setup, const Release& release) {
  if (auto found = autodetect_conflict(setup, release)) return found;
  return flags_conflict(setup, release);
}

std::optional<Finding> conflict_in_matching(const GresSetup& setup) {
  for (const GresSupply& supply : setup.supplies) {
    if (auto found = partly_typed(setup, supply)) return found;
    if (auto found = key_on_some_lines(supply, &GresLine::files_field, "File")) return found;
    if (auto found = key_on_some_lines(supply, &GresLine::type, "Type")) return found;
    if (auto found = repeated_line(supply)) return found;
    if (auto found = repeated_device(supply)) return found;
  }
  return std::nullopt;
}

}  // namespace slurmtopo::lint
