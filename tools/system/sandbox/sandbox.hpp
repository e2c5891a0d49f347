#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "tools/system/descriptor.hpp"
#include "tools/system/process.hpp"
#include "tools/system/sandbox/layout.hpp"
#include "tools/system/sandbox/network.hpp"

namespace slurmtopo::sys {

struct SandboxSpec {
  std::vector<std::string> command;
  /// `NAME=VALUE`. Nothing is inherited.
  std::vector<std::string> environment;
  std::string host_name;
  SandboxNetwork network;
  SandboxView view;
  /// For setting it up.
  std::chrono::seconds time_limit{};
};

/// A command under bubblewrap 0.4 or later, with no network, a read-only host, and its own
/// processes, /run and /dev. It gets half of the memory that is free, writes to no disk, and ends
/// with this object or with this process, however that ends.
class Sandbox {
 public:
  /// Failure is an `Error`, whose message is a clause.
  explicit Sandbox(SandboxSpec spec);

  /// Runs another process inside.
  [[nodiscard]] ProcessResult run(Process process) const;
  /// The command's, as a shell gives it. Nothing if it still runs after `wait`.
  std::optional<int> exit_status(std::chrono::milliseconds wait = {});
  /// All that it has printed.
  [[nodiscard]] std::string output() const;

 private:
  /// A process of ours that ends when its end of a socket is closed.
  class Child {
   public:
    Child() = default;
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    Child(Child&&) = delete;
    Child& operator=(Child&&) = delete;
    ~Child();

    /// `work` runs in the new process. What it throws becomes its last line.
    void start(const std::function<void(const Descriptor& socket)>& work);
    /// Nothing if none comes in time; empty once the child has ended.
    std::optional<std::string> read_line(std::chrono::milliseconds wait);

    Descriptor socket;
    /// Unless it is, it may hang on a file system, and is killed.
    bool is_listening = false;

   private:
    pid_t id_ = 0;
  };

  void start_bubblewrap(const SandboxSpec& spec, const SandboxLayout& layout, std::uint64_t memory);
  void start_helper(const SandboxSpec& spec, const SandboxLayout& layout, std::uint64_t memory);

  Descriptor output_;
  Child bubblewrap_;
  /// Finishes what bubblewrap 0.4 cannot set up, and then is the name server.
  Child helper_;
  /// Of the sandbox's first process.
  pid_t init_ = 0;
  std::optional<int> exit_status_;
};

/// On PATH, or where cron's PATH does not look.
std::optional<std::filesystem::path> find_program(std::string_view name);

}  // namespace slurmtopo::sys
