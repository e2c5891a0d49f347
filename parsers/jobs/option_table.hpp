#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/jobs/request.hpp"
#include "model/releases/release.hpp"

namespace slurmtopo::sbatch {

enum class Arity : std::uint8_t { none, optional, required };

struct Option;

/// One use of an option.
struct Use {
  const Option* option = nullptr;
  std::optional<std::string_view> value;
  const Release* release = nullptr;
};

/// What sbatch expects instead of a value that it refuses; empty if it takes the value.
using Complaint = std::string;

/// How an option gets into a request, and out again.
struct Codec {
  Complaint (*read)(const Use&, jobs::JobRequest&) = nullptr;
  /// The value, which is empty for a flag; nothing where the request lacks the option. Null for
  /// another name of an option.
  std::optional<std::string> (*write)(const jobs::JobRequest&) = nullptr;
};

struct Option {
  std::string_view name;
  char letter = 0;
  Arity arity = Arity::required;
  Codec codec;
  Behaviour releases;
};

/// Every option of sbatch, in the order in which they are printed.
std::span<const Option> all_options();

/// Keeps an option among the request's `others`.
void keep_other(jobs::OtherOption option, jobs::JobRequest& request);

}  // namespace slurmtopo::sbatch
