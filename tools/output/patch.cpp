#include "tools/output/patch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/base/secrets.hpp"
#include "model/base/source.hpp"
#include "tools/output/line_diff.hpp"

namespace slurmtopo::plan {
namespace {

constexpr std::size_t context_lines = 3;

/// One side of a file, by lines that keep their line breaks.
class PatchSide {
 public:
  explicit PatchSide(const std::optional<std::string>& content) {
    for (std::string_view rest = sources_.keep(content.value_or("")); !rest.empty();) {
      lines_.push_back(rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1));
      rest.remove_prefix(lines_.back().size());
    }
  }

  [[nodiscard]] std::span<const std::string_view> lines() const { return lines_; }

  /// Without its line break.
  [[nodiscard]] std::string shown(std::size_t line) const { return hide_secrets(text(line)); }
  [[nodiscard]] bool holds_secret(std::size_t line) const { return shown(line) != text(line); }

 private:
  [[nodiscard]] std::string_view text(std::size_t line) const {
    return lines_[line].substr(0, lines_[line].size() - (lines_[line].ends_with('\n') ? 1 : 0));
  }

  Sources sources_;
  std::vector<std::string_view> lines_;
};

/// With git's quoting, which GNU patch reads too.
std::string patch_name(std::string_view side, const std::filesystem::path& path) {
  const std::string name = fmt::format("{}/{}", side, path.native());
  std::string quoted;
  for (const char c : name) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    quoted += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return quoted == name && name.find(' ') == std::string::npos ? name : '"' + quoted + '"';
}

class FilePatcher {
 public:
  FilePatcher(const FileChange& change, Patch& patch)
      : before_(change.before), after_(change.after), patch_(&patch) {}

  void write() {
    const std::vector<LineChange> all = diff_lines(before_.lines(), after_.lines());
    std::size_t done = 0;
    for (std::size_t first = 0; first < all.size();) {
      std::size_t next = first + 1;
      while (next < all.size() && may_join(all[next - 1], all[next])) ++next;
      const std::size_t limit = next < all.size() ? all[next].before.begin : before_.lines().size();
      done = write_hunk(std::span(all).subspan(first, next - first), {done, limit});
      first = next;
    }
  }

 private:
  /// How many lines from `begin` on, up to `most`, can be shown.
  std::size_t open_lines_from(std::size_t begin, std::size_t new_begin, std::size_t most) {
    std::size_t count = 0;
    while (count < most && is_open(begin + count, new_begin + count)) ++count;
    return count;
  }

  bool is_open(std::size_t old, std::size_t line) {
    return !before_.holds_secret(old) && !after_.holds_secret(line);
  }

  bool may_join(const LineChange& left, const LineChange& right) {
    const std::size_t gap = right.before.begin - left.before.end;
    return gap <= 2 * context_lines && open_lines_from(left.before.end, left.after.end, gap) == gap;
  }

  /// Context stops short of a secret, since a hidden one would not match the file.
  std::size_t write_hunk(std::span<const LineChange> changes, LineRange bounds) {
    const LineChange& first = changes.front();
    const LineChange& last = changes.back();
    const std::size_t trailing = open_lines_from(
        last.before.end, last.after.end, std::min(context_lines, bounds.end - last.before.end));
    const std::size_t end = last.before.end + trailing;
    // Both tools take a hunk with less context below than above for the end of the file.
    const bool ends_file = end == before_.lines().size();
    const std::size_t most =
        std::min(ends_file ? context_lines : std::max<std::size_t>(trailing, 1),
                 first.before.begin - bounds.begin);
    std::size_t leading = 0;
    while (leading < most &&
           is_open(first.before.begin - leading - 1, first.after.begin - leading - 1)) {
      ++leading;
    }
    LineRange old{first.before.begin - leading, end};
    const LineRange now{first.after.begin - leading, last.after.end + trailing};
    // git would put a hunk with no old line at all at the end of the file.
    hunk_hides_ = old.size() == 0 && !ends_file;
    std::string body = hunk_body(changes, old);
    if (hunk_hides_) {
      body.insert(0, "-(this hunk hides a secret, so it cannot be applied)\n");
      ++old.end;
    }
    patch_->hides_a_change = patch_->hides_a_change || hunk_hides_;
    patch_->lacks_context = patch_->lacks_context || (trailing == 0 && !ends_file);
    patch_->text += fmt::format("@@ -{} +{} @@\n{}", range_text(old), range_text(now), body);
    return end;
  }

  static std::string range_text(LineRange range) {
    return fmt::format("{},{}", range.size() == 0 ? range.begin : range.begin + 1, range.size());
  }

  std::string hunk_body(std::span<const LineChange> changes, LineRange old) {
    std::string body;
    for (const LineChange& change : changes) {
      append_lines(' ', before_, {old.begin, change.before.begin}, body);
      append_lines('-', before_, change.before, body);
      append_lines('+', after_, change.after, body);
      old.begin = change.before.end;
    }
    append_lines(' ', before_, old, body);
    return body;
  }

  void append_lines(char sign, const PatchSide& side, LineRange range, std::string& body) {
    for (std::size_t line = range.begin; line < range.end; ++line) {
      hunk_hides_ = hunk_hides_ || side.holds_secret(line);
      (body += sign).append(side.shown(line)) += '\n';
      if (!side.lines()[line].ends_with('\n')) body += "\\ No newline at end of file\n";
    }
  }

  PatchSide before_;
  PatchSide after_;
  Patch* patch_;
  bool hunk_hides_ = false;
};

}  // namespace

Patch make_patch(std::span<const FileChange> changes) {
  Patch patch;
  // They come last, where GNU patch cannot take the next file's header for a part of theirs.
  std::string empty_files;
  for (const FileChange& change : changes) {
    if (change.before == change.after) continue;
    const std::string old_name = patch_name("a", change.path);
    const std::string name = patch_name("b", change.path);
    // Only this header can say that an empty file comes or goes.
    if (change.before.value_or("") == change.after.value_or("")) {
      empty_files +=
          fmt::format("diff --git {} {}\n{}", old_name, name,
                      change.after ? "new file mode 100644\nindex 0000000..e69de29\n"
                                   : "deleted file mode 100644\nindex e69de29..0000000\n");
      continue;
    }
    patch.text += fmt::format("--- {}\n+++ {}\n", change.before ? old_name : "/dev/null",
                              change.after ? name : "/dev/null");
    FilePatcher(change, patch).write();
  }
  patch.text += empty_files;
  return patch;
}

}  // namespace slurmtopo::plan
