"""Times apply's rehearsal beside the controller's own reconfigure, on a large and busy cluster.

usage: SLURMTOPO_TEST_SLURM=INSTALL python3 -m tests.bench.rehearsal
"""

from tests.live.harness import Slurm, installs
from tests.support.paths import write_files

RACKS, RACK_SIZE, RUNNING, WAITING = 1000, 18, 2000, 28000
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
NOTE_START = '#!/bin/sh\ndate +%s.%N >> /mnt/times\nexec /usr/bin/bwrap "$@"\n'
REHEARSE = """
PATH=/mnt/bin:$PATH slurmtopo apply --dry-run new 2>&1 > /dev/null | while read -r line; do
    echo "$line" >&2
    [[ $line != rehearsed* ]] || date +%s.%N >> times
done
(($(wc -l < times) == 2)) && cat times
"""
RECONFIGURE = """
export SLURM_CONF=/mnt/client.conf
date +%s.%N; scontrol reconfigure && scontrol show partition > /dev/null && date +%s.%N
"""


def blocks(prefix: str) -> str:
    return "".join(
        f"BlockName={prefix}{rack} Nodes=n[{rack * RACK_SIZE + 1}-{(rack + 1) * RACK_SIZE}]\n"
        for rack in range(RACKS)
    ) + (f"BlockSizes={RACK_SIZE}\n")


def seconds(slurm: Slurm, script: str) -> float:
    """Between the two times that the script prints, once the saved state is at rest."""
    slurm.check("while [[ $(find state/*_state -newermt -7sec) ]]; do sleep 1; done")
    result = slurm.run(script, timeout=600)
    assert result.code == 0, result.err
    start, end = map(float, result.out.split())
    return end - start


def measure(slurm: Slurm) -> None:
    write_files(slurm.work, {"client.conf": HEAD, "new": blocks("rack"), "bin/bwrap": NOTE_START})
    (slurm.work / "bin/bwrap").chmod(0o755)
    rehearsal, own = seconds(slurm, REHEARSE), seconds(slurm, RECONFIGURE)
    print(f"rehearsal: {rehearsal:.1f} s; reconfigure: {own:.1f} s; ratio: {rehearsal / own:.1f}")


def main() -> None:
    with Slurm(installs()[0], {"slurm.conf": SLURM_CONF, "topology.conf": blocks("b")}) as slurm:
        write_files(slurm.work, {"client.conf": HEAD})
        slurm.start(idle=True)
        filled = slurm.run(FILL_THE_QUEUE, timeout=1200)
        assert filled.code == 0, filled.err
        measure(slurm)


if __name__ == "__main__":
    main()
