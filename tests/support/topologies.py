"""Builds small sound configs with a topology, for tests to spoil."""

SETTINGS = "ClusterName=c\nSlurmctldHost=localhost\nSelectType=select/cons_tres\n"
HEAD = SETTINGS + "MessageTimeout=100\n"
NODES = "NodeName=n[01-16] CPUs=1 RealMemory=1000\n"
PARTITION = "PartitionName=p Nodes=ALL Default=YES\n"


def racks_of_four(count: int) -> list[str]:
    return [f"n[{4 * rack + 1:02}-{4 * rack + 4:02}]" for rack in range(count)]


RACKS = racks_of_four(4)
# Hostlists by name, or a list of them to be named b1, b2 and so on.
Blocks = dict[str, str] | list[str]


def lines(template: str, racks: list[str]) -> str:
    return "".join(template.format(number, nodes) for number, nodes in enumerate(racks, 1))


def named(racks: Blocks, prefix: str = "b") -> dict[str, str]:
    if isinstance(racks, dict):
        return racks
    return {f"{prefix}{number}": nodes for number, nodes in enumerate(racks, 1)}


def blocks(racks: Blocks = RACKS, sizes: str | None = "4") -> str:
    text = "".join(f"BlockName={name} Nodes={nodes}\n" for name, nodes in named(racks).items())
    return text + (f"BlockSizes={sizes}\n" if sizes else "")


def blocks_yaml(racks: Blocks = RACKS, name: str = "racks", default: bool = True) -> str:
    head = f"- topology: {name}\n  cluster_default: {str(default).lower()}\n"
    items = [f"      - block: {b}\n        nodes: {nodes}\n" for b, nodes in named(racks).items()]
    return head + "  block:\n    block_sizes: [4, 8]\n    blocks:\n" + "".join(items)


def leaves(racks: list[str] = RACKS) -> str:
    return lines("SwitchName=s{} Nodes={}\n", racks)


def tree(racks: list[str] = RACKS) -> str:
    return leaves(racks) + f"SwitchName=top Switches=s[1-{len(racks)}]\n"


def rings(racks: list[str] = RACKS) -> str:
    return lines("RingName=r{} Nodes={}\n", racks)


YAML_BLOCKS = blocks_yaml()
YAML_TREE = """\
- topology: fabric
  tree:
    switches:
      - switch: top
        children: s[1-4]
""" + lines("      - switch: s{}\n        nodes: {}\n", RACKS)
YAML_FLAT = "- topology: plain\n  flat: true\n"
YAML_RINGS = "- topology: loops\n  ring:\n    rings:\n" + lines(
    '      - {{ring: r{}, nodes: "{}"}}\n', RACKS
)


def with_conf(
    plugin: str | None,
    topology: str | None,
    settings: str = "",
    nodes: str = NODES,
    partitions: str = PARTITION,
) -> dict[str, str]:
    """The plugin is on line 5 of slurm.conf, and the settings, nodes and partitions follow."""
    chosen = f"TopologyPlugin=topology/{plugin}\n" if plugin else "\n"
    files = {"slurm.conf": HEAD + chosen + settings + nodes + partitions}
    return files if topology is None else {**files, "topology.conf": topology}


def with_yaml(topology: str, plugin: str | None = None, **parts: str) -> dict[str, str]:
    return {**with_conf(plugin, None, **parts), "topology.yaml": topology}
