#include <fmt/format.h>

#include <set>

#include "lint/engine/rule.hpp"
#include "lint/rules/host/shared/host_checks.hpp"
#include "model/base/text.hpp"
#include "model/cluster/file_use.hpp"
#include "model/cluster/settings.hpp"
#include "model/releases/files.hpp"

namespace slurmtopo::lint::host_key {
namespace {

namespace fs = std::filesystem;

Span span_or_top(const Value& value, const ConfFile& conf) {
  return value.is_set() ? value.span() : Span{conf.file, 0, 0};
}

/// What munged asks of its key, and auth/munge of its socket.
void check_munge(const ThisHost& host, Daemon daemon, const Values& values, const ConfFile& conf,
                 Report& report) {
  const Value info = values["AuthInfo"];
  const std::string_view socket = info.text.find('=') == std::string::npos
                                      ? std::string_view(info.text)
                                      : parameter_in(info.text, "socket=").value_or("");
  const auto is_missing = [&host](const fs::path& path) {
    return host.view->read(path).status == FileContent::Status::missing;
  };
  const std::string effect =
      values["AuthType"].release->has(behaviour::daemons_need_munged_to_start)
          ? fmt::format("without munged, {} will not start and commands fail", to_string(daemon))
          : "without munged, no message to or from this host can be signed or verified";
  const auto add = [&](Span span, std::string message, std::string help) {
    report.add({.span = span,
                .message = std::move(message),
                .given_level = Level::error,
                .effect = effect,
                .help = std::move(help)});
  };
  if (!socket.empty()) {
    if (is_missing(socket))
      add(info.span(), fmt::format("munged has no socket at {}", quote(socket)),
          "start munged, or correct AuthInfo");
    return;
  }
  constexpr std::string_view key = "/etc/munge/munge.key";
  const Span span = span_or_top(values["AuthType"], conf);
  const auto found = host.view->status(key);
  if (found && (found->st_mode & (S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)) != 0) {
    add(span,
        fmt::format("munged refuses {}, which has mode {:03o}", key, found->st_mode & ACCESSPERMS),
        "run 'chmod 600' on it");
  }
  if (!is_missing("/run/munge/munge.socket.2")) return;
  const auto user = found ? host.view->find_user("munge") : std::nullopt;
  if (found && user && user->id != found->st_uid) {
    add(span, fmt::format("munged is not running, and {} does not belong to the user munge", key),
        "run 'chown munge' on it, and start munged");
  } else if (!found && host.view->status("/etc/munge") && is_missing(key)) {
    add(span, fmt::format("munged is not running, and there is no {}", key),
        "copy the cluster's key there, and start munged");
  }
}

/// auth/slurm/internal.c: init_internal
void check_slurm_key(const Cluster& cluster, const ThisHost& host, const Value& type, Daemon daemon,
                     Report& report) {
  const std::string_view name =
      host.view->status(host.locate("slurm.jwks")) ? "slurm.jwks" : "slurm.key";
  check_needed_path(
      cluster,
      {std::string(name), type.span(), host.locate(name), PathKey::Kind::secret_key, daemon},
      report);
}

/// auth/jwt/auth_jwt.c: _init_hs256
void check_default_jwt_key(const Cluster& cluster, const ThisHost& host, Report& report) {
  const Values values(cluster);
  const Value parameters = values["AuthAltParameters"];
  if (!values["AuthAltTypes"].has("auth/jwt") || parameters.has("jwt_key=") ||
      parameters.has("jwks="))
    return;
  const fs::path path = fs::path(values["StateSaveLocation"].text) / "jwt_hs256.key";
  if (path.is_relative()) return;
  check_needed_path(cluster,
                    {"the default jwt_key, " + quote(path.native()), values["AuthAltTypes"].span(),
                     host.locate(path), PathKey::Kind::secret_key},
                    report);
}

void check(const Cluster& cluster, Report& report) {
  const auto& host = cluster.derived<ThisHost>();
  // A configless node has its key in a directory that its copy of the config does not tell.
  const bool is_cache = cluster.installed_at.native().starts_with("/run/");
  std::set<std::string> seen;
  for (const Daemon daemon : host.daemons) {
    const bool is_database = daemon == Daemon::slurmdbd;
    const ConfFile* conf = cluster.conf_named(is_database ? "slurmdbd.conf" : "slurm.conf");
    if (conf == nullptr || !conf->is_complete) continue;
    if (daemon == Daemon::slurmctld) check_default_jwt_key(cluster, host, report);
    const Values values = is_database ? values_of(cluster, "slurmdbd.conf") : Values(cluster);
    const Value type = values["AuthType"];
    if (!seen.insert(type.normal_form() + values["AuthInfo"].text).second) continue;
    if (type.has("auth/munge")) check_munge(host, daemon, values, *conf, report);
    if (type.has("auth/slurm") && !is_cache) check_slurm_key(cluster, host, type, daemon, report);
  }
}

}  // namespace

extern constinit const Rule rule{
    .id = "host-key",
    .level = Level::fatal,
    .summary = "An authentication key is missing on this host, or other users can access it.",
    .why =
        "auth/slurm needs slurm.key beside slurm.conf, auth/jwt looks in StateSaveLocation unless "
        "jwt_key is set, and munged needs /etc/munge/munge.key. Each refuses a key that other "
        "users can read.",
    .varies_by_run = true,
    .bad = {.slurm_conf = "AuthType=auth/slurm\n"
                          "CredType=cred/slurm\n"
                          "NodeName=n[01-04] CPUs=4 RealMemory=8000\n"
                          "PartitionName=batch Nodes=ALL Default=YES DefMemPerCPU=1000\n",
            .host = "-rw-r--r-- root slurm.key\n"},
    .good = {.host = "-rw------- root slurm.key\n"},
    .check = check,
};

}  // namespace slurmtopo::lint::host_key
