#include "tools/system/host.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "model/base/text.hpp"
#include "tools/system/descriptor.hpp"

namespace slurmtopo::sys {
namespace {

constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

}  // namespace

std::string host_name() {
  utsname names{};
  ::uname(&names);
  return std::data(names.nodename);
}

std::optional<std::string> why_untrusted(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return last_error();
  if (status.st_uid != 0 && status.st_uid != ::geteuid()) {
    return fmt::format("it belongs to user {}", status.st_uid);
  }
  if ((status.st_mode & S_IWOTH) != 0) return "everyone may write to it";
  if ((status.st_mode & S_IWGRP) != 0) return "its group may write to it";
  return std::nullopt;
}

bool is_closed_to(const std::filesystem::path& path, std::uint64_t user) {
  struct stat status{};
  if (user == 0 || ::stat(path.c_str(), &status) != 0 || status.st_uid == user) return false;
  const bool has_acl = ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
  const bool group_may_read = (status.st_mode & S_IRGRP) != 0 && (status.st_gid != 0 || has_acl);
  return (status.st_mode & S_IROTH) == 0 && !group_may_read;
}

void hold_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : stopping_signals) {
    // One that is ignored, as under nohup, must not come to be noted.
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGTSTP, SIGTTOU, SIGALRM, SIGUSR1, SIGUSR2}) {
    sigaddset(&signals, signal);
  }
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
}

bool is_asked_to_stop() {
  sigset_t pending;
  ::sigpending(&pending);
  return std::ranges::any_of(stopping_signals,
                             [&pending](int signal) { return sigismember(&pending, signal) == 1; });
}

std::optional<std::string> read_answer(AnswerFrom from, std::string_view question) {
  const bool is_terminal = from == AnswerFrom::terminal;
  const Descriptor terminal(is_terminal ? ::open("/dev/tty", O_RDWR | O_CLOEXEC) : -1);
  if (is_terminal && !terminal.is_open()) return std::nullopt;
  const int input = is_terminal ? terminal.get() : STDIN_FILENO;
  const int output = is_terminal ? terminal.get() : STDERR_FILENO;
  write_all(output, question);
  constexpr std::size_t longest = 256;
  std::string answer;
  for (char letter = 0; letter != '\n' && answer.size() < longest; answer += letter) {
    if (TEMP_FAILURE_RETRY(::read(input, &letter, 1)) != 1) break;
  }
  if (::isatty(input) != 1 || !answer.ends_with('\n')) write_all(output, "\n");
  if (answer.empty() && ::isatty(input) != 1) return std::nullopt;
  return std::string(trim(answer));
}

}  // namespace slurmtopo::sys
