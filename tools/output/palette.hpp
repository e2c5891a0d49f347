#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace slurmtopo {

enum class Tone : std::uint8_t { strong, faint, bad, caution, good, info };

/// Colours text for a terminal, or leaves it as it is. Colour adds nothing that the text lacks.
struct Palette {
  bool is_coloured = false;

  [[nodiscard]] std::string paint(Tone tone, std::string_view text) const;
};

}  // namespace slurmtopo
