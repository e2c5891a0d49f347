"""Small GPU configs and captures, and what lint says of them."""

from pathlib import Path

from tests.support.paths import write_files
from tests.support.program import slurmtopo

HEAD = "ClusterName=c\nSlurmctldHost=localhost\nSelectType=select/cons_tres\nGresTypes=gpu\n"
# Eight GPUs on four of eight NUMA nodes.
HALF_AFFINITIES = [cpus for cpus in ("48-63", "16-31", "112-127", "80-95") for _ in range(2)]


def matrix(affinities: list[str], linked=lambda a, b: True, numa: list[int] | None = None) -> str:
    """As nvidia-smi topo -m prints it, with one NIC."""
    gpus = range(len(affinities))
    titles = [*(f"GPU{gpu}" for gpu in gpus), "NIC0", "CPU Affinity", "NUMA Affinity"]
    lines = ["\t\x1b[4m" + "\t".join(titles) + "\tGPU NUMA ID\x1b[0m"]
    for gpu, cpus in enumerate(affinities):
        links = [" X " if gpu == to else "NV12" if linked(gpu, to) else "SYS" for to in gpus]
        node = str(numa[gpu]) if numa else "N/A"
        lines.append("\t".join([f"GPU{gpu}", *links, "SYS", cpus, node, "", "N/A"]))
    lines.append("\t".join(["NIC0", *["SYS"] * len(gpus), " X ", "", "", ""]))
    legend = "\nLegend:\n\n  X    = Self\n  NV#  = NVLinks\n\nNIC Legend:\n\n  NIC0: mlx5_0\n"
    return "\n".join(lines) + "\n" + legend


def alternating_lscpu(cores_per_socket: int) -> str:
    """Two sockets that take turns, with two threads a core."""
    cores = 2 * cores_per_socket
    rows = [f"{cpu},{cpu % cores},{cpu % 2},{cpu % 2},,0,0,0,0\n" for cpu in range(2 * cores)]
    return "# Comments come first.\n# CPU,Core,Socket,Node,,L1d,L1i,L2,L3\n" + "".join(rows)


def labelled(host: str, text: str) -> str:
    return "".join(f"{host}: {line}\n" for line in text.splitlines())


def findings(directory: Path, files: dict[str, str], *options, release="26.05") -> list[dict]:
    write_files(directory, files)
    options = ("--format", "json", "--slurm-version", release, *options)
    report = slurmtopo("lint", ".", *options, cwd=directory)
    assert report.code in (0, 1), report.err
    return report.json()["findings"]


def of_rule(found: list[dict], rule: str) -> list[dict]:
    return [finding for finding in found if finding["rule"] == rule]


def above_note(found: list[dict]) -> list[tuple[str, str]]:
    return [(finding["rule"], finding["level"]) for finding in found if finding["level"] != "note"]


def fixed(directory: Path, files: dict[str, str], name: str, *options: str) -> str:
    """A file after `lint --fix`, which must leave nothing for a second run."""
    write_files(directory, files)
    texts = []
    for _ in range(2):
        slurmtopo("lint", directory, "--slurm-version", "26.05", "--fix", *options)
        texts.append((directory / name).read_bytes().decode())
    assert texts[0] == texts[1]
    return texts[0]
