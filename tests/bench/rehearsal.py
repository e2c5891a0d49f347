"""Times apply's rehearsal beside the controller's own reconfigure, on a large and busy cluster.

usage: SLURMTOPO_TEST_SLURM=INSTALL python3 -m tests.bench.rehearsal
"""

import statistics
import time

from tests.live.harness import Slurm, installs
from tests.support.paths import write_files

RACKS, RACK_SIZE, RUNNING, WAITING, REPEATS = 1000, 18, 2000, 28000, 3
HEAD = "ClusterName=c\nSlurmctldHost=localhost\nSelectType=select/cons_tres\nMessageTimeout=100\n"
SLURM_CONF = f"""{HEAD}\
StateSaveLocation=/mnt/state
SlurmdTimeout=0
MaxJobCount=100000
MaxArraySize=100000
TopologyPlugin=topology/block
NodeName=n[1-{RACKS * RACK_SIZE}] CPUs=8
PartitionName=p Nodes=ALL Default=YES
"""
# Updating the tasks of an array makes a job of each. A short slurm.conf keeps the commands quick.
FILL_THE_QUEUE = f"""
export SLURM_CONF=/mnt/client.conf
for _ in {{1..{RUNNING}}}; do salloc -Q --no-shell -N8 --exclusive || exit; done
array=$(sbatch --parsable --begin=now+1day --array=1-{WAITING + 1} --wrap true)
scontrol update job=${{array}}_[2-{WAITING}] comment=split
"""


def blocks(prefix: str) -> str:
    return "".join(
        f"BlockName={prefix}{rack} Nodes=n[{rack * RACK_SIZE + 1}-{(rack + 1) * RACK_SIZE}]\n"
        for rack in range(RACKS)
    ) + (f"BlockSizes={RACK_SIZE}\n")


def seconds(slurm: Slurm, command: str) -> float:
    times = []
    for _ in range(REPEATS):
        # Until the saved state is at rest, so that apply need not wait for it.
        slurm.check("while [[ $(find state/*_state -newermt -7sec) ]]; do sleep 1; done")
        start = time.monotonic()
        result = slurm.run(command, timeout=600)
        times.append(time.monotonic() - start)
        assert result.code == 0, result.err
    return statistics.median(times)


def main() -> None:
    with Slurm(installs()[0], {"slurm.conf": SLURM_CONF, "topology.conf": blocks("b")}) as slurm:
        write_files(slurm.work, {"client.conf": HEAD, "new": blocks("rack")})
        slurm.start(idle=True)
        filled = slurm.run(FILL_THE_QUEUE, timeout=1200)
        assert filled.code == 0, filled.err
        print("jobs:", slurm.check("squeue -h -o %T | sort | uniq -c").split())
        plain = seconds(slurm, "slurmtopo apply -n --no-rehearsal new")
        rehearsed = seconds(slurm, "slurmtopo apply -n new 2>&1 | grep '^rehearsed'") - plain
        client = "SLURM_CONF=/mnt/client.conf scontrol"
        own = seconds(slurm, f"{client} reconfigure && {client} show partition")
        print(f"a dry run without rehearsal: {plain:.1f} s; the rehearsal adds {rehearsed:.1f} s")
        print(f"a reconfigure: {own:.1f} s; ratio {rehearsed / own:.1f}")


if __name__ == "__main__":
    main()
