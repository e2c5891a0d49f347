"""A real slurmd on hardware that hwloc makes up, with /dev/null for every GPU."""

from dataclasses import dataclass

from tests.live.harness import Install, Slurm

BASE = """\
ClusterName=c
SlurmctldHost=localhost
SelectType=select/cons_tres
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
"""
CLOUD = "SuspendProgram=/bin/true\nResumeProgram=/bin/true\nSuspendTime=600\n"
START = r"""
for device in nvidia{0..15} nvidia-cap{0..15} nic{0..3}; do ln -sf /dev/null /dev/$device; done
HWLOC_SYNTHETIC="%s" slurmd -D -N n1 > /mnt/slurmd.log 2>&1 &
daemon=$!
while kill -0 $daemon 2> /dev/null; do
    # 22.05 hides a cloud node until it has registered.
    node=$(scontrol show node n1) || [[ $node == *"not found"* ]] || exit 1
    [[ $node == *SlurmdStartTime=[0-9]* ]] && { echo "$node"; exit 0; }
    sleep 0.02
done
exit 1
"""


@dataclass(frozen=True)
class Layout:
    sockets: int
    cores: int
    threads: int

    def __str__(self) -> str:
        return f"Sockets={self.sockets} CoresPerSocket={self.cores} ThreadsPerCore={self.threads}"

    @property
    def hardware(self) -> str:
        return f"pack:{self.sockets} core:{self.cores} pu:{self.threads}"


def without_cgroups(install: Install, files: dict[str, str]) -> dict[str, str]:
    plugin = "disabled" if install.release >= "24.05" else "cgroup/v1"
    return files | {"cgroup.conf": f"CgroupPlugin={plugin}\n"}


def start_slurmd(slurm: Slurm, hardware: str) -> str | None:
    """What `scontrol show node` says once n1 has registered, or None if a daemon exits."""
    result = slurm.run(START % hardware, timeout=60)
    return result.out if result.code == 0 else None


def is_in_service(node: str | None) -> bool:
    return node is not None and "INVAL" not in node and "DRAIN" not in node
