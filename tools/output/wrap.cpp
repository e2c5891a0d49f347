#include "tools/output/wrap.hpp"

#include <algorithm>

namespace slurmtopo {

std::string wrap(std::string_view lead, std::string_view text, std::size_t indent) {
  std::string out(lead);
  std::size_t column = lead.size();
  for (;;) {
    const std::size_t room = terminal_width - std::min(column, terminal_width);
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > room) {
      const std::size_t space = text.rfind(' ', room);
      end = std::min(end, space != std::string_view::npos ? space : text.find(' '));
    }
    out.append(text.substr(0, end)) += '\n';
    if (end + 1 >= text.size()) return out;
    text.remove_prefix(end + 1);
    if (!text.starts_with('\n')) out.append(indent, ' ');
    column = indent;
  }
}

}  // namespace slurmtopo
