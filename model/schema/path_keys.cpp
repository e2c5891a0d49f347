#include "model/schema/path_keys.hpp"

#include <array>

namespace slurmtopo {
namespace {

using enum PathKey::Kind;
using enum PathKey::User;
using PathCondition = PathKey::Condition;

// slurmd/slurmd/slurmd.c: _read_config; common/fetch_config.c: new_config_response
constexpr Behaviour relative_prologs{.since = {23, 11}};
constexpr Behaviour relative_task_prologs{.since = {25, 11}};

constexpr PathKey plugin_file(std::string_view key, std::string_view plugin,
                              std::string_view file_name, PathKey::User user) {
  return {key, file, user, {}, file_name, PathCondition{Key(key), plugin}};
}

constexpr auto path_key_rows = std::to_array<PathKey>({
    // prep/script/prep_script.c: init; prep_script_slurmd.c: _script_list_create
    {"PrologSlurmctld"},
    {"EpilogSlurmctld"},
    {.name = "Prolog", .kind = programs, .user = slurmd, .relative_to_config = relative_prologs},
    {.name = "Epilog", .kind = programs, .user = slurmd, .relative_to_config = relative_prologs},
    {.name = "TaskProlog", .user = job, .relative_to_config = relative_task_prologs},
    {.name = "TaskEpilog", .user = job, .relative_to_config = relative_task_prologs},
    // common/run_command.c: run_command
    {"MailProg"},
    {"ResvProlog"},
    {"ResvEpilog"},
    {"SlurmctldPrimaryOnProg"},
    {"SlurmctldPrimaryOffProg"},
    {"JobCompPassScript"},
    {"HealthCheckProgram", program, slurmd},
    {"UnkillableStepProgram", program, slurmd},
    {"SrunProlog", program, commands},
    {"SrunEpilog", program, commands},
    {.name = "Helper", .user = slurmd, .section = Section::helpers_line},
    // slurmctld/power_save.c: _init_power_config
    {"ResumeProgram", command},
    {"ResumeFailProgram", command},
    {"SuspendProgram", command},
    {.name = "RebootProgram",
     .kind = command,
     .condition = PathCondition{"SlurmctldParameters", "reboot_from_controller"}},
    {"RebootProgram", command, slurmd},
    // The line's `Location` says which of these two holds.
    {.name = "Program", .kind = command, .section = Section::power_action},
    {"Program", command, slurmd, {}, {}, {}, {}, Section::power_action},
    {.name = "JobCompLoc", .condition = PathCondition{"JobCompType", "jobcomp/script"}},
    {.name = "JobCompLoc",
     .kind = output_file,
     .condition = PathCondition{"JobCompType", "jobcomp/filetxt"}},
    // auth/jwt/auth_jwt.c: _check_key_permissions
    {"AuthAltParameters",
     secret_key,
     slurmctld,
     "jwt_key=",
     {},
     PathCondition{"AuthAltTypes", "auth/jwt"}},
    {"AuthAltParameters", file, slurmctld, "jwks=", {}, PathCondition{"AuthAltTypes", "auth/jwt"}},
    // tls/s2n/tls_s2n.c, certmgr/script/certmgr_script.c, certgen/script/certgen_script.c
    {"TLSParameters", file, both_daemons, "ca_cert_file="},
    {"TLSParameters", file, slurmctld, "ctld_cert_file="},
    {"TLSParameters", secret_key, slurmctld, "ctld_cert_key_file="},
    {"TLSParameters", file, slurmd, "slurmd_cert_file="},
    {"TLSParameters", secret_key, slurmd, "slurmd_cert_key_file="},
    {"CertmgrParameters", program, slurmctld, "sign_csr_script="},
    {"CertmgrParameters", program, slurmctld, "validate_node_script="},
    {"CertmgrParameters", program, slurmd, "generate_csr_script="},
    {"CertmgrParameters", program, slurmd, "get_node_cert_key_script="},
    {"CertmgrParameters", program, slurmd, "get_node_token_script="},
    {"CertgenParameters", program, commands, "certgen_script="},
    {"CertgenParameters", program, commands, "keygen_script="},
    // The callers of get_extra_conf_path.
    plugin_file("JobSubmitPlugins", "job_submit/lua", "job_submit.lua", slurmctld),
    plugin_file("JobCompType", "jobcomp/lua", "jobcomp.lua", slurmctld),
    plugin_file("BurstBufferType", "burst_buffer/lua", "burst_buffer.lua", slurmctld),
    plugin_file("CliFilterPlugins", "cli_filter/lua", "cli_filter.lua", commands),
    {"PlugStackConfig", file, commands},
    // slurmctld/controller.c: set_slurmctld_state_loc; slurmd/slurmd/slurmd.c: _set_slurmd_spooldir
    {"StateSaveLocation", state_directory},
    {"SlurmdSpoolDir", state_directory, slurmd},
    {"PluginDir", search_path, both_daemons},
    {"TmpFS", directory, slurmd},
    {"SlurmctldLogFile", output_file},
    {"SlurmSchedLogFile", output_file},
    {"SlurmctldPidFile", output_file},
    {"SlurmdLogFile", output_file, slurmd},
    {"SlurmdPidFile", output_file, slurmd},
});

}  // namespace

std::span<const PathKey> path_keys() { return path_key_rows; }

}  // namespace slurmtopo
