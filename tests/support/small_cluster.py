"""A small block cluster for the tests of apply: rack r holds the nodes 4r-3 to 4r."""

from pathlib import Path

from tests.support import topologies

SETTINGS = topologies.HEAD


def slurm_conf(racks: int = 10, plugin: str = "block", more: str = "", node: str = "") -> str:
    return (
        SETTINGS
        + (f"TopologyPlugin=topology/{plugin}\n" if plugin else "")
        + f"NodeName=n[01-{4 * racks:02}] {node}\n"
        + topologies.PARTITION
        + more
    )


def blocks(racks: int = 10, sizes: str = "4") -> str:
    return topologies.blocks(topologies.racks_of_four(racks), sizes)


def tree(racks: int = 10) -> str:
    return topologies.tree(topologies.racks_of_four(racks))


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
