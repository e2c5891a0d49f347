#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/error.hpp"

namespace slurmtopo {

/// A key that slurmtopo.toml may hold.
struct SettingSpec {
  enum class Type : std::uint8_t {
    boolean,
    number,
    text,
    /// An array of strings or integers.
    list,
    /// A table of strings, with keys of the user's choice.
    table,
  };

  /// With its table: "gen.block_sizes".
  std::string_view key;
  Type type = Type::text;
  std::string_view help;
  /// A value in TOML, for the manual.
  std::string_view example;
};

/// The contents of slurmtopo.toml, checked against the known keys.
class Settings {
 public:
  struct Value {
    /// One for a scalar; booleans are "true" or "false".
    std::vector<std::string> items;
    std::uint32_t line = 0;
  };

  /// No file: every key is unset.
  Settings() = default;
  /// Throws for broken TOML, an unknown key or a wrong type.
  Settings(std::filesystem::path path, std::string_view content,
           std::span<const SettingSpec> known);

  /// Empty without a file.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool has(std::string_view key) const { return values_.contains(key); }
  [[nodiscard]] bool has_the_values_of(const Settings& other) const;
  [[nodiscard]] bool flag(std::string_view key) const { return text(key) == "true"; }
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> list(std::string_view key) const;
  [[nodiscard]] std::map<std::string, std::string> table(std::string_view key) const;

  /// For a value that has the right type and still makes no sense. A member of a table is
  /// "table.member".
  [[nodiscard]] Error error(std::string_view key, std::string_view message, std::string help) const;

 private:
  std::filesystem::path path_;
  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace slurmtopo
