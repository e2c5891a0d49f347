"""apply beside a real slurmd, and with a controller that stops answering."""

import pytest

from tests.live.deployment import assert_done, assert_refused, running
from tests.live.slurmd import BASE, without_cgroups
from tests.support.paths import write_files
from tests.support.small_cluster import slurm_conf, swapped, tree

pytestmark = pytest.mark.releases(since="24.11")
CONF = BASE + "NodeName=n1 NodeHostname=localhost\nPartitionName=p Nodes=ALL Default=YES\n"
SIGNAL = (
    "for p in /proc/[0-9]*; do [[ $(< $p/comm) == slurmctld* ]] && kill -{} ${{p#/proc/}}; done; :"
)


@pytest.fixture
def slurm(install):
    files = without_cgroups(install, {"slurm.conf": CONF})
    with running(install, files, real_slurmd=True) as started:
        started.check("mkdir node; cp /etc/slurm/* node")
        started.check("slurmd -D -N n1 -f /mnt/node/slurm.conf > slurmd.log 2>&1 &")
        started.run("until sinfo -h -o %t | grep -qx idle; do sleep 0.05; done", timeout=30)
        yield started


def test_scripts_are_deployed_with_the_config_that_names_them(slurm):
    slurm.configure(distribute=["cp", "/etc/slurm/slurm.conf", "/mnt/node"])
    lines = "Prolog=/etc/slurm/note.sh\nPrologSlurmctld=/etc/slurm/note.sh\n"
    result = slurm.stage({"slurm.conf": CONF + lines})
    assert result.code == 1 and "--allow paths" in result.err, result.err
    write_files(slurm.work, {"staged/note.sh": "#!/bin/sh\necho ran >> /mnt/notes\n"})
    assert_done(slurm.slurmtopo("chmod +x staged/note.sh; slurmtopo apply --yes staged"))
    assert slurm.check("srun true; cat notes") == "ran\nran\n"


def test_a_slurmd_that_dies_is_a_failure_and_a_retry_is_refused(slurm):
    slurm.configure(timeout=6)
    slurm.check("echo Nonsense=1 >> node/slurm.conf")
    result = slurm.stage({"slurm.conf": CONF + "KillWait=5\n"})
    assert result.code == 4 and "slurmd on n1 has not come back" in result.err, result.err
    assert slurm.files["slurm.conf"] == CONF
    assert_refused(slurm.stage({"slurm.conf": CONF + "KillWait=6\n"}), "repeat", "left n1 out")


def test_a_frozen_controller_keeps_the_job_on_a_new_node(install):
    with running(install) as slurm:
        script = (
            "scontrol reconfigure; scontrol update nodename=n44 state=down reason=-;"
            "scontrol update nodename=n44 state=idle; salloc --no-shell -w n44;"
        )
        write_files(slurm.work, {"start-job": script + SIGNAL.format("STOP")})
        slurm.configure(timeout=4)
        slurm.wrap_scontrol(
            "first_reconfigure && bash /mnt/start-job && touch /mnt/frozen && exit\n"
            "[[ -e /mnt/frozen ]] && exec timeout 0.2 scontrol \"$@\""
        )
        grown = {"slurm.conf": slurm_conf(11, "tree"), "topology.conf": tree(11)}
        result = slurm.stage(grown)
        assert result.code == 4 and "jobs may depend" in result.err, result.err
        slurm.check(SIGNAL.format("CONT") + "; rm frozen")
        slurm.configure(timeout=30)
        assert_done(slurm.stage(grown))
        assert slurm.files == grown and slurm.check("squeue -h -o %T") == "RUNNING\n"


def test_the_owner_of_the_config_can_apply_outside_its_group(install):
    with running(install) as slurm:
        write_files(slurm.work, {"new": swapped(tree())})
        slurm.check("chown -R 1:0 /etc/slurm; chmod 640 /etc/slurm/topology.conf")
        as_owner = "setpriv --reuid=1 --regid=1 --clear-groups"
        command = "slurmtopo apply --yes --no-reconfigure -C /etc/slurm - < /mnt/new"
        assert_done(slurm.run(f"cd /; {as_owner} {command}"))
        assert slurm.check("stat -c '%u %a' /etc/slurm/topology.conf") == "1 600\n"
        assert slurm.files["topology.conf"] == swapped(tree())
