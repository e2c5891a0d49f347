#include "tools/manual/reference.hpp"

namespace slurmtopo::manual {

void apply_reference(Page& page) {
  page.section("Confirmation");
  page.paragraph("If the input comes from standard input, apply asks its question on /dev/tty.");

  page.section("Owners and modes");
  page.paragraph(
      "Files are written through symlinks, and keep their owner, mode and extended attributes. A "
      "new file takes them from slurm.conf. A script that is staged as executable is deployed as "
      "executable.");
  page.paragraph(
      "A file that is staged as private, so that others cannot read it, is deployed as private. If "
      "the staged slurm.conf is private too, as under umask 077, this applies only to new files "
      "and to files with a password, and not to slurm.conf, gres.conf, cgroup.conf or the "
      "topology. A private Include of slurm.conf breaks users' commands, so it is refused unless "
      "it contains a password.");
  page.paragraph(
      "If the config's owner runs apply and is not in root's group, a file of that group gets the "
      "owner's group, with no more rights than others have.");

  page.section("The sandbox");
  page.paragraph(
      "The sandbox of the rehearsal has no network, and has its own processes, /run and /dev. All "
      "other files are read-only. The host's sockets are hidden, except those of MUNGE and of user "
      "look-ups such as SSSD's. Every host name resolves.");
  page.paragraph(
      "Each program that the config names, such as MailProg, EpilogSlurmctld or ResumeProgram, is "
      "replaced by one that does nothing. Triggers are left out. Lua scripts do run, inside the "
      "sandbox. A read-only mount does not stop them from writing to a named pipe outside /run.");
  page.paragraph(
      "The second slurmctld writes only to memory. It may use a quarter of the free memory, and is "
      "the first process that the kernel kills if memory runs out. It ends with apply, even after "
      "SIGKILL.");
  page.paragraph(
      "Slurm saves its state up to five seconds late, and apply waits for that where it matters. "
      "It names any job whose saved state is still out of date.");

  page.section("Pending edits");
  page.paragraph(
      "The copy of the loaded files covers slurm.conf, its Includes, the other config files and "
      "the scripts beside them. If there is no copy, or the controller has loaded other files "
      "since it was made, apply recognises slurm.conf by the controller's hash, and any other file "
      "by being older than the last reconfigure. A removed file has no time, so before the first "
      "copy apply notices only a missing gres.conf or cgroup.conf whose settings the controller "
      "still shows.");
  page.paragraph(
      "If apply cannot recognise a file in either way, it names the file, and refuses while jobs "
      "are running. For a file that slurmd reads, such as gres.conf, it also refuses while a "
      "slurmd is up. For an unrecognised slurm.conf it still compares what scontrol prints, but "
      "cannot tell a live edit from a pending one.");

  page.section("Files");
  page.paragraph(
      "apply keeps its state in .slurmtopo in the config directory, which has mode 700 and is "
      "hidden from git. Every later release of slurmtopo can read it.");
  page.item("lock", {}, "Held with flock(2).");
  page.item("log, log.1", {},
            "A line for each event: time in UTC, process, user and text. Rotated at 4 MiB.");
  page.item("journal/", {}, "The change in progress.");
  page.item("backups/000001/", {},
            "The journal of a completed change. The last apply.backups (20) are kept.");
  page.item("failed/", {},
            "The journal of the last change that was undone. Its found/ has the edits that the "
            "undo overwrote.");
  page.item(
      "failures.json", {},
      "The changes that failed, each with a digest and the nodes that it took out of service.");
  page.item("loaded/", {},
            "A private copy of the files that the controller has loaded. It is safe to delete. "
            "loaded.json has load_time in nanoseconds, the hash of slurm.conf, and files. Each "
            "file has path, copy unless it was absent, and hashed if the hash covers it.");
  page.item("controller.json", {},
            "awaited_nodes has the listed names that were not nodes at the last reconfigure. The "
            "repeat guard uses stuck_at and futile_reconfigures.");
  page.paragraph(
      "A journal has copies of the files in before/ and after/, each with the owner and mode of "
      "its original. The empty files distributing, reconfiguring and undoing are created before "
      "that stage begins. change.json is written last, before any config file is touched:");
  page.code(R"({
  "format": 1,
  "time": "2026-01-15T09:30:00Z",
  "files": [
    {"path": "topology.conf", "before": {},
     "after": {"copy": "after/1-topology.conf"}}
  ]
})");
  page.paragraph(
      "path is relative to the config directory, or absolute for a file outside it. A side with no "
      "copy has no file, and one with link is a symlink to that target. mode is present if the "
      "change sets it. user, input and difference are for --history. A rollback has undoes, the "
      "number of the change that it undid, or returns_to, its N.");
}

}  // namespace slurmtopo::manual
