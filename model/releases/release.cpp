#include "model/releases/release.hpp"

#include <fmt/format.h>

#include "model/base/text.hpp"

namespace slurmtopo {
namespace {

std::string boundary_name(Version version) {
  return version.patch == 0 ? release_name(version) : to_string(version);
}

}  // namespace

std::optional<Version> parse_version(std::string_view text) {
  const auto parts = split(text.substr(0, text.find_first_of("-+~")), ".");
  if (parts.size() < 2 || parts.size() > 3 || parts[1].size() != 2) return std::nullopt;
  const auto year = parse_decimal(parts[0]);
  const auto month = parse_decimal(parts[1]);
  const auto patch = parts.size() == 3 ? parse_decimal(parts[2]) : Version::last_patch;
  if (!year || !month || !patch) return std::nullopt;
  if (*year > 99 || *month < 1 || *month > 12 || *patch > Version::last_patch) return std::nullopt;
  return Version{static_cast<std::uint8_t>(*year), static_cast<std::uint8_t>(*month),
                 static_cast<std::uint8_t>(*patch)};
}

std::string release_name(Version version) {
  return fmt::format("{}.{:02}", version.year, version.month);
}

std::string to_string(Version version) {
  if (version.patch == Version::last_patch) return release_name(version);
  return fmt::format("{}.{}", release_name(version), version.patch);
}

std::string to_string(Behaviour behaviour) {
  const bool began = behaviour.since != Version{};
  const bool ended = behaviour.until != Behaviour::never;
  if (began && ended) {
    return fmt::format("{} until {}", boundary_name(behaviour.since),
                       boundary_name(behaviour.until));
  }
  if (began) return boundary_name(behaviour.since) + " and later";
  return ended ? "before " + boundary_name(behaviour.until) : "all releases";
}

Release::Release(Version version, Origin origin)
    : state_(std::make_shared<State>(State{.choice = Choice{version, origin}})) {}

Release::Release(std::function<Choice()> choose)
    : state_(std::make_shared<State>(State{.choose = std::move(choose)})) {}

std::string_view Release::reason() const {
  switch (origin()) {
    case Origin::option: return "from --slurm-version";
    case Origin::settings: return "from slurmtopo.toml";
    case Origin::installed: return "the installed version";
    case Origin::assumed: break;
  }
  return "assumed: the newest known";
}

}  // namespace slurmtopo
