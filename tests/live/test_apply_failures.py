"""What apply leaves, and says, when the controller, the disk or apply itself fails."""

import itertools

import pytest

from tests.live.deployment import assert_done, running
from tests.support.paths import write_files
from tests.support.small_cluster import slurm_conf, swapped, tree

NEW = swapped(tree())
pytestmark = pytest.mark.parametrize("daemon", [False, True], ids=["foreground", "daemon"])


@pytest.fixture
def slurm(install, daemon):
    with running(install, daemon=daemon) as started:
        yield started


@pytest.fixture
def can_mount(slurm):
    if slurm.run("command -v mount").code != 0:
        pytest.skip("this root has no mount command")


def test_with_the_controller_down_nothing_is_written(slurm):
    slurm.stop()
    result = slurm.apply(NEW)
    assert result.code == 1 and "does not answer" in result.err
    assert slurm.files["topology.conf"] == tree()


def test_a_file_that_slurm_refuses_is_taken_back(install, daemon, slurm):
    old = slurm.topology
    slurm.configure(timeout=3)
    slurm.wrap_scontrol("first_reconfigure && echo Nonsense >> /etc/slurm/topology.conf")
    result = slurm.apply(NEW)
    assert slurm.files["topology.conf"] == tree()
    assert "Nonsense" in (slurm.config / ".slurmtopo/failed/found/topology.conf").read_text()
    if daemon and install.release >= "23.11":
        assert result.code == 3, result.err
    else:
        assert result.code == 4 and "does not answer" in result.err, result.err
        assert slurm.run("scontrol ping").code != 0
        slurm.start()
    assert slurm.topology == old


def test_a_hanging_scontrol_is_ended(slurm):
    old = slurm.topology
    slurm.configure(timeout=2)
    slurm.wrap_scontrol("first_reconfigure && sleep 100")
    result = slurm.apply(NEW)
    assert result.code == 3, result.err
    assert "waiting for 'scontrol reconfigure'" in result.err and "within 2 seconds" in result.err
    assert slurm.files["topology.conf"] == tree() and slurm.topology == old


def test_a_reconfigure_that_ran_without_a_reply_counts(slurm):
    slurm.configure(timeout=3)
    slurm.wrap_scontrol("first_reconfigure && scontrol reconfigure && sleep 100")
    assert_done(slurm.apply(NEW))
    assert "n[01-03,05]" in slurm.topology and slurm.reconfigures == 1


SIGNAL_CONTROLLER = (
    "for p in /proc/[0-9]*; do [[ $(< $p/comm) == slurmctld ]] && kill -{} ${{p#/proc/}}; done; :"
)


def test_a_frozen_controller_finds_the_old_files_when_it_wakes(slurm):
    old = slurm.topology
    slurm.configure(timeout=1)
    slurm.wrap_scontrol(f"if first_reconfigure; then {SIGNAL_CONTROLLER.format('STOP')}; fi")
    assert slurm.apply(NEW).code == 4
    slurm.check(SIGNAL_CONTROLLER.format("CONT"))
    assert slurm.files["topology.conf"] == tree() and slurm.topology == old


def test_of_two_applies_at_once_one_is_refused(slurm):
    second = "slurmtopo apply --yes /mnt/new 2> /mnt/second; echo $? >> /mnt/second"
    slurm.configure(distribute=["sh", "-c", second])
    assert_done(slurm.apply(NEW))
    assert "another apply" in (slurm.work / "second").read_text()
    assert (slurm.work / "second").read_text().endswith("\n1\n") and slurm.reconfigures == 1


def test_a_signal_after_the_reconfigure_lets_the_change_finish(slurm):
    slurm.wrap_scontrol("first_reconfigure && kill -TERM $PPID")
    assert_done(slurm.apply(NEW))
    assert "n[01-03,05]" in slurm.topology


def test_on_a_disk_however_full_the_exit_code_is_true(slurm, can_mount):
    slurm.check("cp -r /etc/slurm copy; mount -t tmpfs -o size=256k tmpfs /etc/slurm")
    slurm.check("cp copy/* /etc/slurm")
    for free in itertools.count(0, 4096):
        slurm.run("cd /etc/slurm; rm -rf .slurmtopo; cat /dev/zero > filler")
        slurm.check(f"truncate -s -{free} /etc/slurm/filler")
        result = slurm.apply(NEW)
        if result.code == 0:
            break
        assert result.code == 3 and "No space left" in result.err, result.err
        assert slurm.check("cat /etc/slurm/topology.conf") == tree() and slurm.reconfigures == 0
    assert free > 0 and "n[01-03,05]" in slurm.topology


def test_a_read_only_directory_changes_nothing(slurm, can_mount):
    slurm.check("mount -o remount,bind,ro /etc/slurm")
    result = slurm.apply(NEW)
    assert result.code == 3 and "Read-only" in result.err
    assert slurm.reconfigures == 0
    assert_done(slurm.apply(NEW, "--dry-run"))


def test_after_a_kill_at_each_command_the_next_run_finishes(slurm):
    slurm.configure(distribute=["/mnt/bin/scontrol", "-V"])
    versions = itertools.cycle([(NEW, "n[01-03,05]"), (tree(), "n[01-04]")])
    for step, (topology, first_rack) in enumerate(versions, 1):
        slurm.wrap_scontrol(
            "[[ -d /etc/slurm/.slurmtopo/journal ]] || : > /mnt/calls\n"
            f"(($(wc -l < /mnt/calls) == {step})) && kill -9 $PPID && exit"
        )
        if slurm.apply(topology).code == 0:
            break
        assert slurm.files["topology.conf"] in (NEW, tree())
        slurm.wrap_scontrol()
        assert_done(slurm.apply(topology))
        assert slurm.files["topology.conf"] == topology and first_rack in slurm.topology
        assert not (slurm.config / ".slurmtopo/journal").exists()
    assert step > 10


def test_a_kill_while_undoing_is_undone_by_the_next_run(slurm):
    old = slurm.topology
    slurm.wrap_scontrol(
        "first_reconfigure && scontrol reconfigure && exit 1\n"
        "[[ $1 == reconfigure ]] && kill -9 $PPID && exit"
    )
    assert slurm.apply(NEW).code == 137
    slurm.wrap_scontrol()
    assert_done(slurm.slurmtopo("slurmtopo apply --rollback --yes"))
    assert slurm.files["topology.conf"] == tree() and slurm.topology == old


@pytest.mark.releases(since="23.11")
def test_undoing_never_ends_a_job_that_has_started_on_a_new_node(slurm):
    script = (
        "scontrol reconfigure; scontrol update nodename=n44 state=down reason=-;"
        "scontrol update nodename=n44 state=idle; salloc --no-shell -w n44; exit 1"
    )
    write_files(slurm.work, {"start-job": script})
    slurm.wrap_scontrol("first_reconfigure && exec bash /mnt/start-job")
    result = slurm.stage({"slurm.conf": slurm_conf(11, "tree"), "topology.conf": tree(11)})
    assert result.code == 4 and "would end 1 job" in result.err, result.err
    assert slurm.check("squeue -h -o %T") == "RUNNING\n"
    assert slurm.files["topology.conf"] == tree(11)


def test_undoing_does_not_load_an_edit_that_the_change_had_replaced(slurm):
    job = slurm.submit("")
    good = slurm.files
    slurm.edit({"slurm.conf": good["slurm.conf"] + "StateSaveLocation=/tmp\n"})
    slurm.configure(timeout=2)
    slurm.wrap_scontrol("first_reconfigure && exit 1")
    result = slurm.stage(good | {"topology.conf": NEW})
    assert result.code == 3 and "never loaded" in result.err, result.err
    assert slurm.reconfigures == 1 and slurm.check("squeue -h -o %i").strip() == job


def test_slurms_own_parser_has_the_last_word_before_a_reconfigure(slurm):
    slurm.wrap_scontrol("[[ $2 == hostnames ]] && echo Nonsense=1 >> /etc/slurm/slurm.conf")
    files = slurm.files
    result = slurm.stage({"slurm.conf": files["slurm.conf"] + "KillWait=5\n"})
    assert result.code == 3 and "scontrol cannot read" in result.err, result.err
    assert slurm.files == files and slurm.reconfigures == 0
