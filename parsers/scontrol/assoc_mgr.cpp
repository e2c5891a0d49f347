#include "parsers/scontrol/assoc_mgr.hpp"

#include <string>

#include "model/base/text.hpp"
#include "parsers/scontrol/printed.hpp"

// Follows scontrol/info_assoc_mgr.c.
namespace slurmtopo {
namespace {

/// "ann(1000)" gives "ann".
std::string without_id(std::string_view name) {
  return std::string(name.substr(0, name.find('(')));
}

/// "4", "4(2)" or "cpu=N(0),gres/gpu=8(6)". N is no limit, and the use is in parentheses.
void add_limits(LimitHolder& holder, std::string_view key, std::string_view list) {
  for (std::string_view item : split(list)) {
    LiveLimit limit{.key = std::string(key)};
    if (const std::size_t equals = item.rfind('='); equals != std::string_view::npos) {
      limit.tres = item.substr(0, equals);
      item.remove_prefix(equals + 1);
    }
    const std::vector<std::string_view> numbers = split(item, "(.)");
    const auto most = numbers.empty() ? std::nullopt : parse_decimal(numbers[0]);
    if (!most) continue;
    limit.most = *most;
    if (numbers.size() > 1) limit.used = parse_decimal(numbers[1]);
    holder.limits.push_back(std::move(limit));
  }
}

void take_holder_field(LimitHolder& holder, std::string_view key, std::string_view value) {
  if (key == "QOS") holder.qos = without_id(value);
  if (key == "Account") holder.account = value;
  if (key == "UserName") holder.user = without_id(value);
  if (key == "Partition") holder.partition = value;
  if (key == "ParentAccount") holder.parent = without_id(value);
  if (key.starts_with("Grp") || key.starts_with("Max") || key == "MinTRESPJ")
    add_limits(holder, key, value);
}

}  // namespace

std::vector<LimitHolder> parse_limit_holders(std::string_view output) {
  std::vector<LimitHolder> holders;
  bool lists_users = false;
  for (const std::string_view indented : split(output, "\n")) {
    const std::string_view line = trim(indented);
    if (indented.starts_with("ClusterName=") || indented.starts_with("QOS="))
      holders.emplace_back();
    if (holders.empty() || line.starts_with("Comment=")) continue;
    if (line == "Account Limits" || line == "User Limits") {
      lists_users = line == "User Limits";
    } else if (indented.starts_with("      ") &&
               line.find_first_of("= ") == std::string_view::npos) {
      LimitHolder share{.qos = holders.back().qos};
      (lists_users ? share.user : share.account) = without_id(line);
      holders.push_back(std::move(share));
    }
    LimitHolder& holder = holders.back();
    for_each_printed_field(line, [&holder](std::string_view key, std::string_view value) {
      take_holder_field(holder, key, value);
    });
  }
  return holders;
}

}  // namespace slurmtopo
