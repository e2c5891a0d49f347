#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace slurmtopo::testing {

/// For an entry of tests/data/jobs.json, the model's verdict on each job, a blank, and its reason.
/// An entry may also have a `state`, as tests/live/job_trials.py writes it.
nlohmann::json judge_trial(const nlohmann::json& trial, std::string_view version);

}  // namespace slurmtopo::testing
