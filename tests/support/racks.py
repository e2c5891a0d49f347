"""A small sound config of four racks, for tests to vary."""

from pathlib import Path

from tests.support.paths import write_files

HEAD = "ClusterName=test\nSlurmctldHost=localhost\nSelectType=select/cons_tres\n"
NODES = "NodeName=n[01-16] CPUs=4\n"
PARTITION = "PartitionName=all Nodes=ALL Default=YES\n"
PLUGIN = "TopologyPlugin=topology/block\n"
SLURM_CONF = HEAD + PLUGIN + NODES + PARTITION
RACKS = {"r1": "n[01-04]", "r2": "n[05-08]", "r3": "n[09-12]", "r4": "n[13-16]"}
TREE = (
    "SwitchName=s1 Nodes=n[01-08]\nSwitchName=s2 Nodes=n[09-16]\nSwitchName=top Switches=s[1-2]\n"
)


def blocks(racks: dict[str, str] = RACKS, sizes: str = "4,8") -> str:
    lines = [f"BlockName={name} Nodes={nodes}\n" for name, nodes in racks.items()]
    return "".join(lines) + (f"BlockSizes={sizes}\n" if sizes else "")


def blocks_yaml(racks: dict[str, str] = RACKS, name: str = "racks", default: bool = True) -> str:
    items = [f"    - block: {block}\n      nodes: {nodes}\n" for block, nodes in racks.items()]
    return (
        f"- topology: {name}\n  cluster_default: {str(default).lower()}\n"
        "  block:\n    block_sizes: [4, 8]\n    blocks:\n" + "".join(items)
    )


def config(directory: Path, files: dict[str, str | None] | None = None) -> Path:
    """`files` replace those of the sound config; None leaves one out."""
    whole = {"slurm.conf": SLURM_CONF, "topology.conf": blocks(), **(files or {})}
    return write_files(directory, {name: text for name, text in whole.items() if text is not None})
