#include "tools/system/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "model/base/secrets.hpp"
#include "model/base/text.hpp"
#include "tools/system/descriptor.hpp"

namespace slurmtopo::sys {
namespace {

using Clock = std::chrono::steady_clock;

struct Pipe {
  Pipe() {
    std::array ends{-1, -1};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category());
    ours = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
  }

  Descriptor ours;
  Descriptor theirs;
};

std::vector<std::string> environment_of(const Process& process) {
  std::vector<std::string> variables;
  for (char** next = environ; *next != nullptr; next = std::next(next)) {
    const std::string variable = *next;
    if (!process.environment.contains(variable.substr(0, variable.find('=')))) {
      variables.push_back(variable);
    }
  }
  for (const auto& [name, value] : process.environment) {
    if (value) variables.push_back(name + "=" + *value);
  }
  return variables;
}

/// A child's standard streams; /dev/null for one that is negative.
using Streams = std::array<int, 3>;

/// Gives an errno. The child joins `group`, or with 0 leads its own, so that a time limit reaches
/// its children.
int spawn(const Process& process, Streams streams, pid_t group, pid_t& child) {
  std::vector<std::string> arguments = process.arguments;
  std::vector<std::string> environment = environment_of(process);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; const int ours : streams) {
    if (ours < 0) {
      posix_spawn_file_actions_addopen(&actions, stream++, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&actions, ours, stream++);
    }
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  const int error = ::posix_spawnp(&child, arguments.front().c_str(), &actions, &attributes,
                                   pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// A process that outlives us only to end the others of its process group, with their descendants.
/// It learns of our death by the end of a socket, which a child holds open until it has joined.
class Watchdog {
 public:
  Watchdog() {
    // Each process is stopped first, so that it starts no other. Some leave the process group.
    // Our exit must be over by then: it would send stopped children SIGHUP, and so hide the rest.
    constexpr const char* script = R"(
      trap '' HUP INT TERM
      end() {
        kill -STOP "$1"
        for list in /proc/"$1"/task/*/children; do
          children=; read -r children < "$list"
          for child in $children; do end "$child"; done
        done
        kill -KILL "-$1" "$1"
      }
      read -r order || while grep -qx "PPid:.$PPID" /proc/$$/status; do :; done
      [ "$order" = release ] && exit
      for status in $(grep -ls "^NSpgid:.$$\b" /proc/[0-9]*/status); do
        process=${status%/*}
        [ "$process" = /proc/$$ ] || end "${process#/proc/}"
      done)";
    std::array ends{-1, -1};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::system_error(errno, std::generic_category());
    const Descriptor theirs(ends[0]);
    line_ = Descriptor(ends[1]);
    error_ = spawn({.arguments = {"/bin/sh", "-c", script}}, {theirs.get(), -1, -1}, 0, id_);
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  Watchdog(Watchdog&&) = delete;
  Watchdog& operator=(Watchdog&&) = delete;
  /// Ends the group, unless it was released.
  ~Watchdog() {
    tell("end\n");
    if (error_ == 0) TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
  }

  /// The errno of starting it.
  [[nodiscard]] int error() const { return error_; }
  [[nodiscard]] pid_t group() const { return id_; }
  void release() const { tell("release\n"); }

 private:
  void tell(std::string_view text) const {
    ::send(line_.get(), text.data(), text.size(), MSG_NOSIGNAL);
  }

  Descriptor line_;
  pid_t id_ = 0;
  int error_ = 0;
};

/// Whether anything arrived within `wait`. A pipe at its end leaves the poll.
bool collect(std::array<pollfd, 2>& pipes, ProcessResult& result, std::chrono::microseconds wait) {
  const timespec time{.tv_nsec = std::chrono::nanoseconds(wait).count()};
  if (::ppoll(pipes.data(), pipes.size(), &time, nullptr) <= 0) return false;
  std::array<char, 65536> buffer{};
  for (pollfd& pipe : pipes) {
    if (pipe.revents == 0) continue;
    const ssize_t got = TEMP_FAILURE_RETRY(::read(pipe.fd, buffer.data(), buffer.size()));
    std::string& text = &pipe == pipes.data() ? result.out : result.err;
    if (got > 0) {
      text.append(buffer.data(), static_cast<std::size_t>(got));
    } else {
      pipe.fd = -1;
    }
  }
  return true;
}

}  // namespace

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::string describe_failure(const ProcessResult& result, std::chrono::seconds time_limit) {
  using enum ProcessResult::End;
  if (result.end == not_started) {
    return "could not be run: " + std::generic_category().message(result.code);
  }
  if (result.end == timed_out) return "did not end within " + counted(time_limit.count(), "second");
  if (result.end == killed_by_signal) return fmt::format("was killed by signal {}", result.code);
  constexpr std::size_t most_letters = 200;
  const auto lines = split(trim(trim(result.err).empty() ? result.out : result.err), "\n");
  return fmt::format(
      "exited with {}{}", result.code,
      lines.empty() ? "" : ": " + printable(hide_secrets(lines.back()).substr(0, most_letters)));
}

ProcessResult run(const Process& process) {
  using namespace std::chrono_literals;
  // Where our parent ignores this signal, no child's status could be waited for.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  Pipe out;
  Pipe err;
  pid_t child = 0;
  std::optional<Watchdog> watchdog;
  if (process.is_watched && watchdog.emplace().error() != 0) return {.code = watchdog->error()};
  ProcessResult result{.code = spawn(process, {-1, out.theirs.get(), err.theirs.get()},
                                     watchdog ? watchdog->group() : 0, child)};
  if (result.code != 0) return result;

  out.theirs = Descriptor();
  err.theirs = Descriptor();
  std::array<pollfd, 2> pipes{{{out.ours.get(), POLLIN}, {err.ours.get(), POLLIN}}};
  const auto start = Clock::now();
  const auto is_late = [&] { return Clock::now() - start >= process.time_limit; };
  bool is_slow = false;
  int status = 0;
  // The pipes' end cannot be waited for: a child's own child may hold them open.
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (is_late() || (process.should_stop && process.should_stop())) {
      watchdog.reset();
      ::kill(process.is_watched ? child : -child, SIGKILL);
      TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
      result.end = ProcessResult::End::timed_out;
      return result;
    }
    if (!is_slow && Clock::now() - start > 1s) {
      is_slow = true;
      if (process.on_slow) process.on_slow();
    }
    collect(pipes, result, pipes[0].fd < 0 && pipes[1].fd < 0 && !is_slow ? 100us : 20ms);
  }
  if (watchdog) watchdog->release();
  while (collect(pipes, result, 0us) && !is_late()) {
  }
  result.end =
      WIFEXITED(status) ? ProcessResult::End::exited : ProcessResult::End::killed_by_signal;
  result.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  return result;
}

}  // namespace slurmtopo::sys
