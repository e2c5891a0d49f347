#include "tools/system/sandbox/sandbox.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>

#include "model/base/error.hpp"
#include "model/base/text.hpp"
#include "tools/system/disk.hpp"
#include "tools/system/sandbox/network.hpp"

namespace slurmtopo::sys {
namespace {

/// The sandbox's first process. The kernel ends all the others with it, and it ends with its input.
/// --die-with-parent alone would miss a parent that is killed while bubblewrap starts.
constexpr const char* init_script =
    R"(echo ready; read -r go || exit; ("$@" >&2; echo $?) < /dev/null & read -r end)";

void require(bool has_worked, std::string_view step) {
  if (!has_worked) throw Error(fmt::format("{}: {}", step, last_error()));
}

std::optional<std::uint64_t> number_after(const char* file, std::string_view label = {}) {
  std::ifstream words(file);
  std::string word;
  while (!label.empty() && words >> word && word != label) {
  }
  return words >> word ? parse_decimal(word) : std::nullopt;
}

/// In bytes, on this machine and in this container.
std::uint64_t free_memory() {
  const std::uint64_t free = number_after("/proc/meminfo", "MemAvailable:").value_or(0) * 1024;
  const auto most = number_after("/sys/fs/cgroup/memory.max");
  if (!most) return free;
  const std::uint64_t used = number_after("/sys/fs/cgroup/memory.stat", "anon").value_or(0);
  return std::min(free, *most - std::min(used, *most));
}

/// For this process and all that it starts.
void limit_resources(std::uint64_t memory) {
  const auto limit = [](auto resource, rlim_t most) {
    rlimit value{};
    ::getrlimit(resource, &value);
    value.rlim_cur = value.rlim_max = std::min(value.rlim_max, most);
    require(::setrlimit(resource, &value) == 0, "setrlimit");
  };
  limit(RLIMIT_DATA, memory / 2);
  limit(RLIMIT_FSIZE, memory / 8);
  // Unlike 0, 1 also keeps a core from the program in kernel.core_pattern.
  limit(RLIMIT_CORE, 1);
  // If memory runs out all the same, the kernel ends these first.
  const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  require(write_all(score.get(), "1000"), "oom_score_adj");
}

std::vector<std::string> bubblewrap_command(const SandboxSpec& spec, const SandboxLayout& layout) {
  std::vector<std::string> words{
      "--unshare-net",     "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--as-pid-1",
      "--die-with-parent", "--hostname",    spec.host_name,  "--chdir",       "/"};
  if (::geteuid() == 0) {
    words.insert(words.end(), {"--cap-drop", "ALL"});
    // What a daemon needs to read its files, and to become its user.
    for (const char* name :
         {"CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_NET_BIND_SERVICE", "CAP_SETGID", "CAP_SETUID"})
      words.insert(words.end(), {"--cap-add", name});
  } else {
    words.emplace_back("--unshare-user");
  }
  words.insert(words.end(), layout.options.begin(), layout.options.end());
  words.insert(words.end(), {"/bin/sh", "-c", init_script, "sh"});
  words.insert(words.end(), spec.command.begin(), spec.command.end());
  return words;
}

void enter_sandbox(pid_t init) {
  std::vector<Descriptor> spaces;
  for (const std::string_view name : {"user", "net", "mnt"}) {
    if (name == "user" && ::geteuid() == 0) continue;
    spaces.emplace_back(::open(fmt::format("/proc/{}/ns/{}", init, name).c_str(), O_RDONLY));
  }
  for (const Descriptor& space : spaces) require(::setns(space.get(), 0) == 0, "setns");
}

}  // namespace

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const char* const set = std::getenv("PATH");
  const std::string path = fmt::format("{}:/usr/sbin:/usr/bin", set != nullptr ? set : "");
  for (const std::filesystem::path directory : split(path, ":")) {
    for (const auto& program : {directory / name, directory.parent_path() / "sbin" / name}) {
      if (program.is_absolute() && ::access(program.c_str(), X_OK) == 0) return program;
    }
  }
  return std::nullopt;
}

Sandbox::Child::~Child() {
  if (id_ <= 0) return;
  ::shutdown(socket.get(), SHUT_RDWR);
  if (!is_listening) ::kill(-id_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
}

void Sandbox::Child::start(const std::function<void(const Descriptor&)>& work) {
  std::array ends{-1, -1};
  require(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "socketpair");
  socket = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  id_ = ::fork();
  require(id_ >= 0, "fork");
  if (id_ > 0) return;
  try {
    socket = Descriptor();
    // With no terminal, nothing inside can type into ours.
    ::setsid();
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    work(theirs);
  } catch (const std::exception& error) {
    write_all(theirs.get(), fmt::format("{}\n", error.what()));
  }
  ::_exit(0);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it consumes the line
std::optional<std::string> Sandbox::Child::read_line(std::chrono::milliseconds wait) {
  pollfd awaited{socket.get(), POLLIN};
  if (TEMP_FAILURE_RETRY(::poll(&awaited, 1, static_cast<int>(wait.count()))) <= 0)
    return std::nullopt;
  std::string line;
  for (char letter = 0;
       TEMP_FAILURE_RETRY(::read(socket.get(), &letter, 1)) == 1 && letter != '\n';)
    line += letter;
  return line;
}

Sandbox::Sandbox(SandboxSpec spec) : output_(::memfd_create("slurmtopo", MFD_CLOEXEC)) {
  if (!find_program("bwrap")) throw Error("bubblewrap is not installed");
  spec.view.files.merge(resolver_files(spec.network));
  const SandboxLayout layout(spec.view);
  const std::uint64_t memory = free_memory() / 2;
  // Room for the copy, and for the versions of it that the command saves.
  if (layout.copied_bytes > memory / 16) throw Error("too little memory is free");
  start_bubblewrap(spec, layout, memory);
  start_helper(spec, layout, memory);
  ::send(bubblewrap_.socket.get(), "\n", 1, MSG_NOSIGNAL);
}

void Sandbox::start_bubblewrap(const SandboxSpec& spec, const SandboxLayout& layout,
                               std::uint64_t memory) {
  bubblewrap_.start([&](const Descriptor& socket) {
    ::dup2(socket.get(), STDIN_FILENO);
    ::dup2(socket.get(), STDOUT_FILENO);
    ::dup2(output_.get(), STDERR_FILENO);
    // Its threads and processes share the offset.
    ::fcntl(STDERR_FILENO, F_SETFL, O_APPEND);
    for (const Descriptor& file : layout.descriptors) ::fcntl(file.get(), F_SETFD, 0);
    limit_resources(memory);
    ::umask(022);
    auto words = bubblewrap_command(spec, layout);
    words.insert(words.begin(),
                 {*find_program("bwrap"), "--info-fd", std::to_string(::dup(socket.get()))});
    auto environment = spec.environment;
    ::execve(words.front().c_str(), pointers_to(words).data(), pointers_to(environment).data());
    require(false, words.front());
  });
  std::string last;
  // The JSON of --info-fd has a member a line, and may come before or after the script's word.
  while (init_ == 0 || !bubblewrap_.is_listening || last != "}") {
    const auto line = bubblewrap_.read_line(spec.time_limit);
    if (!line) throw Error("bubblewrap did not start in time");
    if (line->empty()) {
      const std::string said = output();
      throw Error("the sandbox cannot be made: " + printable(said.empty() ? last : trim(said)));
    }
    if (line->ends_with("ready")) {
      bubblewrap_.is_listening = true;
    } else {
      last = *line;
    }
    if (const auto words = split(*line, " \":,"); words.size() == 2 && words[0] == "child-pid")
      init_ = static_cast<pid_t>(parse_decimal(words[1]).value_or(0));
  }
}

void Sandbox::start_helper(const SandboxSpec& spec, const SandboxLayout& layout,
                           std::uint64_t memory) {
  helper_.start([&](const Descriptor& socket) {
    bubblewrap_.socket = Descriptor();
    enter_sandbox(init_);
    const std::string size = fmt::format("size={}", memory / 4);
    for (const auto& path : layout.in_memory) {
      require(::mount(nullptr, path.c_str(), nullptr, MS_REMOUNT | MS_NOSUID | MS_NODEV,
                      size.c_str()) == 0,
              "limiting " + path.native());
    }
    for (const auto& path : layout.sockets) {
      require(::mount("/dev/null", path.c_str(), nullptr, MS_BIND, nullptr) == 0 || errno == ENOENT,
              "covering " + path.native());
    }
    for (const auto& path : layout.owned) {
      // A key must be private, and a script must run.
      const bool is_public = is_directory(path) || path.parent_path() == "/etc";
      require(::chown(path.c_str(), spec.view.owner, static_cast<gid_t>(-1)) == 0 &&
                  ::chmod(path.c_str(), is_public ? 0755 : 0700) == 0,
              "handing over " + path.native());
    }
    serve_network(spec.network, socket);
  });
  const std::string line = helper_.read_line(spec.time_limit).value_or("it takes too long");
  if (line != "ready") throw Error("the sandbox cannot be set up: " + printable(line));
}

ProcessResult Sandbox::run(Process process) const {
  std::vector<std::string> entry{"nsenter", "--target", std::to_string(init_),
                                 "--mount", "--net",    "--pid"};
  if (::geteuid() != 0) entry.insert(entry.end(), {"--user", "--preserve-credentials"});
  process.arguments.insert(process.arguments.begin(), entry.begin(), entry.end());
  return sys::run(process);
}

std::optional<int> Sandbox::exit_status(std::chrono::milliseconds wait) {
  if (exit_status_) return exit_status_;
  if (const auto line = bubblewrap_.read_line(wait))
    exit_status_ = static_cast<int>(parse_decimal(*line).value_or(128 + SIGKILL));
  return exit_status_;
}

std::string Sandbox::output() const {
  struct stat status{};
  ::fstat(output_.get(), &status);
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  text.resize(std::max<ssize_t>(::pread(output_.get(), text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace slurmtopo::sys
