#include "parsers/edit/patch_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <utility>

#include "model/base/text.hpp"
#include "model/schema/config_files.hpp"
#include "parsers/conf/config_files.hpp"

namespace slurmtopo::plan {
namespace {

namespace fs = std::filesystem;

/// Four for each node of the largest cluster.
constexpr std::size_t most_hunks = std::size_t{1} << 18U;
constexpr std::string_view git_header = "diff --git ";
constexpr std::string_view symlink_mode = " 120000";
constexpr std::string_view make_patch_again =
    "make the patch again, from the files as they are now";

/// With its line break.
std::string_view first_line_of(std::string_view text) {
  return text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
}

/// Undoes git's quoting, and drops the time that diff puts after a tab.
std::string header_name(std::string_view text) {
  text = trim(text.substr(0, text.find('\t')));
  if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"')) return std::string(text);
  std::string name;
  for (text = text.substr(1, text.size() - 2); !text.empty();) {
    const std::string_view digits = text.substr(1, 3);
    std::uint8_t byte = 0;
    const bool is_escape =
        text.front() == '\\' && digits.size() == 3 &&
        std::from_chars(digits.begin(), digits.end(), byte, 8).ptr == digits.end();
    name += is_escape ? static_cast<char>(byte) : text.front();
    text.remove_prefix(is_escape ? 4 : 1);
  }
  return name;
}

bool is_other_change(std::string_view line) {
  constexpr std::array starts{"rename from ", "copy from ", "old mode ", "Binary files ",
                              "GIT binary patch"};
  return std::ranges::any_of(starts, [line](const char* start) { return line.starts_with(start); });
}

class PatchReader {
 public:
  PatchReader(std::string_view content, std::string_view origin)
      : rest_(content), origin_(origin) {}

  std::vector<FilePatch> read() {
    std::vector<FilePatch> files;
    bool is_in_git_header = false;
    while (!rest_.empty()) {
      const std::string_view line = next();
      if (line.starts_with("--- ") && rest_.starts_with("+++ ")) {
        files.push_back(read_file(header_name(line.substr(4))));
        is_in_git_header = false;
      } else if (line.starts_with(git_header)) {
        if (std::exchange(is_in_git_header, true)) refuse_lone_header();
      } else if (is_other_change(line) ||
                 (is_in_git_header && trim(line).ends_with(symlink_mode))) {
        refuse("the patch does more than change lines",
               "stage a directory with that change instead");
      } else if (!files.empty() && (line.starts_with("@@") || line.starts_with('+') ||
                                    (line.starts_with('-') && trim(line) != "--"))) {
        refuse("this line is outside any hunk");
      } else if (line.starts_with("--- a/") || line.starts_with("--- /dev/null")) {
        refuse("the patch is cut short, or its lines end in a bare CR");
      }
    }
    if (is_in_git_header) refuse_lone_header();
    return files;
  }

 private:
  struct Range {
    std::size_t first = 0;
    std::size_t count = 1;
  };

  [[noreturn]] void refuse(std::string_view problem,
                           std::string_view help = make_patch_again) const {
    throw Error(fmt::format("{}:{}: {}", origin_, line_, problem), std::string(help));
  }

  [[noreturn]] void refuse_lone_header() const {
    refuse("the patch is cut short, or adds or removes an empty file",
           "make the patch again, or stage a directory with that change instead");
  }

  std::string_view next() {
    const std::string_view line = first_line_of(rest_);
    rest_.remove_prefix(line.size());
    ++line_;
    return line;
  }

  FilePatch read_file(const std::string& old_name) {
    const std::string_view header = next();
    has_added_returns_ = header.ends_with("\r\n");
    const std::string name = header_name(header.substr(4));
    constexpr std::size_t longest_path = 4096;
    if (std::max(name.size(), old_name.size()) > longest_path) refuse("this is not a file name");
    FilePatch file{.creates = old_name == "/dev/null", .removes = name == "/dev/null"};
    const std::string& named = file.removes ? old_name : name;
    file.name = named.substr(named.find('/') + 1);
    if (named.starts_with('/') || file.name.is_absolute() ||
        std::ranges::count(file.name, "..") > 0) {
      refuse(quote(named) + " is outside the config directory",
             "a patch names files from that directory, as in a/slurm.conf");
    }
    while (rest_.starts_with("@@ ")) file.hunks.push_back(read_hunk());
    if (file.hunks.empty()) refuse("the patch is cut short");
    return file;
  }

  [[nodiscard]] Range range_of(std::string_view text) const {
    const std::size_t comma = text.find(',');
    const auto first = parse_decimal(text.substr(1, comma - 1));
    const auto count = comma == std::string_view::npos ? 1 : parse_decimal(text.substr(comma + 1));
    if (!first || !count || (*first == 0 && *count > 0)) refuse("this is not a hunk header");
    return {*first, *count};
  }

  std::string next_in_hunk() {
    std::string line(next());
    // $(...) drops the last line break. If an old line was cut instead, it will not fit the file.
    if (!line.ends_with('\n') && (line.starts_with(' ') || line.starts_with('-'))) line += '\n';
    if (!line.ends_with('\n')) refuse("the patch is cut short, or lacks its last line break");
    if (has_added_returns_ && line.ends_with("\r\n")) line.erase(line.size() - 2, 1);
    return line;
  }

  FilePatch::Hunk read_hunk() {
    constexpr std::size_t longest_header = 100;
    const auto words = split(next().substr(0, longest_header), white_space);
    if (++hunks_ > most_hunks)
      refuse("more than " + counted(most_hunks, "hunk"), "stage a directory instead");
    if (words.size() < 4) refuse("this is not a hunk header");
    Range old = range_of(words[1]);
    Range now = range_of(words[2]);
    FilePatch::Hunk hunk{.lines_above = old.count == 0 ? old.first : old.first - 1};
    while (old.count > 0 || now.count > 0) {
      const std::string line = next_in_hunk();
      // Editors take the blank off an empty line of context.
      const char sign = line == "\n" ? ' ' : line.front();
      std::string_view text = std::string_view(line).substr(line == "\n" ? 0 : 1);
      if (rest_.starts_with('\\')) {
        next();
        text.remove_suffix(1);
      }
      const bool is_old = sign == ' ' || sign == '-';
      const bool is_new = sign == ' ' || sign == '+';
      if ((!is_old && !is_new) || (is_old && old.count-- == 0) || (is_new && now.count-- == 0))
        refuse("the lines of the hunk do not match its header");
      if (is_old) hunk.before += text;
      if (is_new) hunk.after += text;
    }
    return hunk;
  }

  std::string_view rest_;
  std::string_view origin_;
  std::size_t line_ = 0;
  std::size_t hunks_ = 0;
  /// The patch was saved with CRLF, which its headers show, and not just made of a file that has
  /// it.
  bool has_added_returns_ = false;
};

std::string patched(std::string_view content, const FilePatch& file, const fs::path& path) {
  std::string result;
  std::size_t lines = 0;
  for (const FilePatch::Hunk& hunk : file.hunks) {
    for (; lines < hunk.lines_above && !content.empty(); ++lines) {
      const std::string_view line = first_line_of(content);
      result += line;
      content.remove_prefix(line.size());
    }
    const auto lacks_line_end = [](std::string_view text) {
      return !text.empty() && !text.ends_with('\n');
    };
    const bool ends_file = lacks_line_end(hunk.before) || lacks_line_end(hunk.after);
    if (lines != hunk.lines_above || lacks_line_end(result) ||
        !(ends_file ? content == hunk.before : content.starts_with(hunk.before))) {
      throw Error(
          fmt::format("{}:{}: the patch does not apply here", printable(path.native()),
                      hunk.lines_above + 1),
          "the file has changed, or has the change already: " + std::string(make_patch_again));
    }
    result += hunk.after;
    content.remove_prefix(hunk.before.size());
    lines += static_cast<std::size_t>(std::ranges::count(hunk.before, '\n'));
  }
  return result.append(content);
}

/// Not the settings, which name commands to run, nor a script, nor slurmdbd's own file.
std::set<fs::path> patchable_files(const Cluster& deployed) {
  std::set<fs::path> names(main_files.begin(), main_files.end());
  const auto add = [&](FileId file) {
    if (auto name = name_below(deployed.directory, deployed.sources[file].path))
      names.insert(std::move(*name));
  };
  for (const ConfigFile& kind : config_files) {
    const ConfFile* conf = deployed.conf_of(kind);
    if (conf == nullptr || kind.role == ConfigFile::Role::database) continue;
    add(conf->file);
    for (const Include& include : conf->includes) {
      if (include.file != no_file) add(include.file);
    }
  }
  return names;
}

}  // namespace

bool is_patch(std::string_view content) {
  // One that is damaged must not pass for a topology file.
  if (content.starts_with("--- a/") || content.starts_with("--- /dev/null") ||
      content.starts_with(git_header))
    return true;
  const std::size_t header = content.find("\n+++ ");
  if (header == std::string_view::npos) return trim(content) == trim(empty_patch);
  content = content.substr(0, header);
  return content.substr(content.rfind('\n') + 1).starts_with("--- ") ||
         content.starts_with(fmt::format("{}--- ", byte_order_mark));
}

std::vector<FilePatch> read_patch(std::string_view content, std::string_view origin) {
  if (content.starts_with(byte_order_mark)) content.remove_prefix(byte_order_mark.size());
  return PatchReader(content, origin).read();
}

Proposal propose_patch(const Files& files, const Cluster& deployed,
                       std::span<const FilePatch> patch) {
  Proposal proposal{.files = Overlay(&files)};
  const std::set<fs::path> known = patchable_files(deployed);
  std::set<fs::path> seen;
  for (const FilePatch& file : patch) {
    const fs::path name = file.name.lexically_normal();
    if (!known.contains(name)) {
      throw Error(
          fmt::format(
              "the patch names {}, which is not a config file that a patch may change in {}",
              quote(name.native()), quote(deployed.directory.native())),
          "name the config directory with -C DIR; to add an Include or a script, stage a "
          "directory");
    }
    if (!seen.insert(name).second)
      throw Error(fmt::format("the patch names {} twice", quote(name.native())),
                  "give one patch at a time");
    const fs::path path = (deployed.directory / name).lexically_normal();
    const auto before = read_if_present(files, path);
    std::string after = patched(before.value_or(""), file, path);
    if (before.has_value() == file.creates || (file.removes && !after.empty())) {
      throw Error(fmt::format("{} is not as the patch expects it", quote(path.native())),
                  std::string(make_patch_again));
    }
    propose_file(proposal, path, file.removes ? std::nullopt : std::optional(std::move(after)));
  }
  return proposal;
}

}  // namespace slurmtopo::plan
