from tests.live.harness import Slurm

CONFIG = (
    "ClusterName=c\nSlurmctldHost=localhost\nSelectType=select/cons_tres\nMessageTimeout=60\n"
    "NodeName=n[1-4]\nPartitionName=p Nodes=ALL Default=YES\n"
)


def test_the_harness_tells_a_working_config_from_a_broken_one(install):
    with Slurm(install, {"slurm.conf": CONFIG + "Nonsense=1\n"}) as slurm:
        assert not slurm.try_start()
        slurm.reset({"slurm.conf": CONFIG})
        slurm.start(idle=True)
        assert slurm.allocate("-N4") == "n[1-4]"
        assert slurm.allocate("-N1") is None
        slurm.cancel_jobs()
        assert slurm.allocate("-N4") == "n[1-4]"
        slurm.check("scontrol reconfigure && scontrol ping")
        slurm.stop()
        assert slurm.run("scontrol ping").code != 0
        slurm.start(daemon=True)


def test_the_sandbox_has_no_network_but_loopback(install):
    with Slurm(install) as slurm:
        routes = slurm.check("cat /proc/net/route").splitlines()[1:]
        assert [route for route in routes if not route.startswith("lo")] == []
