#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/base/problem.hpp"
#include "parsers/conf/lines.hpp"

/// What editors, mail and web pages put into a file unseen, and Slurm takes for plain letters.
namespace slurmtopo {

/// Slurm can read nothing of such a file.
std::optional<Problem> find_utf16(const Sources& sources, FileId file);

std::optional<Problem> find_bare_carriage_returns(const Sources& sources, FileId file);

/// A quick test that spares `find_lookalikes` the lines of most files.
bool may_hold_lookalikes(std::string_view content);

/// One problem for the byte-order marks, no-break spaces, curly quotes and long dashes of a line.
std::optional<Problem> find_lookalikes(const Sources& sources, const ConfLine& line);
/// The same for parts of one file, in their order.
std::optional<Problem> find_lookalikes(const Sources& sources, std::span<const Span> parts);

}  // namespace slurmtopo
