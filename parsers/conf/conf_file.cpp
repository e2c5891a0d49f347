#include "parsers/conf/conf_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "model/base/error.hpp"
#include "model/base/limits.hpp"
#include "model/cluster/named_paths.hpp"
#include "model/releases/syntax.hpp"
#include "parsers/conf/characters.hpp"
#include "parsers/conf/config_files.hpp"
#include "parsers/conf/lines.hpp"
#include "parsers/conf/syntax.hpp"

namespace slurmtopo {
namespace {

namespace fs = std::filesystem;

/// Whether text that Slurm refuses was meant to bring in nodes or a file.
bool hides_a_definition(std::string_view leftover) {
  return contains_ignoring_case(leftover, "NodeName") ||
         contains_ignoring_case(leftover, "Include");
}

/// Joins a file and its Includes into one list of records.
class Splicer {
 public:
  Splicer(Cluster& cluster, const IncludeRoots& roots) : cluster_(&cluster), roots_(&roots) {}

  ConfFile read(FileId file) {
    conf_.file = file;
    const SourceFile& source = cluster_->sources[file];
    known_.emplace(source.path.lexically_normal().native(), file);
    conf_.fields.reserve(static_cast<std::size_t>(std::ranges::count(source.content, '=')));
    splice(file);
    conf_.link_records(field_counts_);
    return std::move(conf_);
  }

 private:
  void splice(FileId file) {
    Sources& sources = cluster_->sources;
    bytes_ += sources[file].content.size();
    if (auto problem = find_utf16(sources, file)) {
      conf_.is_complete = false;
      cluster_->problems.push_back(std::move(*problem));
      return;
    }
    if (auto problem = find_bare_carriage_returns(sources, file)) {
      cluster_->problems.push_back(std::move(*problem));
    }
    const bool is_suspect = may_hold_lookalikes(sources[file].content);
    open_.push_back(file);
    for_each_conf_line(sources, file, [&](const ConfLine& line) {
      if (auto problem = is_suspect ? find_lookalikes(sources, line) : std::nullopt) {
        cluster_->problems.push_back(std::move(*problem));
      }
      take(line);
    });
    open_.pop_back();
  }

  void take(const ConfLine& line) {
    if (line.leftover) cluster_->problems.push_back(explain_leftover(line, *line.leftover));
    if (line.leftover && (line.include || hides_a_definition(line.leftover->value))) {
      conf_.is_complete = false;
    } else if (line.include) {
      include(*line.include);
    }
    if (line.fields.empty()) return;
    const Field& head = line.fields.front();
    if (head.key == "ClusterName") cluster_name_ = head.value;
    if (equal_ignoring_case(head.name, "Include")) conf_.is_complete = false;
    conf_.fields.insert(conf_.fields.end(), line.fields.begin(), line.fields.end());
    conf_.records.push_back({.span = {head.span.file, head.name_begin,
                                      line.fields.back().whole_span(cluster_->sources).end},
                             .is_cut_short = line.leftover.has_value()});
    field_counts_.push_back(static_cast<std::uint32_t>(line.fields.size()));
  }

  void skip(Problem::Kind kind, Span span, std::string message, std::string help) {
    conf_.is_complete = false;
    cluster_->problems.push_back({kind, span, std::move(message), std::move(help)});
  }

  /// Slurm knows the name only below the ClusterName line of the same file.
  [[nodiscard]] std::optional<std::string_view> with_cluster_name(std::string_view path) const {
    if (path.find("%c") == std::string_view::npos) return path;
    if (!cluster_name_) return std::nullopt;
    const std::string name = to_lower(*cluster_name_);
    std::string filled;
    for (std::size_t at = 0; (at = path.find("%c")) != std::string_view::npos;) {
      filled.append(path.substr(0, at)).append(name);
      path.remove_prefix(at + 2);
      if (filled.size() > PATH_MAX) break;
    }
    return cluster_->sources.keep(filled.append(path));
  }

  /// Nothing for an absolute path outside the config directory.
  [[nodiscard]] std::optional<fs::path> inside_directory(const fs::path& written) const {
    if (written.is_relative()) {
      const bool is_nested =
          open_.size() > 1 && cluster_->release.has(behaviour::include_relative_to_including_file);
      return (is_nested ? cluster_->sources[open_.back()].path.parent_path()
                        : cluster_->directory) /
             written;
    }
    const auto name = name_in_config(roots_->installed_at, roots_->files->normal_path(written));
    return name ? std::optional(cluster_->directory / *name) : std::nullopt;
  }

  /// A file has one name, even if ".." leaves a symlinked directory and the path then returns.
  [[nodiscard]] fs::path normal_path(const fs::path& path) const {
    const Files& files = *roots_->files;
    fs::path normal = files.normal_path(path);
    if (normal == path.lexically_normal()) return normal;
    const auto name = name_below(files.real_path(cluster_->directory), normal);
    return name ? (cluster_->directory / *name).lexically_normal() : normal;
  }

  /// The file may lie here, in a checkout of a directory that is not deployed at /etc/slurm.
  [[nodiscard]] std::string help_for_outside(const fs::path& path) const {
    fs::path below = path.filename();
    for (fs::path top = path.parent_path(); path.is_absolute() && top.has_relative_path();
         top = top.parent_path()) {
      if (roots_->files->read(cluster_->directory / below).status == FileContent::Status::read) {
        return fmt::format(
            "{} is in this directory: if that is deployed at {}, run with SLURM_CONF={}; else make "
            "the Include relative",
            quote(below.native()), quote(top.native()),
            printable((top / cluster_->slurm_conf_name).native()));
      }
      below = top.filename() / below;
    }
    return "lint where the file can be read, or keep it in the config directory";
  }

  FileId open(Text written) {
    const auto inside = inside_directory(written.value);
    const fs::path path = inside.value_or(written.value);
    const std::string normal = normal_path(path).native();
    if (const auto known = known_.find(normal); known != known_.end()) return known->second;
    FileContent content = roots_->files->read(normal);
    if (content.status == FileContent::Status::read) {
      return known_[normal] = cluster_->sources.add(normal, std::move(content.bytes));
    }
    std::string message = fmt::format("cannot include {}: {}", quote(normal), content.reason);
    if (content.status == FileContent::Status::special) {
      cluster_->problems.push_back({Problem::Kind::special_include, written.span,
                                    std::move(message), "name a regular file"});
    } else if (content.status == FileContent::Status::missing && inside) {
      skip(Problem::Kind::broken_include, written.span, std::move(message),
           written.value.starts_with('"') ? "Include takes no quotes"
                                          : "create the file, or remove the Include");
    } else {
      skip(Problem::Kind::unreadable_include, written.span, std::move(message),
           help_for_outside(path));
    }
    return no_file;
  }

  void include(Text written) {
    const auto broken = [&](std::string message, std::string help) {
      skip(Problem::Kind::broken_include, written.span, std::move(message), std::move(help));
    };
    const auto path = with_cluster_name(written.value);
    if (!path) {
      broken("%c is used before ClusterName is set", "set ClusterName above it, in this file");
      return;
    }
    if (path->find('*') != std::string_view::npos) {
      // The settings are known only once slurm.conf itself has been read.
      if (has_word(cluster_->setting_value("DebugFlags"), "GLOB_SILENCE")) return;
      broken(fmt::format("Include takes no glob: {}", quote(*path)), "include each file by name");
      return;
    }
    const FileId file = open({*path, written.span});
    check_include_limits(cluster_->sources, {written, file}, open_.size(), conf_.includes.size(),
                         bytes_);
    conf_.includes.push_back({{*path, written.span}, file});
    if (std::ranges::find(open_, file) != open_.end()) {
      broken(fmt::format("{} includes itself", quote(*path)), "remove one Include of the cycle");
    } else if (file != no_file) {
      splice(file);
    }
  }

  Cluster* cluster_;
  const IncludeRoots* roots_;
  ConfFile conf_;
  std::vector<std::uint32_t> field_counts_;
  std::vector<FileId> open_;
  std::unordered_map<std::string, FileId> known_;
  std::optional<std::string_view> cluster_name_;
  std::size_t bytes_ = 0;
};

}  // namespace

void check_include_limits(const Sources& sources, const Include& include, std::size_t depth,
                          std::size_t includes, std::size_t bytes) {
  if (include.file != no_file) bytes += sources[include.file].content.size();
  if (depth < limits::nesting && includes < limits::includes && bytes <= limits::config_bytes)
    return;
  throw Error(
      fmt::format("{}: past the limit of {} levels of includes, {} or {} MiB",
                  sources.place(include.path.span), limits::nesting,
                  counted(limits::includes, "include"), limits::config_bytes / limits::mebibyte),
      "look for files that include each other, or the same file many times");
}

ConfFile read_conf_file(Cluster& cluster, FileId file, const IncludeRoots& roots) {
  return Splicer(cluster, roots).read(file);
}

}  // namespace slurmtopo
