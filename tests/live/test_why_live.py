"""`why` and `show capacity` on a controller whose jobs wait beside idle nodes."""

from tests.live.harness import Slurm

SLURM_CONF = """ClusterName=c
SlurmctldHost=localhost
MessageTimeout=100
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
PrivateData=jobs
TopologyPlugin=topology/tree
NodeName=n[1-8] CPUs=2
PartitionName=p Nodes=ALL Default=YES
"""
FILES = {
    "slurm.conf": SLURM_CONF,
    "topology.conf": "SwitchName=a Nodes=n[1-4]\nSwitchName=b Nodes=n[5-8]\n",
}
AS_USER = "setpriv --reuid=daemon --regid=daemon --clear-groups"


def test_a_job_waits_beside_idle_nodes(install):
    with Slurm(install, FILES) as slurm:
        slurm.start(idle=True)
        for nodes in ("n1", "n2", "n[5-7]"):
            assert slurm.allocate(f"-w {nodes} --exclusive -t 60")
        capacity = slurm.check("slurmtopo show capacity --live -N4")
        assert "does not fit now in partition 'p', but fits once idle" in capacity
        summary = slurm.run("slurmtopo show capacity --live --format json").json()["partitions"][0]
        sizes = [summary[key] for key in ("idle_nodes", "largest_job_now", "largest_job")]
        assert sizes == [3, 2, 4]

        slurm.check("sbatch -N4 --array=1-3 --wrap true; sbatch -d afterok:1 --wrap true")
        result = slurm.run("slurmtopo why --format json 4_2 5 1")
        array, dependent, running = result.json()
        assert (result.code, array["verdict"], array["blocking_jobs"]) == (1, "waits", [3])
        assert "afterok:1" in dependent["reason"] and running["verdict"] == "starts"
        assert "3 nodes are idle, but at most 2 in one switch" in slurm.check("! slurmtopo why 4")
        assert slurm.run("slurmtopo why 4_9").code == 2

        slurm.check("chmod 755 /etc/slurm /mnt")
        seen = slurm.run(f"{AS_USER} slurmtopo why --live --format json -- -N4").json()
        assert (seen["verdict"], seen["blocking_jobs"], seen["jobs_ahead"]) == ("waits", [], [])
        assert "PrivateData" in slurm.run(f"{AS_USER} slurmtopo why 4").err
        refusal = slurm.run(f"{AS_USER} slurmtopo apply --dry-run /etc/slurm")
        assert refusal.code == 1 and "PrivateData hides jobs" in " ".join(refusal.err.split())
