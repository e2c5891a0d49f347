"""Each mistake in a topology gives one finding, with its rule, level, place and nodes."""

import pytest

from tests.support.paths import SHARED, write_files
from tests.support.program import slurmtopo
from tests.support.topologies import (
    NODES,
    PARTITION,
    RACKS,
    YAML_BLOCKS,
    YAML_FLAT,
    YAML_RINGS,
    YAML_TORUS,
    YAML_TREE,
    blocks,
    leaves,
    rings,
    tree,
    with_conf,
    with_yaml,
)

SHORT = [*RACKS[:3], "n[13-15]"]
FIFTEEN = "NodeName=n[01-15]\n"
SPLIT = "PartitionName=p Nodes=n[01-12] Default=YES\nPartitionName=slow Nodes=n[13-16]\n"
UNPADDED = ["n[1-4]", "n[5-8]", "n9,n[10-12]", "n[13-16]"]
ALONE = tree(RACKS[:3]) + "".join(f"SwitchName=a{n} Nodes=n{n}\n" for n in range(13, 17))
INTERLEAVED = ["n[01-02,05-06]", "n[03-04,07-08]", *RACKS[2:]]
DYNAMIC = "MaxNodeCount=64\n"


def placed(place: str) -> str:
    return f"{FIFTEEN}NodeName=n16 Topology={place}\n"


def lint(directory, files, version):
    write_files(directory, files)
    report = slurmtopo("lint", ".", "--format", "json", "--slurm-version", version, cwd=directory)
    return [finding for finding in report.json()["findings"] if finding["level"] != "note"]


def summary(finding):
    place = f"{finding['file'].removeprefix('./')}:{finding['line']}"
    return f"{finding['level']} {finding['rule']} {place} {finding.get('nodes', '')}".strip()


SOUND = {
    "blocks": ("26.05", with_conf("block", blocks())),
    "spare nodes": ("24.11", with_conf("block", blocks(["n[01-05]", "n[06-16]"], "5"))),
    "placeholder block": ("25.05", with_conf("block", blocks() + "BlockName=b5\n")),
    "CPU partition beside blocks": (
        "25.05", with_conf("block", blocks(RACKS[:3]), partitions=SPLIT)),
    "debug partition": ("25.05", with_conf(
        "block", blocks(), partitions=PARTITION + "PartitionName=d Nodes=n[01-02]\n")),
    "dynamic nodes": ("25.05", with_conf("block", blocks([*RACKS, "d[1-4]"]), DYNAMIC)),
    "host aliases": ("24.11", with_conf(
        "block", blocks().replace("=n", "=h"), nodes="NodeName=n[01-16] NodeHostname=h[01-16]\n")),
    "features": ("24.11", with_conf(
        "block", blocks(["feature{a}", "feature{b}"], "8"),
        nodes="NodeName=n[01-08] Features=a\nNodeName=n[09-16] Features=b\n")),
    "ranked by block": (
        "25.11", with_conf("block", blocks(INTERLEAVED), "TopologyParam=BlockAsNodeRank\n")),
    "ranked by the release": ("26.05", with_conf("block", blocks(INTERLEAVED))),
    "a switch for each slow node": ("22.05", with_conf("tree", ALONE)),
    "single-node jobs outside the tree": (
        "26.05", with_conf("tree", tree(RACKS[:3]), partitions=SPLIT.rstrip() + " MaxNodes=1\n")),
    "two spines": ("26.05", with_conf("tree", tree() + "SwitchName=two Switches=s[1-4]\n")),
    "optional tree": ("26.05", with_conf("tree", leaves(), "TopologyParam=topooptional\n")),
    "jobs within a fabric": ("26.05", with_conf(
        "tree", leaves(), partitions=PARTITION.replace("\n", " MaxNodes=4\n"))),
    "node makes its leaf": (
        "25.05", with_conf("tree", tree(SHORT), nodes=placed("default:top:new"))),
    "node joins its block": (
        "26.05", with_conf("block", blocks(SHORT), nodes=placed("default:b4"))),
    "every type": (
        "26.05", with_yaml(YAML_BLOCKS + YAML_TREE + YAML_FLAT + YAML_RINGS + YAML_TORUS)),
    "YAML as editors save it": (
        "25.05", with_yaml("\ufeff---\r\n# größe\r\n" + YAML_BLOCKS.replace("\n", "\r\n") + "...")),
    "comments and no plugin": ("26.05", with_conf(None, "# none yet\n")),
}

CONF, YAML = "topology.conf", "topology.yaml"
MISTAKES = [
    ("22.05", with_conf("tree", None), "fatal missing-topology-file slurm.conf:5"),
    ("22.05", with_conf("hypercube", None), "fatal missing-topology-file slurm.conf:5"),
    ("26.05", with_conf("torus3d", ""), "fatal missing-topology-file slurm.conf:5"),
    ("24.11", with_yaml(YAML_BLOCKS, "block"), "fatal missing-topology-file slurm.conf:5"),
    ("26.05", with_conf("tree", blocks()), f"fatal topology-plugin-mismatch {CONF}:1"),
    ("26.05", with_conf("block", blocks() + tree()), f"fatal topology-plugin-mismatch {CONF}:6"),
    ("22.05", {CONF: blocks(sizes=None)}, f"fatal topology-plugin-mismatch {CONF}:1"),
    ("26.05", with_conf(None, blocks()), f"error unread-topology-file {CONF}:1"),
    ("26.05", with_conf("flat", tree()), f"warning unread-topology-file {CONF}:1"),
    ("24.11", with_yaml(YAML_BLOCKS), f"error unread-topology-file {YAML}:1"),
    ("25.05", {**with_conf("tree", tree()), YAML: YAML_FLAT}, f"warning hidden-topology {CONF}:1"),
    ("25.05", with_yaml(YAML_BLOCKS, "tree"), "warning hidden-topology slurm.conf:5"),
    ("25.05.1", with_yaml(YAML_FLAT, settings="SlurmctldParameters=enable_configless\n"),
     "error unshipped-topology-yaml slurm.conf:6"),
    ("25.11", with_conf("tree", ""), f"fatal empty-topology {CONF}:1"),
    ("25.05", with_conf("block", "BlockSizes=4\n"), f"error empty-topology {CONF}:1"),
    ("25.05", with_conf("block", "", nodes=placed("default:b1")), f"fatal empty-topology {CONF}:1"),
    ("23.11", with_conf("tree", ""), f"warning empty-topology {CONF}:1"),
    ("26.05", with_conf("block", "BlockName=b1\n", DYNAMIC), f"fatal empty-topology {CONF}:1"),
    ("26.05", with_conf("tree", tree(), "TopologyParam=RoutePart,Dragonfy\n"),
     "warning topology-param slurm.conf:6"),
    ("26.05", with_conf("block", blocks(), "TopologyParam=RouteTree\n"),
     "warning topology-param slurm.conf:6"),
    ("25.05", with_conf("block", blocks(), "TopologyParam=BlockAsNodeRank\n"),
     "warning topology-param slurm.conf:6"),
    ("25.11", with_conf("tree", ALONE, "TopologyParam=RouteTree\n"),
     "warning disconnected-route-tree slurm.conf:6 n[13-16]"),
    ("25.11.1", with_conf("block", blocks()), f"warning known-topology-fault {CONF}:1"),
    # Blocks
    ("26.05", with_conf("block", blocks() + "BlockName=b1 Nodes=n[01-04]\n"),
     f"fatal duplicate-block {CONF}:6"),
    ("24.11", with_conf("block", blocks(sizes="4,8").replace("b2", "b[x]")),
     f"fatal invalid-block-name {CONF}:2"),
    ("24.05", with_conf("block", blocks(sizes="8,4")), f"fatal invalid-block-sizes {CONF}:5"),
    ("24.05.4", {CONF: blocks(sizes="0")}, f"fatal invalid-block-sizes {CONF}:5"),
    ("24.05.3", {CONF: blocks(sizes="0")}, f"error invalid-block-sizes {CONF}:5"),
    ("26.05", with_conf("block", blocks(sizes="4;8")), f"warning invalid-block-sizes {CONF}:5"),
    ("26.05.3", with_yaml(YAML_BLOCKS.replace("8]\n", "12]\n", 1)),
     f"fatal invalid-block-sizes {YAML}:4"),
    ("26.05.2", with_yaml(YAML_BLOCKS.replace("8]\n", "12]\n", 1)),
     f"error invalid-block-sizes {YAML}:4"),
    ("23.11", {CONF: blocks(sizes=None) + "BlockLevels=0,16\n"},
     f"fatal invalid-block-levels {CONF}:5"),
    ("24.11", with_conf("block", blocks(SHORT), nodes=FIFTEEN),
     f"fatal short-block {CONF}:4 n[13-15]"),
    ("25.05", {CONF: blocks(SHORT)}, f"warning short-block {CONF}:4 n[13-15]"),
    ("24.11", with_conf("block", blocks(sizes="18")), f"fatal short-block {CONF}:5 n[01-16]"),
    ("23.11", {CONF: blocks([*RACKS[:3], "n[13-17]"], None)},
     f"fatal short-block {CONF}:4 n[13-17]"),
    ("25.05", {CONF: blocks(SHORT[::-1], None)}, f"warning inferred-block-size {CONF}:1"),
    ("24.11", with_conf("block", blocks(UNPADDED)), f"fatal unknown-topology-node {CONF}:1 n[1-9]"),
    ("25.05", with_conf("block", blocks(UNPADDED)), f"error unknown-topology-node {CONF}:1 n[1-9]"),
    ("26.05", with_conf("tree", tree(["n[01-16]", "x1"])),
     f"warning unknown-topology-node {CONF}:2 x1"),
    ("24.11", with_conf("block", blocks([*RACKS, "d[1-4]"]), DYNAMIC),
     f"fatal unknown-topology-node {CONF}:5 d[1-4]"),
    ("24.11", with_conf("block", blocks(RACKS[:3])), "error uncovered-node slurm.conf:7 n[13-16]"),
    ("25.11", with_yaml(YAML_BLOCKS + YAML_FLAT, nodes=placed("plain")),
     "error uncovered-node slurm.conf:8 n16"),
    ("26.05", with_conf("block", blocks(["n[01-05]", *RACKS[1:]])),
     f"error doubly-placed-node {CONF}:2 n05"),
    ("26.05", with_conf("block", blocks(), partitions="PartitionName=p Nodes=n[01-06] Default=YES"),
     "warning partition-cuts-block slurm.conf:7 n[05-06]"),
    ("25.11", with_conf("block", blocks(INTERLEAVED)), f"warning scattered-ranks {CONF}:1"),
    ("25.05", with_conf("block", blocks([*RACKS, "block{b1}"])),
     f"fatal function-in-topology {CONF}:5"),
    ("24.11", with_conf("block", blocks([*RACKS, "block{b1}"])),
     f"error doubly-placed-node {CONF}:5 n[01-04]"),
    ("24.11", with_conf("block", blocks(["block{b2}", *RACKS])),
     f"fatal unknown-topology-node {CONF}:1 block{{b2}}"),
    ("24.11", with_conf("block", blocks(["blockwith{n01}", *RACKS])),
     f"fatal function-in-topology {CONF}:1"),
    ("24.11", with_conf("block", blocks([*RACKS, "blockwith{n01}"])),
     f"error doubly-placed-node {CONF}:5 n[01-04]"),
    # Trees and rings
    ("22.05", with_conf("tree", tree().replace("=s2", "=s1")), f"fatal duplicate-switch {CONF}:2"),
    ("22.05", with_conf("tree", tree().replace("=s2", "=S2")), f"fatal unknown-switch {CONF}:5"),
    ("22.05", with_conf("tree", tree().replace("1-4]", "1-4],top")),
     f"fatal switch-cycle {CONF}:5"),
    ("24.11", with_conf("tree", tree() + "SwitchName=s5\n"), f"fatal invalid-switch {CONF}:6"),
    ("24.11", with_conf("tree", tree().replace("top", "t" * 65)), f"fatal invalid-switch {CONF}:5"),
    ("26.05", with_conf("tree", tree(["n[01-05]", *RACKS[1:]])),
     f"warning doubly-placed-node {CONF}:2 n05"),
    ("26.05", with_conf("tree", tree(RACKS[:3]), partitions=SPLIT),
     "error uncovered-node slurm.conf:8 n[13-16]"),
    ("22.05", with_conf("tree", leaves()), "warning partition-spans-fabrics slurm.conf:7"),
    ("26.05", with_conf("ring", rings().replace("r2", "r1")), f"fatal duplicate-ring {CONF}:2"),
    ("26.05", {CONF: rings(["n[01-17]"])}, f"fatal oversized-ring {CONF}:1"),
    # Topology= on partitions and nodes
    ("25.05", with_yaml(YAML_BLOCKS, partitions=PARTITION.replace("\n", " Topology=rack\n")),
     "fatal unknown-partition-topology slurm.conf:7"),
    ("25.05", with_conf("block", blocks(), nodes=placed("default:b4")),
     "error node-repeats-block slurm.conf:7 n16"),
    ("25.11", with_conf("tree", tree(), nodes=placed("default:top")),
     "fatal invalid-node-topology slurm.conf:7 n16"),
    ("26.05", with_yaml(YAML_TORUS, nodes=placed("cubes:t1:0:0:0")),
     "fatal invalid-node-topology slurm.conf:7 n16"),
    ("26.05", with_yaml(YAML_RINGS, nodes=placed("loops:r9:1")),
     "fatal invalid-node-topology slurm.conf:7 n16"),
    # YAML
    ("25.11.5", with_yaml(YAML_FLAT.ljust(8192)), f"fatal page-sized-yaml {YAML}:1"),
    ("25.05", with_yaml("# nothing\n"), f"fatal invalid-yaml {YAML}:1"),
    ("25.05", with_yaml(YAML_BLOCKS.replace("  block:\n", "  blok:\n")),
     f"fatal invalid-yaml {YAML}:3"),
    ("25.05", with_yaml(YAML_BLOCKS.replace("n[05-08]", "[n05]")), f"fatal invalid-yaml {YAML}:9"),
    ("25.05", with_yaml(YAML_BLOCKS + "  flat: true\n"), f"fatal invalid-yaml {YAML}:14"),
    ("25.05", with_yaml(YAML_BLOCKS + "    blocks:\n      - block: b5\n"),
     f"fatal invalid-yaml {YAML}:14"),
    ("25.11", with_yaml(YAML_RINGS), f"fatal invalid-yaml {YAML}:2"),
    ("26.05", with_yaml(YAML_TORUS.replace("01-08", "01-07")), f"fatal invalid-yaml {YAML}:6"),
    ("26.05", with_yaml(YAML_TORUS.replace("13-16", "05-08"), nodes="NodeName=n[01-12]\n"),
     f"fatal doubly-placed-node {YAML}:16 n[05-08]"),
    ("26.05", with_yaml(YAML_BLOCKS.replace("nodes", "node", 1)), f"error ignored-yaml {YAML}:7"),
    ("26.05", with_yaml(YAML_BLOCKS + "        nodes: n[13-16]\n"),
     f"error ignored-yaml {YAML}:14"),
    ("26.05", with_yaml(YAML_BLOCKS + "---\n" + YAML_FLAT), f"error ignored-yaml {YAML}:15"),
    ("25.11", with_yaml(YAML_BLOCKS.replace("b1", '"01"')), f"warning ignored-yaml {YAML}:6"),
    ("26.05", with_yaml(YAML_FLAT + "  owner: me\n"), f"warning ignored-yaml {YAML}:3"),
    ("26.05", with_yaml(YAML_BLOCKS + YAML_FLAT * 2), f"error duplicate-topology {YAML}:16"),
    ("26.05", with_yaml(YAML_TREE + YAML_FLAT), f"warning default-topology {YAML}:1"),
    ("26.05", with_yaml(YAML_BLOCKS + YAML_FLAT + "  cluster_default: yes\n"),
     f"warning default-topology {YAML}:16"),
]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_topology_draws_nothing_above_a_note(tmp_path, name):
    version, files = SOUND[name]
    assert lint(tmp_path, files, version) == []


@pytest.mark.parametrize("version, files, expected", MISTAKES, ids=[m[2] for m in MISTAKES])
def test_one_mistake_gives_one_finding(tmp_path, version, files, expected):
    assert [summary(finding) for finding in lint(tmp_path, files, version)] == [expected]


@pytest.mark.parametrize(
    "written, told, fixed",
    [
        ("n[1-4]", "only the zero padding differs", "n[01-04]"),
        ("N[01-04]", "only the letter case differs", "n[01-04]"),
        ("n[01-02],n03.lan,n04.lan", "only the domain differs", "n[01-04]"),
        ("front", "a NodeSet is not resolved", "n[01-04]"),
    ],
)
def test_a_name_that_nearly_matches_is_explained_and_fixed(tmp_path, written, told, fixed):
    nodes = NODES + "NodeSet=front Nodes=n[01-04]\n"
    [finding] = lint(tmp_path, with_conf("tree", tree([written, *RACKS[1:]]), nodes=nodes), "26.05")
    assert told in finding["message"]
    slurmtopo("lint", tmp_path, "--fix", "--unsafe")
    assert (tmp_path / CONF).read_text() == tree([fixed, *RACKS[1:]])


def test_findings_give_the_evidence_and_the_way_out(tmp_path):
    [spans] = lint(tmp_path, with_conf("tree", leaves(["n[01-10]", "n[11-16]"])), "26.05")
    assert "the largest job that starts has 10 nodes" in spans["effect"]
    [left_out] = lint(tmp_path, with_conf("tree", tree(RACKS[:3]), partitions=SPLIT), "25.11")
    assert left_out["effect"] == "they run no job at all"
    assert "own switch with no parent" in left_out["help"] and "MaxNodes=1" in left_out["help"]


FLOW = "- {topology: t, block: {block_sizes: 4, blocks: {block: b, nodes: ALL}}}\n"
FIXES = [
    (with_conf("tree", blocks()), "slurm.conf", "topology/tree", "topology/block"),
    (with_conf(None, tree()), "slurm.conf", "Cluster", "TopologyPlugin=topology/tree\nCluster"),
    (with_conf("tree", tree(), "TopologyParam=RoutTree\n"), "slurm.conf", "RoutTree", "RouteTree"),
    (with_conf("block", blocks(), nodes=placed("default:b4")), "slurm.conf",
     " Topology=default:b4", ""),
    ({CONF: blocks(SHORT[::-1], None)}, CONF, "BlockName=b1", "BlockSizes=4,8,16\nBlockName=b1"),
    (with_yaml(YAML_BLOCKS.replace("_sizes", "_size")), YAML, "block_size", "block_sizes"),
    (with_yaml(FLOW), YAML, "ALL", '"n[01-16]"'),
]


@pytest.mark.parametrize("files, name, old, new", FIXES, ids=[fix[3] for fix in FIXES])
def test_a_fix_that_changes_scheduling_needs_unsafe(tmp_path, files, name, old, new):
    write_files(tmp_path, files)
    slurmtopo("lint", tmp_path, "--fix")
    assert (tmp_path / name).read_text() == files[name]
    slurmtopo("lint", tmp_path, "--fix", "--unsafe")
    assert (tmp_path / name).read_text() == files[name].replace(old, new)


def test_naming_the_default_that_slurm_takes_is_safe(tmp_path):
    write_files(tmp_path, with_yaml(YAML_FLAT + YAML_TREE))
    assert slurmtopo("lint", tmp_path, "--fix", "--fail-on", "note").code == 0
    marked = "- topology: plain\n  cluster_default: true\n  flat: true\n"
    assert (tmp_path / YAML).read_text() == marked + YAML_TREE


@pytest.mark.parametrize("version", ["24.11", "26.05"])
def test_files_of_other_generators_draw_only_their_real_faults(tmp_path, version):
    captures = sorted(SHARED.glob("captures/topology-files/*.conf"))
    if not captures:
        pytest.skip("the captured files are not here")
    rules = {
        capture.stem: finding["rule"]
        for capture in captures
        for finding in lint(tmp_path, {CONF: capture.read_text()}, version)
    }
    assert rules == {
        "azure-cyclecloud-slurm-block-all-commented": "empty-topology",
        "azure-cyclecloud-slurm-tree-guids": "switch-cycle",
    }
