#include <fmt/format.h>

#include "model/releases/controller.hpp"
#include "tools/apply/guard.hpp"

namespace slurmtopo::apply {
namespace {

std::optional<Objection> check_upgrade(const PlannedChange& change) {
  const auto installed = change.circumstances.installed;
  if (change.live == nullptr || !installed) return std::nullopt;
  const LiveConfig& config = change.live->config;
  if (release_name(*installed) == release_name(config.version) ||
      !change.circumstances.is_this_host(primary_host(config)) ||
      !behaviour::reconfigure_starts_afresh.holds_in(config.version)) {
    return std::nullopt;
  }
  return Objection{
      .message = fmt::format(
          "the controller runs Slurm {}, and a reconfigure would start the installed {}",
          to_string(config.version), to_string(*installed)),
      .help = "finish the upgrade first"};
}

}  // namespace

const Guard guards::upgrade{.name = "upgrade", .needs_reconfigure = true, .check = check_upgrade};

}  // namespace slurmtopo::apply
