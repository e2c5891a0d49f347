// usage: ask_model VERSION < TRIALS. It prints a JSON list with the verdicts of each trial.

#include <iostream>

#include "tests/support/job_trials.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  nlohmann::json verdicts = nlohmann::json::array();
  for (const auto& trial : nlohmann::json::parse(std::cin)) {
    verdicts.push_back(slurmtopo::testing::judge_trial(trial, argv[1]));
  }
  std::cout << verdicts << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
