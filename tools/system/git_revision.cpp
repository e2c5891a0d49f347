#include "tools/system/git_revision.hpp"

#include <fmt/format.h>

#include <deque>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "parsers/conf/config_files.hpp"
#include "tools/system/disk.hpp"
#include "tools/system/process.hpp"

namespace slurmtopo::sys {

namespace fs = std::filesystem;

GitRevision::GitRevision(fs::path directory, const std::string& revision)
    : top_(std::move(directory)) {
  const std::string top = git({"rev-parse", "--show-toplevel"});
  top_ = top.substr(0, top.size() - 1);
  const std::string listing =
      git({"ls-tree", "-r", "-z", "--full-tree", "--end-of-options", revision});
  // Each is "MODE TYPE OBJECT\tPATH".
  for (const std::string_view line : split(listing, std::string_view("\0", 1))) {
    const std::size_t tab = line.find('\t');
    const auto words = split(line.substr(0, tab), " ");
    if (words.at(1) == "blob")
      items_[top_ / line.substr(tab + 1)] = {std::string(words.at(2)), words.at(0) == "120000"};
  }
}

FileContent GitRevision::read(const fs::path& path) const {
  constexpr int most_links = 40;
  const fs::path whole = fs::absolute(path);
  std::deque<fs::path> rest(whole.begin(), whole.end());
  fs::path at;
  for (int links = 0; !rest.empty();) {
    const fs::path parent = at;
    at = (at / rest.front()).lexically_normal();
    if (!at.has_filename() && at.has_relative_path()) at = at.parent_path();
    rest.pop_front();
    const auto item = items_.find(at);
    fs::path target = name_below(top_, at) ? fs::path() : disk().read_link(at);
    if (item != items_.end() && item->second.is_link)
      target = git({"cat-file", "blob", item->second.object});
    if (target.empty()) continue;
    if (++links > most_links)
      return {FileContent::Status::failed, {}, "Too many levels of symbolic links"};
    rest.insert(rest.begin(), target.begin(), target.end());
    at = parent;
  }
  if (!name_below(top_, at)) return disk().read(at);
  const auto item = items_.find(at);
  if (item == items_.end()) return {};
  return {FileContent::Status::read, git({"cat-file", "blob", item->second.object})};
}

std::string GitRevision::git(std::vector<std::string> arguments) const {
  constexpr std::chrono::seconds time_limit(60);
  arguments.insert(arguments.begin(), {"git", "-C", top_.native()});
  ProcessResult result = run({.arguments = std::move(arguments), .time_limit = time_limit});
  if (result.succeeded()) return std::move(result.out);
  throw Error(
      fmt::format("git, in {}, {}", quote(top_.native()), describe_failure(result, time_limit)),
      "--git needs a config in a git work tree, and a revision that has been fetched");
}

}  // namespace slurmtopo::sys
