#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace slurmtopo {

/// A comment such as `# slurmtopo: domain=ID`, which says something of the block or switch that
/// follows it. Users store these, so every release must read what an earlier one wrote.
struct Mark {
  enum class Kind : std::uint8_t {
    /// `domain=ID`: the NVLink domain that a block stands for.
    domain,
    /// `switch=ID`: the switch of the inventory that a switch stands for.
    switch_id,
    /// `keep`: gen leaves it as it is.
    keep,
    /// `spacer`: an empty block that only aligns the others.
    spacer,
  };

  Kind kind = Kind::domain;
  std::string id;
};

/// `comment` starts with its '#'. Nothing for any other comment.
std::optional<Mark> read_mark(std::string_view comment);

/// One line of ASCII, whatever the id holds: odd bytes become %XX.
std::string write_mark(const Mark& mark);

}  // namespace slurmtopo
