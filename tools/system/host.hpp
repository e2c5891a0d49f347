#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// This machine, its users and this process.
namespace slurmtopo::sys {

std::string host_name();

/// Why someone other than root and this user could change or replace a file, or nothing.
std::optional<std::string> why_untrusted(const std::filesystem::path& path);

/// Whether the owner and mode of a file surely keep a user, who is not in root's group, out.
bool is_closed_to(const std::filesystem::path& path, std::uint64_t user);

/// From now on, a signal that would end the program is only noted, and a write to a closed pipe
/// only fails: a change that has begun is finished or undone, and the exit code is true.
void hold_signals();
/// Whether a held signal asks the program to stop.
bool is_asked_to_stop();

/// A line from the terminal or from standard input; nothing at the end, or with no terminal.
enum class AnswerFrom : std::uint8_t { terminal, standard_input };
std::optional<std::string> read_answer(AnswerFrom from, std::string_view question);

}  // namespace slurmtopo::sys
