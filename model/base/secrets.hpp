#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace slurmtopo {

inline constexpr std::string_view hidden_mark = "***";

/// `text` with `hidden_mark` for each password or token. A view into `Sources` is hidden by the
/// marks of its file, so even a piece of a password is. Any other text is read as config lines.
std::string hide_secrets(std::string_view text);

/// Marks the secrets of a text for `hide_secrets`, while it lives. A line is searched once, when
/// some of it is first shown. The search asks nothing of the grammar, so it also covers comments,
/// broken lines and misspelt keys.
class SecretMarks {
 public:
  /// Where `text` was put together from pieces of a marked text, `origin` is the first of them.
  explicit SecretMarks(std::string_view text, std::string_view origin = {});
  SecretMarks(const SecretMarks&) = delete;
  SecretMarks& operator=(const SecretMarks&) = delete;
  SecretMarks(SecretMarks&&) = delete;
  SecretMarks& operator=(SecretMarks&&) = delete;
  ~SecretMarks();

  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

 private:
  friend std::string hide_secrets(std::string_view text);

  /// A line with those that continue it, and its line break.
  struct Statement {
    Range range;
    /// In order, none touching another.
    std::vector<Range> secrets;
  };
  const Statement& statement_at(std::size_t offset);
  std::string hide(std::string_view part);

  std::string_view text_;
  std::string_view origin_;
  /// By their ends.
  std::map<std::size_t, Statement> statements_;
};

}  // namespace slurmtopo
