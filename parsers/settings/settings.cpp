#include "parsers/settings/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
// With `most_dots`, this bounds the recursion of toml++. No setting nests deeper than 3.
#define TOML_MAX_NESTED_VALUES 6
#include <toml++/toml.h>

#include <algorithm>

#include "model/base/text.hpp"

namespace slurmtopo {
namespace {

using SettingValues = std::map<std::string, Settings::Value, std::less<>>;

Error settings_error(const std::filesystem::path& path, std::uint32_t line,
                     std::string_view message, std::string help) {
  return Error(fmt::format("{}:{}: {}", printable(path.native()), line, message), std::move(help));
}

/// toml++ recurses once for each part of a dotted key.
void check_dots(const std::filesystem::path& path, std::string_view content) {
  constexpr std::ptrdiff_t most_dots = 1024;
  for (std::uint32_t line = 1; !content.empty(); ++line) {
    const std::string_view text = content.substr(0, content.find('\n'));
    if (std::ranges::count(text, '.') > most_dots) {
      throw settings_error(path, line, "this line has more than 1,024 dots",
                           "shorten the key, or write the list on several lines");
    }
    content.remove_prefix(std::min(text.size() + 1, content.size()));
  }
}

std::optional<std::string> scalar_text(const toml::node& node, SettingSpec::Type type) {
  using enum SettingSpec::Type;
  if (type == boolean && node.is_boolean()) return node.value_or(false) ? "true" : "false";
  if ((type == number || type == list) && node.is_integer()) {
    return std::to_string(node.value_or(std::int64_t{}));
  }
  if (type == number && node.is_floating_point()) return fmt::to_string(node.value_or(0.0));
  if (type == boolean || type == number) return std::nullopt;
  return node.value_exact<std::string>();
}

class SettingsReader {
 public:
  SettingsReader(const std::filesystem::path& path, std::span<const SettingSpec> known)
      : path_(&path), known_(known) {}

  void read(const toml::table& table, const std::string& prefix) {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + std::string(name.str());
      const auto spec = std::ranges::find(known_, key, &SettingSpec::key);
      if (spec != known_.end()) {
        take(*spec, node);
      } else if (node.is_table() && is_section(key)) {
        read(*node.as_table(), key + ".");
      } else {
        throw unknown(key, node);
      }
    }
  }

  SettingValues values;

 private:
  [[nodiscard]] bool is_section(const std::string& key) const {
    return std::ranges::any_of(
        known_, [&key](const SettingSpec& spec) { return spec.key.starts_with(key + "."); });
  }

  [[nodiscard]] Error unknown(const std::string& key, const toml::node& node) const {
    const auto last_part = [](std::string_view name) { return name.substr(name.rfind('.') + 1); };
    std::vector<std::string_view> keys;
    std::string help = "slurmtopo.toml(5) lists the keys";
    for (const SettingSpec& spec : known_) {
      keys.push_back(node.is_table() ? spec.key.substr(0, spec.key.find('.')) : spec.key);
      keys.push_back(spec.key);
      if (last_part(spec.key) == last_part(key)) {
        help = fmt::format("did you mean '{}'? Check which [table] it is under", spec.key);
      }
    }
    return settings_error(*path_, node.source().begin.line, "unknown key " + quote(key),
                          did_you_mean(key, keys, help));
  }

  void take(const SettingSpec& spec, const toml::node& node) {
    const auto wrong_type = [&](const toml::node& part) {
      return settings_error(*path_, part.source().begin.line,
                            fmt::format("'{}' has a value of the wrong type", spec.key),
                            fmt::format("write it like {}", spec.example));
    };
    const auto add = [&](const std::string& key, const toml::node& part) {
      auto text = scalar_text(part, spec.type);
      if (!text) throw wrong_type(part);
      values[key].items.push_back(std::move(*text));
      values[key].line = part.source().begin.line;
    };
    const std::string key(spec.key);
    if (spec.type == SettingSpec::Type::table) {
      if (!node.is_table()) throw wrong_type(node);
      for (const auto& [name, part] : *node.as_table())
        add(key + "." + std::string(name.str()), part);
    } else if (spec.type == SettingSpec::Type::list) {
      if (!node.is_array()) throw wrong_type(node);
      values[key].line = node.source().begin.line;
      for (const toml::node& part : *node.as_array()) add(key, part);
    } else {
      add(key, node);
    }
  }

  const std::filesystem::path* path_;
  std::span<const SettingSpec> known_;
};

}  // namespace

Settings::Settings(std::filesystem::path path, std::string_view content,
                   std::span<const SettingSpec> known)
    : path_(std::move(path)) {
  check_dots(path_, content);
  SettingsReader reader(path_, known);
  try {
    reader.read(toml::parse(content), "");
  } catch (const toml::parse_error& error) {
    throw settings_error(path_, error.source().begin.line, printable(error.description()),
                         "the file must be TOML; put text values in double quotes");
  }
  values_ = std::move(reader.values);
}

std::vector<std::string> Settings::list(std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::vector<std::string>{} : found->second.items;
}

bool Settings::has_the_values_of(const Settings& other) const {
  return std::ranges::equal(values_, other.values_, [](const auto& left, const auto& right) {
    return left.first == right.first && left.second.items == right.second.items;
  });
}

std::optional<std::string> Settings::text(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  return fmt::to_string(fmt::join(list(key), ","));
}

std::optional<double> Settings::number(std::string_view key) const {
  const auto value = text(key);
  return value ? std::optional(std::strtod(value->c_str(), nullptr)) : std::nullopt;
}

std::map<std::string, std::string> Settings::table(std::string_view key) const {
  const std::string prefix = std::string(key) + ".";
  std::map<std::string, std::string> members;
  for (const auto& [name, value] : values_) {
    if (name.starts_with(prefix)) members[name.substr(prefix.size())] = value.items.front();
  }
  return members;
}

Error Settings::error(std::string_view key, std::string_view message, std::string help) const {
  const auto found = values_.find(key);
  return settings_error(path_, found == values_.end() ? 1 : found->second.line, message,
                        std::move(help));
}

}  // namespace slurmtopo
