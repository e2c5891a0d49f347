#pragma once

#include <fmt/format.h>

#include <type_traits>

#include "model/jobs/reason.hpp"
#include "parsers/jobs/option_table.hpp"
#include "parsers/jobs/option_values.hpp"

/// The kinds of option, for option_table.cpp. Most take the member of the request that they fill.
namespace slurmtopo::sbatch::codecs {

using jobs::JobRequest;
using Written = std::optional<std::string>;

template <class Read>
Complaint store(Read read, auto& member, std::string_view expected) {
  if (!read) return Complaint(expected);
  if constexpr (std::is_assignable_v<decltype(member), Read>) {
    member = std::move(read);
  } else {
    member = std::move(*read);
  }
  return {};
}

template <auto Member>
inline constexpr Codec flag{
    [](const Use& /*use*/, JobRequest& job) { return store(std::optional(true), job.*Member, {}); },
    [](const JobRequest& job) { return job.*Member ? Written("") : std::nullopt; }};

/// Slurm keeps most counts in 16 bits.
template <auto Member, jobs::Count Most = 65533>
inline constexpr Codec count{
    [](const Use& use, JobRequest& job) {
      return store(parse_count(*use.value, Most), job.*Member,
                   Most == 65533 ? "a whole number from 1 to 65533" : "a whole number from 1");
    },
    [](const JobRequest& job) {
      return job.*Member > 0 ? Written(fmt::to_string(job.*Member)) : std::nullopt;
    }};

template <auto Member>
inline constexpr Codec size{[](const Use& use, JobRequest& job) {
                              return store(parse_megabytes(*use.value), job.*Member,
                                           "a whole number of megabytes, or one with K, M, G or T");
                            },
                            [](const JobRequest& job) {
                              return job.*Member ? Written(megabytes_text(*(job.*Member)))
                                                 : std::nullopt;
                            }};

template <auto Member>
inline constexpr Codec time{
    [](const Use& use, JobRequest& job) {
      return store(parse_minutes(*use.value), job.*Member, "minutes, HH:MM:SS or D-HH:MM:SS");
    },
    [](const JobRequest& job) {
      return job.*Member > 0 ? Written(jobs::time_text(job.*Member)) : std::nullopt;
    }};

template <auto Member>
inline constexpr Codec text{
    [](const Use& use, JobRequest& job) { return store(use.value, job.*Member, {}); },
    [](const JobRequest& job) {
      return (job.*Member).empty() ? std::nullopt : Written(job.*Member);
    }};

template <auto Member>
inline constexpr Codec gpus{
    [](const Use& use, JobRequest& job) {
      return store(parse_counted_names(*use.value, "gpu:"), job.*Member, "[TYPE:]COUNT");
    },
    [](const JobRequest& job) {
      return (job.*Member).empty() ? std::nullopt : Written(counted_names_text(job.*Member, false));
    }};

template <jobs::OtherOption::Effect Effect>
inline constexpr Codec other{[](const Use& use, JobRequest& job) {
  keep_other({std::string(use.option->name), Written(use.value), Effect}, job);
  return Complaint();
}};

Complaint read_features(const Use& use, jobs::Features& features);
Complaint read_hosts(const Use& use, jobs::Hosts& hosts, JobRequest& job);

template <auto Member>
Written text_of(const JobRequest& job) {
  return (job.*Member).text.empty() ? std::nullopt : Written((job.*Member).text);
}

template <auto Member>
inline constexpr Codec features{
    [](const Use& use, JobRequest& job) { return read_features(use, job.*Member); },
    text_of<Member>};

template <auto Member>
inline constexpr Codec hosts{
    [](const Use& use, JobRequest& job) { return read_hosts(use, job.*Member, job); },
    text_of<Member>};

extern const Codec partitions;
extern const Codec nodes;
extern const Codec layout;
extern const Codec hint;
extern const Codec gres;
extern const Codec gpus_per_task;
extern const Codec tres_per_task;
extern const Codec gres_flags;
extern const Codec licenses;
extern const Codec exclusive;
extern const Codec array;
extern const Codec distribution;

}  // namespace slurmtopo::sbatch::codecs
