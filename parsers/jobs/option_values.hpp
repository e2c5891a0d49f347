#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/jobs/request.hpp"

/// The values of sbatch's options. Each reader gives nothing for one that sbatch refuses.
namespace slurmtopo::sbatch {

/// From 1 to `most`.
std::optional<jobs::Count> parse_count(std::string_view text, jobs::Count most);
/// Such as 4000, 4G or 512KB.
std::optional<jobs::Count> parse_megabytes(std::string_view text);
std::optional<jobs::Count> parse_minutes(std::string_view text);
/// Such as 4, 2-6, 1k, 2,4,8 or 1-15:4.
std::optional<jobs::NodeCount> parse_node_count(std::string_view text);
/// Such as 1-100:2,500%10.
std::optional<jobs::Array> parse_array(std::string_view text);
/// Items of the form NAME[:TYPE][:COUNT], each after `prefix`, which is "gpu:" for `--gpus`.
std::optional<jobs::CountedNames> parse_counted_names(std::string_view text,
                                                      std::string_view prefix = {});

std::string megabytes_text(jobs::Count size);
std::string node_count_text(const jobs::NodeCount& nodes);
std::string counted_names_text(const jobs::CountedNames& items, bool has_names);

}  // namespace slurmtopo::sbatch
