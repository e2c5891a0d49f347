"""A real slurmctld loads each kind of gen's output, and schedules as gen means it to."""

import re

import pytest

from tests.live.harness import Slurm
from tests.support.inventories import crusoe, expand, gen, nodes, racks_of, slurm_conf, table

HEADER = "node,domain,spine,leaf"
# Two spines with three racks of two nodes each.
ROWS = [f"n{at + 1:02},d{at // 2},s{at // 6},l{at // 2}" for at in range(12)]
FABRIC = table(*ROWS, header=HEADER)


def sandbox(install, inventory, *options, plugin=None, more=""):
    """With gen's output as topology.conf for `plugin`, else as topology.yaml."""
    result = gen(inventory, *options, version=install.version)
    assert result.code == 0, result.err
    plugin_line = f"TopologyPlugin=topology/{plugin}" if plugin else ""
    conf = slurm_conf("n[01-12]", "MessageTimeout=100", plugin_line, more)
    name = "topology.conf" if plugin else "topology.yaml"
    return Slurm(install, {"slurm.conf": conf, name: result.out})


def shown(slurm, topology=""):
    pattern = r"^(?:Block|Switch)Name=(\S+) .*?Nodes=(\S*)"
    return dict(re.findall(pattern, slurm.check(f"scontrol show topology {topology}"), re.M))


@pytest.mark.releases(since="23.11")
def test_blocks_load_and_hold_a_job(install):
    with sandbox(install, crusoe(racks_of(4, "c", "b", "a")), plugin="block") as slurm:
        slurm.start(idle=True)
        assert shown(slurm)["block01"] == "n[09-12]"
        assert slurm.allocate("-N1")
        assert slurm.allocate("-N4") in ("n[01-04]", "n[05-08]", "n[09-12]")


@pytest.mark.releases(since="24.05")
@pytest.mark.parametrize(
    "inventory, sizes",
    [
        (crusoe(racks_of(4, "a", "b", "c")), "4,8"),
        *((FABRIC, sizes) for sizes in ("2,8", "2,4", "2,4,8")),
    ],
    ids=["last rack", "spacers", "no spacers", "three levels"],
)
def test_one_job_can_have_every_rack(install, inventory, sizes):
    with sandbox(install, inventory, "--block-sizes", sizes, plugin="block") as slurm:
        slurm.start(idle=True)
        assert slurm.allocate("-N12") == "n[01-12]"


@pytest.mark.releases(since="25.05")
def test_spacers_keep_a_job_under_one_spine(install):
    with sandbox(install, FABRIC, "--block-sizes=2,8", plugin="block") as slurm:
        slurm.start(idle=True)
        assert slurm.allocate("-w n01")
        assert slurm.allocate("-N6") == "n[07-12]"


def test_a_tree_with_odd_names_separate_fabrics_and_slow_nodes(install):
    leaves = ["1", "a b", "x" + "9" * 25, "ocid1." + "z" * 80, "leaf01-ib", "leaf02-ib"]
    rows = (f"n{at + 1:02},d,s{at // 6},{leaves[at // 2]}" for at in range(12))
    options = ["--topology=tree", "--alone=n[11-12]"]
    with sandbox(install, table(*rows, header=HEADER), *options, plugin="tree") as slurm:
        slurm.start(idle=True)
        assert (shown(slurm)["s0"], shown(slurm)["s1"]) == ("n[01-06]", "n[07-10]")
        assert slurm.allocate("-N7") is None and slurm.allocate("-w n[11-12]") is None
        assert slurm.allocate("-w n12") == "n12" and slurm.allocate("-N6") == "n[01-06]"


@pytest.mark.releases(since="25.05")
def test_yaml_serves_two_partitions(install):
    options = ["--topology=block,tree", "--block-sizes=2,8", "--block-name=b.{n:03}"]
    more = "PartitionName=wide Nodes=ALL Topology=tree"
    with sandbox(install, FABRIC, *options, more=more) as slurm:
        slurm.start(idle=True)
        assert shown(slurm, "block")["b.001"] == "n[01-02]"
        assert shown(slurm, "tree")["s1"] == "n[07-12]"
        assert slurm.allocate("-p wide -N7") is None
        assert expand(slurm.allocate("-N12")) == nodes(1, 12)


@pytest.mark.releases(since="25.05")
@pytest.mark.parametrize("kind", ["block", "tree"])
def test_a_conversion_shows_the_same_topology(install, kind):
    options = ["--topology", kind, "--block-sizes=2,8", "--exclude=n12"]
    conf = gen(FABRIC, *options).out
    views = []
    for slurm in sandbox(install, FABRIC, *options, plugin=kind), sandbox(install, conf):
        with slurm:
            slurm.start()
            # Slurm does not use LinkSpeed, and its default differs between the formats.
            views.append(re.sub(r"LinkSpeed=\d+", "", slurm.check("scontrol show topology")))
    assert views[0] == views[1] != ""
