#include "parsers/plugins/plugstack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "model/base/text.hpp"
#include "model/cluster/named_paths.hpp"
#include "parsers/conf/characters.hpp"
#include "parsers/conf/conf_file.hpp"
#include "parsers/conf/named_files.hpp"

namespace slurmtopo {
namespace {
namespace plugstack {

namespace fs = std::filesystem;

constexpr std::string_view file_name = "plugstack.conf";
constexpr std::array<std::string_view, 3> directives{"required", "optional", "include"};

/// Nothing for a path outside the config directory, unless this is the host.
std::optional<fs::path> locate(const Cluster& cluster, const fs::path& written) {
  if (const auto name = name_in_config(cluster.installed_at, written))
    return cluster.directory / *name;
  return cluster.site.host ? std::optional(written) : std::nullopt;
}

/// common/spank.c: _spank_stack_load, _plugin_stack_parse_line and _spank_conf_include
class Reader {
 public:
  Reader(Cluster& cluster, const Files& files) : cluster_(&cluster), files_(&files) {}

  ConfFile read(const fs::path& path, std::string content) {
    conf_.file = known_[path] = cluster_->sources.add(path, std::move(content));
    splice(conf_.file);
    conf_.link_records(field_counts_);
    return std::move(conf_);
  }

 private:
  [[nodiscard]] Span span_of(FileId file, std::string_view part) const {
    const auto begin =
        static_cast<std::uint32_t>(part.data() - cluster_->sources[file].content.data());
    return {file, begin, begin + static_cast<std::uint32_t>(part.size())};
  }

  void splice(FileId file) {
    const std::string_view content = cluster_->sources[file].content;
    bytes_ += content.size();
    if (auto problem = find_utf16(cluster_->sources, file)) {
      problem->kind = Problem::Kind::ignored_spank_line;
      cluster_->problems.push_back(std::move(*problem));
      return;
    }
    if (auto problem = find_bare_carriage_returns(cluster_->sources, file)) {
      problem->kind = Problem::Kind::ignored_spank_line;
      cluster_->problems.push_back(std::move(*problem));
    }
    open_.push_back(file);
    for (const std::string_view line : split(content, "\n")) {
      // A carriage return is no separator: it becomes part of the last word.
      const auto words =
          split(line.substr(0, line.find_first_of(std::string_view("#\0", 2))), " \t");
      if (!words.empty() && words.front() != "\r") take(file, words);
    }
    open_.pop_back();
  }

  void take(FileId file, std::span<const std::string_view> words) {
    const std::string_view directive = words.front();
    const Span head = span_of(file, directive);
    if (std::ranges::count(directives, directive) == 0) {
      Problem problem{Problem::Kind::ignored_spank_line, head,
                      fmt::format("a line of plugstack.conf starts with {}", quote(directive)),
                      "start it with required, optional or include, in lower case"};
      if (const auto meant = closest(directive, directives))
        problem.repair = Edit{head, std::string(*meant)};
      cluster_->problems.push_back(std::move(problem));
    } else if (words.size() == 1) {
      cluster_->problems.push_back({Problem::Kind::ignored_spank_line, head,
                                    fmt::format("no file follows {}", quote(directive)),
                                    "name it on the same line"});
    } else if (directive == "include") {
      include(file, {words[1], span_of(file, words[1])});
    } else {
      conf_.fields.push_back(
          {Key(directive), directive, words[1], span_of(file, words[1]), head.begin});
      for (const std::string_view argument : words.subspan(2)) {
        const Span span = span_of(file, argument);
        conf_.fields.push_back({{}, {}, argument, span, span.begin});
      }
      conf_.records.push_back({.span = {file, head.begin, conf_.fields.back().span.end}});
      field_counts_.push_back(static_cast<std::uint32_t>(words.size() - 1));
    }
  }

  /// One that this user cannot read leaves the stack incomplete.
  FileId open(const fs::path& path) {
    if (const auto known = known_.find(path); known != known_.end()) return known->second;
    FileContent content = files_->read(path);
    if (content.status == FileContent::Status::failed) conf_.is_complete = false;
    if (content.status != FileContent::Status::read) return no_file;
    return known_[path] = cluster_->sources.add(path, std::move(content.bytes));
  }

  [[nodiscard]] std::vector<fs::path> matches_of(const fs::path& pattern) const {
    // The directory's own name is no pattern.
    const auto name = pattern.lexically_relative(cluster_->directory.lexically_normal());
    const bool is_inside = !name.empty() && *name.begin() != "..";
    const fs::path root = is_inside ? cluster_->directory : fs::path(".");
    auto paths = expand_pattern(*files_, root, is_inside ? name : pattern);
    for (fs::path& path : paths) path = (root / path).lexically_normal();
    return paths;
  }

  void add_include(const Include& found) {
    check_include_limits(cluster_->sources, found, open_.size(), conf_.includes.size(), bytes_);
    conf_.includes.push_back(found);
  }

  void include(FileId from, Text written) {
    const auto pattern = written.value.starts_with('/')
                             ? locate(*cluster_, written.value)
                             : cluster_->sources[from].path.parent_path() / written.value;
    const std::size_t before = conf_.includes.size();
    for (const fs::path& path :
         pattern ? matches_of(pattern->lexically_normal()) : std::vector<fs::path>{}) {
      const FileId file = open(path);
      if (file == no_file) continue;
      add_include({written, file});
      if (std::ranges::count(open_, file) == 0) {
        splice(file);
        continue;
      }
      cluster_->problems.push_back({Problem::Kind::broken_include, written.span,
                                    fmt::format("{} includes itself", quote(written.value)),
                                    "remove one include of the cycle"});
    }
    if (conf_.includes.size() > before) return;
    add_include({written, no_file});
    if (!pattern) conf_.is_complete = false;
    // An empty directory of drop-in files is the usual state.
    const bool is_glob = written.value.find_first_of("*?[") != std::string_view::npos;
    if (!pattern || !conf_.is_complete || (is_glob && !written.value.ends_with('\r'))) return;
    cluster_->problems.push_back(
        {Problem::Kind::empty_spank_include, written.span,
         fmt::format("there is no file {} to include", quote(written.value)),
         written.value.ends_with('\r') ? "save the file with Unix line endings"
                                       : "create the file, or remove the line"});
  }

  Cluster* cluster_;
  const Files* files_;
  ConfFile conf_;
  std::vector<std::uint32_t> field_counts_;
  std::vector<FileId> open_;
  std::map<fs::path, FileId> known_;
  std::size_t bytes_ = 0;
};

/// Packages put their line there, and count on an include.
void add_stray_drop_ins(Cluster& cluster, const Files& files) {
  const ConfFile* stack = cluster.conf_named(file_name);
  if (stack != nullptr && !stack->is_complete) return;
  std::set<fs::path> included;
  for (FileId file = 0; file < cluster.sources.size(); ++file)
    included.insert(cluster.sources[file].path.lexically_normal());
  for (const std::string& entry : files.list(cluster.directory / spank_drop_ins)) {
    const fs::path name = fs::path(spank_drop_ins) / entry;
    const fs::path path = (cluster.directory / name).lexically_normal();
    if (!entry.ends_with(".conf") || included.contains(path)) continue;
    if (FileContent content = files.read(path); content.status == FileContent::Status::read)
      cluster.unparsed_files[cluster.sources.keep(name)] = std::move(content.bytes);
  }
}

}  // namespace plugstack
}  // namespace

void read_plugstack(Cluster& cluster, const Files& files) {
  using plugstack::file_name;
  const Field* named = cluster.setting("PlugStackConfig");
  const auto path = named != nullptr ? plugstack::locate(cluster, named->value)
                                     : std::optional(cluster.directory / file_name);
  if (!path) return;
  FileContent content = files.read(path->lexically_normal());
  if (content.status == FileContent::Status::read) {
    cluster.plugin_confs[file_name] =
        plugstack::Reader(cluster, files).read(path->lexically_normal(), std::move(content.bytes));
  } else if (content.status != FileContent::Status::missing) {
    cluster.unparsed_files[file_name] = std::nullopt;
    return;
  }
  plugstack::add_stray_drop_ins(cluster, files);
}

}  // namespace slurmtopo
