#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/base/source.hpp"
#include "model/schema/key.hpp"

/// The tags of a config that is kept as a template. Nothing here renders one.
namespace slurmtopo {

struct TemplateTag {
  enum class Language : std::uint8_t { jinja, erb, placeholder };
  enum class Role : std::uint8_t { value, statement, comment };

  /// With no file.
  Span span;
  Language language = Language::jinja;
  Role role = Role::value;
  /// It stands behind a '#', where Slurm would not read it.
  bool is_commented_out = false;
  /// Its end is missing, so it runs to the end of the file or of the next tag.
  bool is_unclosed = false;
};

/// In order. Go's and Helm's tags count as Jinja's, and EPP's as ERB's.
std::vector<TemplateTag> find_template_tags(std::string_view text);

/// Whether a file that is named as one of Slurm's has a tag that Slurm would read. `$SHELL` in
/// braces and `block{b1}` are none.
bool holds_template_tags(std::string_view text);

/// What can be judged of a template whatever its tags supply.
struct LiteralParts {
  /// As long as the template, so that its places are the template's. What depends on a tag is
  /// blank, other than in the value of a literal key.
  std::string text;
  /// Those values, in order and with no file.
  std::vector<Span> unknown_values;
  /// The lines that a condition or a loop may leave out.
  std::vector<Span> optional_lines;
  /// Some lines were left out, because they stand under a condition on a version.
  bool asks_for_version = false;
};
/// `file` has the keys that may start a line.
LiteralParts literal_parts(std::string_view text, Section file);

}  // namespace slurmtopo
