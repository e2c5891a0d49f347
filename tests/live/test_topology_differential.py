"""lint calls a spoilt topology fatal exactly if the real controller does not start."""

import re
from random import Random

import pytest

from tests.live.differential import Files, assert_agreement, mutants
from tests.support import topologies as sound
from tests.support.paths import DATA
from tests.support.topologies import with_conf, with_yaml

NODES = (
    "NodeName=n[01-04] Features=a\nNodeName=n[05-14] NodeHostname=h[05-14]\n"
    "NodeName=n15\nNodeName=n16\nNodeSet=front Nodes=n[01-04]\n"
)
HOSTLISTS = (
    "n[01-03] n[01-05] n[04-08] n[1-4] N[01-04] n[01-04].local h[05-08] n01 n[01-16] n[01-17] x1 "
    "n[01-16],x1 x1,n[01-16] n01,n01,n02,n03 ALL front feature{a} feature{none} block{b1} "
    "switch{s1} blockwith{n01} blockwith{x1} ring{r1} other{x} n[04-01] n[01-04 n[01-02]-ib "
    'n[01-04], ""'
).split()
NAMES = (
    "b1 b2 B1 s1 s2 top r1 t1 1 01 1.0 y true null ~ b[1] b[x] b] b[1 a,b racks fabric default"
).split() + ["x" * 64, "x" * 65, '""']
CHILDREN = 's[1-3] s[1-5] s[01-04] top s1,s1 s1,top s[1-4],mid mid n01 s[4-1] ""'.split()
SIZES = (
    "4 3 5 1 2,4 4,8 4,16,8 4,4 4,12 8,4 0 4,0 0,4 -4 4k four 4.0 4,,8 , 0x4 04 "
    "4,131072 4,262144 4294967300"
).split()
LEVELS = "0 0,1 1,2 0-4 0-15 0-16 16 x 0,,1 0-8:2".split()
SCALARS = 'true false yes off maybe 0 1 2 3 4 -1 2.0 65538 null ~ "" "4" [] {} [1]'.split()
SCALARS += ["", "{a: 1}", "!!null ~", "!!str 4", "!!int x", "&a 1", "*a"]
PLACES = (
    "b1 b4 b9 s1 top top:s1 top:new top:mid:new s1:new new s1: r1:0 r1:4 r1:16 r1 r9:0 r9:1 "
    "t1:0:0:0 t2:0:0:1 t2:3:1:1 t2:4:0:0 t2:0:0 t9:0:0:0"
).split()
TOPOLOGIES = "default racks fabric plain loops cubes Racks".split()
SETTINGS = [
    *(f"TopologyParam={word}" for word in "SwitchAsNodeRank BlockAsNodeRank RouteTree x".split()),
    *(f"TopologyPlugin=topology/{name}" for name in "tree block ring torus3d flat none".split()),
    "MaxNodeCount=32",
]
CONF_LINES = [
    *("BlockName=b5", "BlockName=b5 Nodes=x[1-4]", "BlockSizes=4", "BlockLevels=0,1"),
    *("SwitchName=s5", "SwitchName=mid Switches=s[1-2]", "SwitchName=mid Switches=top"),
    *("SwitchName=both Switches=s1 Nodes=n01", "SwitchName=s5 Nodes=n01 LinkSpeed=10"),
    *("RingName=r5", "RingName=r5 Nodes=n01", "# a comment", "Nodes=n01"),
]
YAML_LINES = [
    *("---", "...", "# ünïcode", "  flat: true", "  flat: false", "  flat: {}", "  block: {}"),
    *("  tree: {}", "  cluster_default: true", "  comment: x", "    block_sizes: 4", "- x"),
    *("      - block: b5", "      - switch: s5", "        children: s1", "        nodes: n01"),
    *("- topology: more", "- flat: true", "\tnodes: n01"),
]


def topology_file(files: Files) -> str:
    return "topology.yaml" if "topology.yaml" in files else "topology.conf"


def replace_one(chance: Random, files: Files, pattern: str, values: list[str]) -> None:
    """Replaces the group of one match in the topology file."""
    name = topology_file(files)
    if matches := list(re.finditer(pattern, files.get(name, ""), re.M)):
        begin, end = chance.choice(matches).span(1)
        files[name] = files[name][:begin] + chance.choice(values) + files[name][end:]


def change_nodes(chance: Random, files: Files) -> None:
    replace_one(chance, files, r'(?:Nodes=|nodes: "?)([^\s"]+)', HOSTLISTS)


def change_name(chance: Random, files: Files) -> None:
    replace_one(chance, files, r"(?:Name=|(?:block|switch|ring|name|topology): )(\w+)", NAMES)


def change_shape(chance: Random, files: Files) -> None:
    replace_one(chance, files, r"(?:Switches=|children: )(\S+)", CHILDREN)
    replace_one(chance, files, r"(?:BlockSizes=|block_sizes: \[)([\d, ]+)", SIZES)
    replace_one(chance, files, r"BlockLevels=(\S+)", LEVELS)
    replace_one(chance, files, r"\b[xyz]: (\d)", list("01234"))


def change_scalar(chance: Random, files: Files) -> None:
    replace_one(chance, files, r"\w: ([^\s{].*?)(?:, \w+:|}$|$)", SCALARS)


def misspell_key(chance: Random, files: Files) -> None:
    replace_one(chance, files, r"\w(\w)[=:]", ["", "x", "S"])


def edit_lines(chance: Random, files: Files) -> None:
    name = topology_file(files)
    lines = files.get(name, "").splitlines() or [""]
    at = chance.randrange(len(lines))
    extra = chance.choice(YAML_LINES if name == "topology.yaml" else CONF_LINES)
    line = lines[at]
    edits = [[], [line, line], [extra, line], [line, extra], [line, extra]]
    edits += [["  " + line], [line.replace("- ", "  ")], [line.removeprefix("  ")]]
    lines[at:at + 1] = chance.choice(edits)
    files[name] = "\n".join(lines) + "\n"


def change_file(chance: Random, files: Files) -> None:
    name = topology_file(files)
    text = files.pop(name, "")
    lines = text.splitlines(keepends=True)
    changed = chance.choice(
        [None, "", text.replace("\n", "\r\n"), "\ufeff" + text, text.rstrip(), text + text]
        + [text.ljust(4096, "\n")]
        + ["".join(lines[: chance.randint(0, len(lines))]), re.sub(r" *[Nn]odes.*", "", text)]
    )
    if changed is not None:
        files[name] = changed


def add_setting(chance: Random, files: Files) -> None:
    files["slurm.conf"] += chance.choice(SETTINGS) + "\n"


def named_topology(chance: Random, files: Files) -> str:
    names = re.findall(r"topology: (\w+)", files.get("topology.yaml", "topology: default"))
    return chance.choice(names if names and chance.random() < 0.8 else TOPOLOGIES)


def place_node(chance: Random, files: Files) -> None:
    text = files.get(topology_file(files), "")
    fitting = [place for place in PLACES if place[:1] + "1" in text or place[:3] in text]
    place = f"{named_topology(chance, files)}:{chance.choice(fitting or PLACES)}"
    line = chance.choice(["Features=a", "NodeName=n15", "NodeName=n16"])
    files["slurm.conf"] = files["slurm.conf"].replace(line + "\n", f"{line} Topology={place}\n")


def add_partition(chance: Random, files: Files) -> None:
    nodes = chance.choice(["ALL", "block{b1}", "switch{top}", "blockwith{n01}", "block{none},n01"])
    topology = chance.choice(["", f" Topology={named_topology(chance, files)}"])
    files["slurm.conf"] += f"PartitionName=q{len(files['slurm.conf'])} Nodes={nodes}{topology}\n"


def deepen_tree(chance: Random, files: Files) -> None:
    if "top" in files.get("topology.conf", ""):
        chain = ["top", *(f"u{level}" for level in range(chance.randint(19, 23)))]
        lines = [f"SwitchName={up} Switches={down}\n" for down, up in zip(chain, chain[1:])]
        files["topology.conf"] += "".join(chance.choice([lines, lines[::-1]]))


ANY_FORMAT = [change_nodes, change_name, change_shape, misspell_key, edit_lines, change_file]
ANY_FORMAT += [change_nodes, edit_lines, add_setting, add_partition]


def test_topology_conf(install):
    valid = [("tree", sound.tree()), ("tree", sound.leaves())]
    if install.release >= "23.11":
        sizes = "BlockSizes=4,8\n" if install.release >= "24.05" else "BlockLevels=0,1\n"
        valid += [("block", sound.blocks(sizes=None) + last) for last in ("", sizes, sizes)]
    if install.release >= "26.05":
        valid += [("ring", sound.rings())]
    configs = [with_conf(plugin, text, nodes=NODES) for plugin, text in valid]
    mutators = [*ANY_FORMAT, deepen_tree] + [place_node] * 2 * (install.release >= "25.05")
    assert_agreement(install, mutants(configs, mutators, count=50))


@pytest.mark.releases(since="25.05")
def test_topology_yaml(install):
    valid = [sound.YAML_BLOCKS, sound.YAML_TREE]
    valid += [sound.YAML_TREE + sound.YAML_FLAT + sound.YAML_BLOCKS]
    if install.release >= "26.05":
        valid += [sound.YAML_RINGS, (DATA / "toruses.yaml").read_text()]
    configs = [with_yaml(text, nodes=NODES) for text in valid]
    mutators = [*ANY_FORMAT, change_scalar, change_scalar, place_node, place_node]
    assert_agreement(install, mutants(configs, mutators, count=50, most_changes=2))
