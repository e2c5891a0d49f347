#include "tools/apply/path_checks.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "parsers/conf/named_files.hpp"
#include "tools/apply/file_modes.hpp"

namespace slurmtopo::apply {
namespace {

namespace fs = std::filesystem;
using PathKind = PathKey::Kind;

bool is_new_or_written(const NamedPath& path, std::span<const NamedPath> known,
                       const Cluster& after, std::span<const plan::FileChange> writes) {
  const auto is_same = [&](const NamedPath& old) {
    return old.key == path.key && old.path == path.path;
  };
  const auto is_written = [&](const plan::FileChange& write) {
    const fs::path name = write.path.lexically_relative(after.directory.lexically_normal());
    return ::fnmatch(path.name->c_str(), name.c_str(), FNM_PATHNAME) == 0;
  };
  return std::ranges::none_of(known, is_same) ||
         (path.name && std::ranges::any_of(writes, is_written));
}

/// Says what is wrong with a path on this host, as a clause, once the change is made.
class PathProbe {
 public:
  PathProbe(const Session& session, const ChangeRecord& record, const Files& files, Account user)
      : session_(session), record_(record), files_(files), user_(std::move(user)) {}

  [[nodiscard]] std::optional<std::string> fault_of(const PathKey& key,
                                                    const fs::path& path) const {
    if (!status(path) && files_.read(path).status == FileContent::Status::failed)
      return "the user who runs apply may not look at it";
    if (key.is_input()) return fault_of_input(key, path);
    const bool is_made = key.kind == PathKind::output_file || key.kind == PathKind::state_directory;
    const auto found = status(path);
    if (!found && is_made) {
      const fs::path above = (path.has_filename() ? path : path.parent_path()).parent_path();
      const auto directory = status(above);
      if (!directory || !S_ISDIR(directory->st_mode)) return "its directory does not exist";
      // A daemon that root starts opens its log and pid file before it becomes SlurmUser.
      if (key.kind == PathKind::output_file) return std::nullopt;
      return denial(*directory, S_IWOTH | S_IXOTH, "create it");
    }
    if (!found) return "it does not exist";
    if (key.kind == PathKind::output_file)
      return S_ISDIR(found->st_mode) ? std::optional("it is a directory") : std::nullopt;
    if (!S_ISDIR(found->st_mode)) return "it is not a directory";
    return is_made ? denial(*found, S_IRWXO, "write in it") : denial(*found, S_IXOTH, "enter it");
  }

 private:
  [[nodiscard]] std::optional<sys::FileStatus> status(const fs::path& path) const {
    return status_after(session_, record_, path);
  }

  [[nodiscard]] std::optional<std::string> denial(const sys::FileStatus& file, mode_t rights,
                                                  std::string_view action) const {
    if (!user_.is_denied(file, rights)) return std::nullopt;
    return fmt::format("{} may not {} (mode {:03o})", user_.name, action,
                       file.st_mode & ACCESSPERMS);
  }

  [[nodiscard]] std::optional<std::string> fault_of_input(const PathKey& key,
                                                          const fs::path& path) const {
    const auto file = status(path);
    if (!file) return "it does not exist";
    if (!S_ISREG(file->st_mode)) return "it is not a regular file";
    for (fs::path above = path.parent_path(); path.is_absolute() && above.has_filename();
         above = above.parent_path()) {
      const auto directory = status(above);
      if (auto fault = directory ? denial(*directory, S_IXOTH, "enter " + quote(above.native()))
                                 : std::nullopt)
        return fault;
    }
    if (key.kind == PathKind::secret_key && (file->st_mode & S_IRWXO) != 0)
      return "Slurm refuses a key that everyone may use";
    if (!key.is_run()) return denial(*file, S_IROTH, "read it");
    if (auto fault = denial(*file, S_IROTH | S_IXOTH, "run it")) return fault;
    return fault_of_script(key, files_.read(path));
  }

  /// Slurm runs a program with execve, and never through a shell.
  [[nodiscard]] std::optional<std::string> fault_of_script(const PathKey& key,
                                                           const FileContent& file) const {
    if (file.status != FileContent::Status::read || file.bytes.starts_with("\177ELF"))
      return std::nullopt;
    if (!file.bytes.starts_with("#!")) return "it does not start with #!";
    const std::string line = file.bytes.substr(2, file.bytes.find('\n') - 2);
    if (line.ends_with('\r')) return "it has Windows line endings";
    const auto words = split(line, " \t");
    if (words.empty()) return "its #! line names no interpreter";
    if (!key.is_on_controller() || status(words.front())) return std::nullopt;
    return fmt::format("its interpreter {} does not exist", quote(words.front()));
  }

  const Session& session_;
  const ChangeRecord& record_;
  const Files& files_;
  Account user_;
};

Account account_for(const PathKey& key, const LiveState* live) {
  if (key.user == PathKey::User::job || key.user == PathKey::User::commands)
    return {"users", std::nullopt};
  return key.is_on_controller() && live != nullptr ? slurm_user(live->config) : Account{};
}

/// A line for each file that `named` stands for, and that cannot be used here.
std::vector<std::string> faults_here(const Session& session, const ChangeRecord& record,
                                     const Request& request, const NamedPath& named) {
  const PathKey& key = *named.key;
  const Files& files = request.proposal.files;
  const fs::path root = named.name ? request.after.directory : "/";
  const fs::path below = named.name.value_or(fs::path(named.path).relative_path());
  const auto paths =
      key.kind == PathKind::programs ? expand_pattern(files, root, below) : std::vector{below};
  const PathProbe probe(session, record, files, account_for(key, request.live));
  std::vector<std::string> lines;
  for (const fs::path& path : paths) {
    const auto fault = probe.fault_of(key, (root / path).lexically_normal());
    if (!fault) continue;
    const std::string match =
        path == below ? "" : fmt::format(", for {}", quote(path.filename().native()));
    lines.push_back(fmt::format("{} {}{}: {}", key.name, quote(named.path), match, *fault));
  }
  return lines;
}

void check_path(const Session& session, const ChangeRecord& record, Request& request,
                const NamedPath& named) {
  Circumstances& known = request.circumstances;
  const PathKey& key = *named.key;
  const std::string label = fmt::format("{} {}", key.name, quote(named.path));
  if (!named.name && !named.path.starts_with('/')) {
    if (key.is_run())
      known.unusable_paths.push_back(label + ": Slurm needs its absolute path");
    else
      known.unchecked_paths.push_back(label + " is not checked: it is relative");
    return;
  }
  const bool varies = key.is_on_nodes() && named.path.find('%') != std::string::npos;
  if (varies) {
    known.unchecked_paths.push_back(label + " is not checked: it differs from node to node");
    return;
  }
  // A directory that has no slurm.conf yet may be on any host.
  const bool is_controller = request.live != nullptr || request.before.slurm_conf;
  const bool is_used_here = (named.name && key.is_input()) || known.has_local_slurmd ||
                            (key.is_on_controller() && is_controller);
  const auto faults = faults_here(session, record, request, named);
  if (is_used_here && !faults.empty()) {
    known.unusable_paths.insert(known.unusable_paths.end(), faults.begin(), faults.end());
  } else if (!is_used_here || (key.is_on_nodes() && !named.name && !known.remote_nodes.empty())) {
    known.unchecked_paths.push_back(fmt::format(
        "{} could not be checked on the {}{}", label, key.is_on_nodes() ? "nodes" : "controller",
        faults.empty() ? "" : ", and would not work on this host"));
  }
}

}  // namespace

void locate_slurmds(const Session& session, const LiveState& live, Circumstances& known) {
  // Several slurmds on one host have names that resolve to it. A real cluster costs one look-up.
  bool may_be_alias = true;
  for (const LiveNode& node : live.nodes) {
    if (!node.has_registered || node.is("POWERED_DOWN")) continue;
    bool is_here = known.is_this_host(node.host) ||
                   (node.host == node.name && known.is_this_host(node.address));
    if (!is_here && may_be_alias && node.host == node.name)
      is_here = may_be_alias = session.host.is_loopback(node.address);
    if (is_here) {
      known.has_local_slurmd = true;
    } else {
      known.remote_nodes.push_back(node.name);
    }
  }
}

void check_paths(const Session& session, const ChangeRecord& record, Request& request) {
  const auto known = named_paths(request.loaded);
  for (const NamedPath& named : named_paths(request.after)) {
    if (is_new_or_written(named, known, request.after, request.proposal.changes))
      check_path(session, record, request, named);
  }
}

bool changes_programs_of_nodes(const Cluster& before, const Cluster& after,
                               std::span<const plan::FileChange> writes) {
  const auto known = named_paths(before);
  return std::ranges::any_of(named_paths(after), [&](const NamedPath& named) {
    return named.key->user == PathKey::User::slurmd && named.key->is_run() &&
           is_new_or_written(named, known, after, writes);
  });
}

}  // namespace slurmtopo::apply
