#include "lint/engine/rule_names.hpp"

#include "lint/engine/rule.hpp"

namespace slurmtopo::lint {

std::string suggest_rule(std::string_view id) {
  std::vector<std::string_view> ids;
  for (const Rule* rule : all_rules()) ids.push_back(rule->id);
  return did_you_mean(id, ids, "'slurmtopo explain' lists the rules");
}

}  // namespace slurmtopo::lint
