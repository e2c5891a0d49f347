#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/secrets.hpp"

namespace slurmtopo {

using FileId = std::uint32_t;
inline constexpr FileId no_file = std::numeric_limits<FileId>::max();

/// A range of bytes in a file.
struct Span {
  FileId file = no_file;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] bool known() const { return file != no_file; }
  auto operator<=>(const Span&) const = default;
};

template <class Value>
struct Located {
  Value value{};
  Span span;
};

using Text = Located<std::string_view>;

/// The only way a file is changed: every byte outside the span stays.
struct Edit {
  Span span;
  std::string replacement;
};

/// `content` after edits that lie in it and do not overlap.
std::string apply_edits(std::string_view content, std::vector<Edit> edits);

/// Both count from 1; the column counts characters.
struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

/// For one place in a text; `Sources` is quicker for many.
Position position_in(std::string_view content, std::size_t offset);

struct SourceFile {
  std::filesystem::path path;
  std::string content;
};

/// Owns every text that the model's views and spans point into, and marks the secrets in it.
class Sources {
 public:
  FileId add(std::filesystem::path path, std::string content);
  /// Keeps a text that stands in no file as it is, such as a value without its escapes.
  /// `origin` is the first piece of a file that went into it.
  std::string_view keep(std::string text, std::string_view origin = {});

  [[nodiscard]] const SourceFile& operator[](FileId file) const { return files_[file]; }
  [[nodiscard]] FileId size() const { return static_cast<FileId>(files_.size()); }
  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] Position position(FileId file, std::uint32_t offset) const;
  /// The line around `offset`, without its line break.
  [[nodiscard]] Span line_at(FileId file, std::uint32_t offset) const;
  /// "path:line:column".
  [[nodiscard]] std::string place(Span span) const;
  /// The line break that the file uses.
  [[nodiscard]] std::string_view line_break(FileId file) const;

 private:
  struct Lines {
    std::vector<std::uint32_t> starts;
    /// The offsets of the bytes that continue a character, and so take no column.
    std::vector<std::uint32_t> tails;
  };
  [[nodiscard]] const Lines& lines(FileId file) const;

  std::deque<SourceFile> files_;
  std::deque<std::string> kept_;
  std::deque<SecretMarks> secrets_;
  /// Counted when first asked for: a clean run never needs them.
  mutable std::deque<Lines> lines_;
};

}  // namespace slurmtopo
