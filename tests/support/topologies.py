"""Small sound configs with a topology, for tests to spoil."""

HEAD = "ClusterName=c\nSlurmctldHost=localhost\nSelectType=select/cons_tres\nMessageTimeout=100\n"
NODES = "NodeName=n[01-16]\n"
PARTITION = "PartitionName=p Nodes=ALL Default=YES\n"
RACKS = ["n[01-04]", "n[05-08]", "n[09-12]", "n[13-16]"]


def lines(template: str, racks: list[str]) -> str:
    return "".join(template.format(number, nodes) for number, nodes in enumerate(racks, 1))


def blocks(racks: list[str] = RACKS, sizes: str | None = "4") -> str:
    return lines("BlockName=b{} Nodes={}\n", racks) + (f"BlockSizes={sizes}\n" if sizes else "")


def leaves(racks: list[str] = RACKS) -> str:
    return lines("SwitchName=s{} Nodes={}\n", racks)


def tree(racks: list[str] = RACKS) -> str:
    return leaves(racks) + f"SwitchName=top Switches=s[1-{len(racks)}]\n"


def rings(racks: list[str] = RACKS) -> str:
    return lines("RingName=r{} Nodes={}\n", racks)


YAML_BLOCKS = """\
- topology: racks
  cluster_default: true
  block:
    block_sizes: [4, 8]
    blocks:
""" + lines("      - block: b{}\n        nodes: {}\n", RACKS)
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
YAML_TORUS = """\
- topology: cubes
  torus3d:
    toruses:
      - name: t1
        dims: {x: 2, y: 2, z: 2}
        nodes: n[01-08]
        placements:
          - dims: {x: 2, y: 2, z: 1}
            anchor_seed: {x: 0, y: 0, z: 1}
            anchor_spacing: {x: 2, y: 2, z: 1}
      - name: t2
        dims: {x: 4, y: 2, z: 2}
        regions:
          - anchor: {x: 0, y: 0, z: 0}
            dims: {x: 2, y: 2, z: 1}
            nodes: n[09-12]
          - anchor: {x: 2, y: 0, z: 0}
            dims: {x: 2, y: 2, z: 1}
            nodes: n[13-16]
"""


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
