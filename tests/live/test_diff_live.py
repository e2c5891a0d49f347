"""diff --live against a real controller."""

import pytest

from tests.live.harness import Slurm
from tests.support.paths import write_files
from tests.support.racks import RACKS, SLURM_CONF, TREE, blocks, blocks_yaml

TREE_CONF = SLURM_CONF.replace("/block", "/tree")
SWAPPED = {**RACKS, "r1": "n[01-03,05]", "r2": "n[04,06-08]"}
TREE_YAML = (
    "- topology: fabric\n  cluster_default: false\n  tree:\n    switches:\n"
    "    - switch: top\n      children: s[1-2]\n"
    "    - switch: s1\n      nodes: n[01-08]\n    - switch: s2\n      nodes: n[09-16]\n"
)
FLAT_YAML = "- topology: plain\n  cluster_default: false\n  flat: true\n"


def drift(slurm, files=None):
    write_files(slurm.config, files or {})
    result = slurm.run("slurmtopo diff --live --format json")
    assert result.code in (0, 1), result.err
    assert result.code == bool(result.json()["topologies"])
    return result.json()["topologies"]


def moves(topology):
    return {(move["nodes"], move["from"], move["to"]) for move in topology["moves"]}


def test_a_tree_that_was_edited_has_drifted(install):
    tree = TREE.replace("08]", "08],ghost LinkSpeed=9")
    with Slurm(install, {"slurm.conf": TREE_CONF, "topology.conf": tree}) as slurm:
        slurm.start()
        assert drift(slurm) == []
        moved = tree.replace("01-08", "01-07").replace("09-16", "08-16")
        (topology,) = drift(slurm, {"topology.conf": moved})
        assert moves(topology) == {("n08", "s1", "s2")}
        slurm.check("scontrol reconfigure")
        assert drift(slurm) == []


def test_without_a_controller_there_is_no_answer(install):
    with Slurm(install, {"slurm.conf": TREE_CONF, "topology.conf": TREE}) as slurm:
        result = slurm.run("slurmtopo diff --live")
        assert (result.code, result.out) == (2, "") and "does not answer" in result.err


@pytest.mark.releases(since="24.11")
def test_blocks_drift_by_members_order_and_sizes(install):
    with Slurm(install, {"slurm.conf": SLURM_CONF, "topology.conf": blocks()}) as slurm:
        slurm.start()
        assert drift(slurm) == []
        write_files(slurm.work, {"new": blocks(SWAPPED)})
        assert "n04 moved from r1 to r2" in slurm.run("slurmtopo diff --live new").out
        reordered = blocks({name: RACKS[name] for name in ["r1", "r3", "r4", "r2"]})
        assert drift(slurm, {"topology.conf": reordered})[0]["reordered"] == ["r2"]
        (topology,) = drift(slurm, {"topology.conf": blocks(sizes="4")})
        assert topology["values"] == [{"key": "BlockSizes", "before": "4,8", "after": "4"}]


@pytest.mark.releases(since="24.05")
@pytest.mark.parametrize("count", [1, 3, 4])
def test_levels_that_scontrol_does_not_print_are_no_drift(install, count):
    with Slurm(install) as slurm:
        for sizes in ["", "4", "4,8", "4,16", "4,8,16,32,64", "2,8"]:
            topology = blocks(dict(list(RACKS.items())[:count]), sizes)
            slurm.reset({"slurm.conf": SLURM_CONF, "topology.conf": topology})
            slurm.start()
            assert drift(slurm) == [], sizes


def test_a_first_topology_is_drift_until_it_is_loaded(install):
    with Slurm(install, {"slurm.conf": TREE_CONF.replace("/tree", "/none")}) as slurm:
        slurm.start()
        assert drift(slurm) == []
        (topology,) = drift(slurm, {"slurm.conf": TREE_CONF, "topology.conf": TREE})
        assert (topology["change"], topology["nodes_added"]) == ("added", "n[01-16]")


@pytest.mark.releases(since="25.05")
def test_each_named_topology_is_compared(install):
    files = {"slurm.conf": SLURM_CONF, "topology.yaml": TREE_YAML + blocks_yaml() + FLAT_YAML}
    with Slurm(install, files) as slurm:
        slurm.start()
        assert drift(slurm) == []
        edited = TREE_YAML.replace("09-16", "09-15") + blocks_yaml(SWAPPED)
        found = {topology["name"]: topology for topology in drift(slurm, {"topology.yaml": edited})}
        assert found["racks"]["nodes_moved"] == "n[04-05]"
        assert found["fabric"]["nodes_removed"] == "n16"
        assert found["plain"]["change"] == "removed"


@pytest.mark.releases(since="25.05")
@pytest.mark.parametrize("topology, unit", [(blocks(), "r2"), (TREE, "s2"), (TREE, "top:new")])
def test_nodes_that_place_themselves_are_no_drift(install, topology, unit):
    conf = (TREE_CONF if topology == TREE else SLURM_CONF) + "MaxNodeCount=99\n"
    with Slurm(install, {"slurm.conf": conf, "topology.conf": topology}) as slurm:
        slurm.start()
        created = slurm.run(f"scontrol create NodeName=d1 State=CLOUD Topology=default:{unit}")
        if created.code != 0 and ":" in unit:
            pytest.skip("this release makes no switches for nodes")
        slurm.check(f"scontrol update NodeName=n01 Topology=default:{unit}")
        assert "d1" in slurm.check("scontrol show topology")
        assert drift(slurm) == []


@pytest.mark.releases(since="26.05")
@pytest.mark.parametrize(
    "shape",
    [
        "  ring:\n    rings:\n    - ring: a\n      nodes: n[02,01,03-08]\n",
        "  torus3d:\n    toruses:\n    - name: a\n      dims: {x: 2, y: 2, z: 2}\n"
        "      nodes: n[02,01,03-08]\n      placements:\n      - dims: {x: 1, y: 1, z: 2}\n",
    ],
)
def test_the_members_of_rings_and_toruses_are_compared(install, shape):
    text = "- topology: t\n  cluster_default: true\n" + shape
    with Slurm(install, {"slurm.conf": SLURM_CONF, "topology.yaml": text}) as slurm:
        slurm.start()
        assert drift(slurm) == []
        (topology,) = drift(slurm, {"topology.yaml": text.replace("03-08", "03-07,09")})
        assert (topology["nodes_added"], topology["nodes_removed"]) == ("n09", "n08")
