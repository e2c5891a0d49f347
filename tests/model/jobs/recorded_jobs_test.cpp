#include <fstream>

#include "tests/support/catch.hpp"
#include "tests/support/job_trials.hpp"

namespace slurmtopo {

TEST_CASE("the model gives each recorded job the verdict that a real controller gave it") {
  const auto [release, version] = GENERATE(table<std::string, std::string>(
      {{"24.11", "24.11.5"}, {"25.05", "25.05.8"}, {"26.05", "26.05.3"}}));
  const auto first_word = [](const std::string& text) { return text.substr(0, text.find(' ')); };
  std::size_t count = 0;
  for (const auto& trial : nlohmann::json::parse(std::ifstream("tests/data/jobs.json"))) {
    const nlohmann::json verdicts = testing::judge_trial(trial, version);
    for (const auto& [options, recorded] : trial["jobs"].items()) {
      if (!recorded.contains(release)) continue;
      INFO(version << ": " << options << '\n' << verdicts[options] << '\n' << trial["files"]);
      CHECK(first_word(verdicts[options]) == first_word(recorded[release]));
      ++count;
    }
  }
  CHECK(count > 700);
}

}  // namespace slurmtopo
