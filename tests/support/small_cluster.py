"""A small block cluster for the tests of apply: rack r holds the nodes 4r-3 to 4r."""

from pathlib import Path

SETTINGS = """\
ClusterName=c
SlurmctldHost=localhost
SelectType=select/cons_tres
MessageTimeout=100
"""


def slurm_conf(racks: int = 10, plugin: str = "block", more: str = "", node: str = "") -> str:
    return (
        SETTINGS
        + (f"TopologyPlugin=topology/{plugin}\n" if plugin else "")
        + f"NodeName=n[01-{4 * racks:02}] {node}\n"
        + "PartitionName=p Nodes=ALL Default=YES\n"
        + more
    )


def rack(number: int) -> str:
    return f"n[{4 * number - 3:02}-{4 * number:02}]"


def blocks(racks: int = 10, sizes: str = "4") -> str:
    lines = [f"BlockName=b{number} Nodes={rack(number)}\n" for number in range(1, racks + 1)]
    return "".join(lines) + f"BlockSizes={sizes}\n"


def tree(racks: int = 10) -> str:
    lines = [f"SwitchName=s{number} Nodes={rack(number)}\n" for number in range(1, racks + 1)]
    return "".join(lines) + f"SwitchName=top Switches=s[1-{racks}]\n"


def swapped(topology: str) -> str:
    """With n04 and n05 in each other's rack."""
    return topology.replace("n[01-04]", "n[01-03,05]").replace("n[05-08]", "n[04,06-08]")


def config_files(directory: Path) -> dict[str, str]:
    """Every file of a config directory but apply's own."""
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {
        str(path.relative_to(directory)): path.read_bytes().decode()
        for path in paths
        if ".slurmtopo" not in path.parts and path.name != "slurmtopo.toml"
    }
