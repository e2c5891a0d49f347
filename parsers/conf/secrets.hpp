#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/source.hpp"

namespace slurmtopo {

inline constexpr std::string_view hidden_mark = "***";

/// Passwords and tokens in lines of a config, in order and with no file. It asks nothing of the
/// grammar, so it also finds them in comments, in broken lines and after misspelt keys.
std::vector<Span> find_secrets(std::string_view text);

/// `part` of `text`, with `hidden_mark` for each of `secrets`, which were found in `text`.
std::string hide_secrets(std::string_view text, Span part, std::span<const Span> secrets);
std::string hide_secrets(std::string_view text);

/// Finds the secrets of only those lines that it is asked about, once.
class SecretFinder {
 public:
  /// A line with those that continue it.
  struct Statement {
    Span span;
    std::vector<Span> secrets;
  };

  explicit SecretFinder(const Sources& sources) : sources_(&sources) {}

  const Statement& around(Span place);
  /// A part of one line.
  std::string hide(Span part);

 private:
  const Sources* sources_;
  /// By file and end.
  std::map<std::pair<FileId, std::uint32_t>, Statement> known_;
};

}  // namespace slurmtopo
