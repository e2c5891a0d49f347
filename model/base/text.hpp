#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slurmtopo {

inline constexpr std::string_view white_space = " \t\n\v\f\r";
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

std::string to_lower(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
bool starts_with_ignoring_case(std::string_view text, std::string_view prefix);
bool contains_ignoring_case(std::string_view text, std::string_view part);
std::string_view trim(std::string_view text);

/// Whether `path` is `directory` or lies below it, by spelling alone, as Slurm compares them.
constexpr bool is_within(std::string_view path, std::string_view directory) {
  return path.starts_with(directory) &&
         (path.size() == directory.size() || path[directory.size()] == '/');
}

/// The non-empty parts between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = ",");

/// Decimal digits and nothing else.
std::optional<std::uint64_t> parse_decimal(std::string_view text);

/// Orders n2 before n10, as Slurm orders its nodes.
bool natural_less(std::string_view left, std::string_view right);

/// Valid UTF-8 with control, invisible and stray bytes spelt out, so that a terminal obeys none.
std::string printable(std::string_view text);

/// Printable, without secrets, in single quotes, and cut short if it would flood a message. Pass
/// the view from the model, not a copy: a copied piece of a password no longer looks like one.
std::string quote(std::string_view text);

/// "1 node", "25,200 nodes". The plural defaults to the noun with an s.
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});

/// The candidate that `word` is most likely a typo for.
std::optional<std::string_view> closest(std::string_view word,
                                        std::span<const std::string_view> candidates);

/// "did you mean 'x'?", or `otherwise` where no candidate is close.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates,
                         std::string_view otherwise = {});

}  // namespace slurmtopo
