"""Times whole slurmtopo processes beside their peers, and prints the tables of docs/speed.md."""

import argparse
import shlex
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from tests.bench.clusters import HEAD, Cluster
from tests.live.harness import Slurm, installs, why_unavailable
from tests.support.paths import PROGRAM, SHARED, write_files

SIZES = [180, 6480, 25200, 64800]
PEER_SIZE = 25200
HOW_TO = SHARED / "seeds/000_db0dec9d7cd55d8d.txt"
SLURMTOPO = "slurmtopo --slurm-version 25.05"
# At least five runs, and as many more as fit in about a second.
TIMER = """
until ((runs++ >= 5 && spent > 700000)); do
    start=${{EPOCHREALTIME/./}}
    {command} > /dev/null 2> stderr.txt
    status=$? took=$((${{EPOCHREALTIME/./}} - start))
    ((status <= 1)) || {{ cat stderr.txt; exit 1; }}
    ((spent += took))
    echo $took
done
"""
REFUSED_JOB = "-N40 -n4000 -c2 --gpus-per-node=4 --mem=100G -t 60 -C gb200"
WORK = {
    "gen, Crusoe": "gen crusoe.json",
    "gen, Crusoe, from a pipe": "gen - < <(cat crusoe.json)",
    "gen, onto a deployed config": "gen crusoe.json -C usual",
    "gen, AWS": "gen aws.json names.csv",
    "gen, Google Cloud": "gen google.json",
    "gen, OCI": "gen oci.json names.csv",
    "gen, Nebius": "gen nebius.json",
    "gen, Kubernetes": "gen kubernetes.json",
    "gen, nvidia-smi": "gen nvidia-smi.txt",
    "gen, CSV": "gen table.csv",
    "gen, CSV, from a pipe": "gen - < <(cat table.csv)",
    "gen, ibnetdiscover to a tree": "gen fabric.txt --topology tree",
    "gen, a tree with a switch for each node": "gen paths.csv --topology tree",
    "gen, onto a tree with four switches for each node": "gen table.csv -C rails",
    "gen --with-nodes, half the racks are new": "gen table.csv -C half --with-nodes",
    "gen --with-nodes, nothing is new": "gen table.csv -C usual --with-nodes",
    "node add, a rack": "node add 'x[01-18]' --like slurm-compute-node-00000 --block new -C usual",
    "node replace, a tray": "node replace slurm-compute-node-00007 new -C gres",
    "node remove, half the racks": "node remove - -C partitions < half.txt",
    "diff, that patch": "diff -C partitions half.patch",
    "gen, conf to YAML": "gen usual/topology.conf --format yaml",
    "lint": "lint usual",
    "lint, YAML": "lint yaml",
    "lint, a wide tree": "lint wide",
    "lint, a tree one level deep for each rack": "lint deep",
    "the same, with names that do not count up": "lint winding",
    "lint, a tree with four switches for each node": "lint rails",
    "lint, a weight of its own for each node": "lint weights",
    "lint, a gres.conf line for each node": "lint gres",
    "lint, one line of names that do not fold": "lint unfoldable",
    "lint, a partition for each rack": "lint partitions",
    "lint, a wide partition for each 100 nodes": "lint overlapping",
    "the same, where no two nodes are alike": "lint uneven",
    "the same, where every tenth rack has a weight": "lint weighted",
    "lint, an Include for each rack": "lint includes",
    "lint, every node in error": "lint errors",
    "the same, as JSON": "lint errors --format json",
    "the same, as SARIF": "lint errors --format sarif",
    "the same, for GitHub": "lint errors --format github",
    "lint --fix --dry-run, every line": "lint fixable --fix --unsafe --dry-run",
    "diff, a topology file": "diff -C usual changed/topology.conf",
    "diff, two directories": "diff usual changed",
    "diff, every node shrinks": "diff usual smaller",
    "the same, a partition for each rack": "diff partitions smaller-partitions",
    "diff, every line, as a patch": "diff usual weights --format patch",
    "apply --dry-run": "apply --dry-run --no-reconfigure -C usual changed/topology.conf",
    "the same, with wide partitions": "apply --dry-run --no-reconfigure -C overlapping "
    "changed/topology.conf",
    "the same, where racks differ in weight too": "apply --dry-run --no-reconfigure -C weighted "
    "changed/topology.conf",
    "show topology": "show topology -C usual",
    "show topology, a deep tree whose names do not count up": "show topology -C winding",
    "show topology, four switches for each node": "show topology -C rails",
    "show topology, as a map": "show topology -C usual --format map",
    "show topology, as SVG": "show topology -C usual --format svg",
    "show racks": "show racks -C usual",
    "show racks --fabric, for Prometheus": "show racks -C usual --fabric nvidia-smi.txt "
    "--format prometheus",
    "show capacity": "show capacity -C usual",
    "show capacity, a partition for each rack": "show capacity -C partitions",
    "show capacity, wide partitions": "show capacity -C overlapping",
    "the same, where racks differ in weight": "show capacity -C weighted",
    "show gpus": "show gpus -C usual",
    "why, a job that starts": "why -C usual -- -N144 --segment=18 --gpus-per-node=4",
    "why, a job that is refused, with alternatives": f"why -C usual -- {REFUSED_JOB}",
    "the same, in a wide tree": f"why -C wide -- {REFUSED_JOB}",
    "the same, a weight of its own for each node": f"why -C weights -- {REFUSED_JOB}",
    "completion of a node name": "complete -- -C usual expand slurm-compute-node-0001",
    "expand --fold": "expand --fold - < names.txt",
    "expand --constraint": "expand -C usual --constraint 'gb200&(rack1|rack2)'",
}

Shell = Callable[[str], str]


def shell_in(directory: Path) -> Shell:
    def run(script: str) -> str:
        environment = {"PATH": f"{PROGRAM.parent}:/usr/bin:/bin", "SLURM_CONF": "/nonexistent/x"}
        done = subprocess.run(
            ["bash", "-c", script], cwd=directory, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, script + done.stdout + done.stderr
        return done.stdout

    return run


def milliseconds(shell: Shell, command: str) -> float:
    return statistics.median(map(int, shell(TIMER.format(command=command)).split())) / 1000


def megabytes(shell: Shell, command: str) -> float:
    script = f"/usr/bin/time -qf %M -o peak.txt {command} > /dev/null 2>&1; cat peak.txt"
    return int(shell(script)) / 1024


def row(*cells: object) -> None:
    texts = (f"{c:,.{1 if c < 100 else 0}f}" if isinstance(c, float) else str(c) for c in cells)
    print("|", " | ".join(texts), "|", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def write_inputs(directory: Path, size: int) -> None:
    cluster = Cluster(size)
    names = "".join(f"{machine.name}\n" for machine in cluster.shuffled)
    write_files(directory, {"crusoe.json": cluster.crusoe(), "names.txt": names})
    write_files(directory, cluster.inventories())
    for name, files in cluster.configs().items():
        write_files(directory / name, files)
    leaving = "".join(f"{machine.name}\n" for machine in cluster.machines if machine.rack % 2)
    write_files(directory, {"half.txt": leaving})
    shell_in(directory)(f"{SLURMTOPO} {WORK['node remove, half the racks']} > half.patch")


def compare(work: str, shell: Shell, ours: str, peer_name: str, peer: str) -> None:
    own, other = milliseconds(shell, f"slurmtopo {ours}"), milliseconds(shell, peer)
    row(work, own, peer_name, other, f"{other / own:.1f}x")


def compare_with_how_to(directories: dict[int, Path]) -> None:
    text = HOW_TO.read_text()
    script = text[text.index("#!/usr/bin/env python3") : text.index("Step 4:")]
    ours, peer = "gen crusoe.json -o /dev/stdout", "/usr/bin/python3 how_to.py crusoe.json"
    for size in (SIZES[0], PEER_SIZE):
        shell = shell_in(write_files(directories[size], {"how_to.py": script}))
        compare(f"gen, {size:,} VMs", shell, ours, "Crusoe's script", peer)
    own, other = megabytes(shell, f"slurmtopo {ours}"), megabytes(shell, peer)
    row("its peak memory, in MB", own, "the same", other, f"{other / own:.1f}x")


def compare_with_slurm(directory: Path) -> None:
    hostlist = shlex.quote(f"slurm-compute-node-[00000-{PEER_SIZE - 1:05}]")
    with Slurm(installs()[-1], {"slurm.conf": HEAD}) as slurm:
        shutil.copytree(directory / "usual", slurm.work / "usual")
        shutil.copy(directory / "names.txt", slurm.work)
        scontrol = f"scontrol {slurm.install.release}"
        parse = "SLURM_CONF=/mnt/usual/slurm.conf scontrol show hostnames a"
        compare("lint", slurm.check, "lint usual", f"{scontrol}, only parsing", parse)
        hostnames = f"scontrol show hostnames {hostlist}"
        compare("expand", slurm.check, f"expand {hostlist}", scontrol, hostnames)
        sort = "scontrol show hostlistsorted /mnt/names.txt"
        compare("fold", slurm.check, "expand --fold - < names.txt", scontrol, sort)


def compare_with_test_only(size: int = SIZES[1], count: int = 100_000) -> None:
    """Each job differs. The time of sbatch is that of a sample, scaled to all of them."""
    files = Cluster(size).config()
    jobs = [
        f"-N{1 + n % 16} -c{1 + n % 61} --gres=gpu:{1 + n % 4} --mem={1000 + n} -t{1 + n % 1440}"
        for n in range(count)
    ]
    shorter = files["slurm.conf"].replace("Default=YES", "Default=YES MaxTime=20:00:00")
    sample = jobs[:: count // 20]
    with Slurm(installs()[-1], files) as slurm:
        write_files(slurm.work / "after", {**files, "slurm.conf": shorter})
        tests = "".join(f"sbatch --test-only --wrap=true {job} || exit 2\n" for job in sample)
        write_files(slurm.work, {"jobs.txt": "\n".join(jobs), "tests.sh": tests})
        own = milliseconds(slurm.check, "slurmtopo diff /etc/slurm after --jobs jobs.txt")
        slurm.start(idle=True)
        other = milliseconds(slurm.check, "bash tests.sh") * count / len(sample)
    work = f"replay of {count:,} jobs, {size:,} nodes"
    row(work, own, "sbatch --test-only", other, f"{other / own:.1f}x")


def compare_with_peers(directories: dict[int, Path]) -> None:
    table("Work", "slurmtopo, ms", "Peer", "Peer, ms", "Ratio")
    if HOW_TO.exists():
        compare_with_how_to(directories)
    if not why_unavailable():
        compare_with_slurm(directories[PEER_SIZE])
        compare_with_test_only()
    if shutil.which("nodeset"):
        shell = shell_in(directories[PEER_SIZE])
        ours, peer = "expand --fold - < names.txt", "nodeset -f < names.txt"
        compare("fold", shell, ours, "ClusterShell's nodeset", peer)


def time_all_work(directories: dict[int, Path], only: str) -> None:
    table("Work", *(f"{size:,}" for size in SIZES), "Time, x10", "MB", "Memory, x10")
    shells = {size: shell_in(directory) for size, directory in directories.items()}
    for work, arguments in WORK.items():
        if only not in work:
            continue
        command = f"{SLURMTOPO} {arguments}"
        times = [milliseconds(shells[size], command) for size in SIZES]
        small, large = (megabytes(shells[size], command) for size in (SIZES[1], SIZES[3]))
        row(work, *times, f"{times[3] / times[1]:.1f}x", large, f"{large / small:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=Path, help="keep the inputs here, and reuse them")
    parser.add_argument("--only", default="", help="'peers', or a part of the names of some rows")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        directories = {size: (options.inputs or Path(scratch)) / str(size) for size in SIZES}
        for size, directory in directories.items():
            if not directory.exists():
                write_inputs(directory, size)
        if options.only in ("", "peers"):
            compare_with_peers(directories)
        if options.only != "peers":
            time_all_work(directories, options.only)


if __name__ == "__main__":
    main()
