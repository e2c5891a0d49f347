"""Trees, from a fabric dump and from paths, and conversion between the two formats."""

import pytest

from tests.support.inventories import (
    crusoe, gen, gen_onto, ibnetdiscover, lines, nodes, racks_of, refusal, slurm_conf, table, units,
)
from tests.support.paths import SHARED, write_files
from tests.support.program import slurmtopo

HEADER = "node,spine,leaf"
PATHS = table("n[01-02],s1,l1", "n[03-04],s1,l2", "n[05-06],s2,l3", header=HEADER)
TREE = {
    "l1": nodes(1, 2), "l2": nodes(3, 4), "l3": nodes(5, 6), "s1": ["l1", "l2"], "s2": ["l3"],
}


def tree(inventory, *options, version="25.05"):
    return gen(inventory, "--topology=tree", *options, version=version)


def tree_onto(directory, deployed, inventory, *options, defined="n[01-06]"):
    files = {"slurm.conf": slurm_conf(defined), "topology.conf": deployed}
    return gen_onto(directory, files, inventory, *options)


def test_separate_fabrics_get_a_common_root_only_when_asked():
    result = tree(PATHS)
    assert units(result.out) == TREE and "no job can span the 2 separate fabrics" in result.err
    assert units(tree(PATHS, "--root=core").out) == {**TREE, "core": ["s1", "s2"]}


def test_domains_are_the_leaves_where_there_are_no_switches():
    assert units(tree(crusoe(racks_of(2, "a", "b"))).out) == {"a": nodes(1, 2), "b": nodes(3, 4)}


def test_slow_nodes_get_one_switch_each(tmp_path):
    files = {"slurm.conf": slurm_conf("n[01-06],slow[1-2]")}
    assert "the tree lacks 2 nodes" in gen_onto(tmp_path, files, PATHS, "--topology=tree").err
    options = ["--topology=tree", "--root=core", "--alone=n06", "--alone-unlisted"]
    first = gen_onto(tmp_path, files, PATHS, *options).out
    alone = {f"alone-{name}": [name] for name in ("n06", "slow1", "slow2")}
    assert units(first) == {**TREE, "l3": ["n05"], "core": ["s1", "s2"], **alone}
    assert gen_onto(tmp_path, {"topology.conf": first}, PATHS, *options).out == first


def test_an_option_that_shapes_another_kind_is_named():
    racks = table("n01,a", "n02,b")
    assert "--alone has no effect" in gen(racks, "--alone=n01").err
    assert "--block-sizes has no effect" in tree(racks, "--block-sizes=1").err
    assert "only the format" in gen("BlockName=a Nodes=n1\n", "--block-sizes=1").err
    assert "no effect" not in gen(racks, "--topology=block,tree", "--root=r", "--order=name").err


def test_switch_names_are_unique_short_and_safe():
    long = "ocid1.block.oc1.." + "a" * 60
    rows = ["n1,h1,leaf", "n2,h2,leaf", f"n3,h2,{long}0123456789x", "n4,h2,a b", "n5,h2,a#b"]
    result = tree(table(*rows, "n6,h2,x" + "9" * 25, "n7,h2,", header=HEADER))
    name_of = {members[0]: name for name, members in units(result.out).items()}
    assert [name_of[f"n{at}"] for at in (1, 2, 3, 4, 7)] == [
        "h1-leaf", "h2-leaf", "0123456789x", "h2-a_b", "h2-nodes",
    ]
    assert name_of["n5"].startswith("a_b-") and name_of["n6"].startswith("x" + "9" * 25 + "-")


@pytest.mark.parametrize(
    "rows",
    [
        ["n01,s1,l1", "n[03-04],s1,l2", "n[05-06],s2,l3"],
        ["n[01-02],s1,l1", "n[03-04],s1,l2"],
        ["n01,s1,l1", "n02,s1,", "n[03-04],s1,l2", "n[05-06],s2,l3"],
    ],
    ids=["a node", "a fabric", "a leaf's name"],
)
def test_what_is_missing_from_the_inventory_changes_no_byte(tmp_path, rows):
    first = tree(PATHS, "--root=core").out
    assert tree_onto(tmp_path, first, table(*rows, header=HEADER)).out == first


def test_a_hand_written_tree_keeps_its_names_root_and_second_spine(tmp_path):
    deployed = (
        "SwitchName=top Switches=left,twin,right\nSwitchName=left Switches=a,b LinkSpeed=5\n"
        "SwitchName=twin Switches=a,b\nSwitchName=right Switches=c\nSwitchName=a Nodes=n[01-02]\n"
        "SwitchName=b Nodes=n[03-04]\nSwitchName=c Nodes=n[05-06]\n"
    )
    assert lines(tree_onto(tmp_path, deployed, PATHS)) == deployed.splitlines()


def test_moves_are_followed_and_empty_switches_go(tmp_path):
    moved = table('"n[01-02,05]",s1,l1', "n[03-04],s3,l2", header=HEADER)
    result = tree_onto(tmp_path, tree(PATHS).out, moved, defined="n[01-05]")
    assert units(result.out) == {
        "l1": ["n01", "n02", "n05"], "l2": nodes(3, 4), "s1": ["l1"], "s3": ["l2"],
    }


def adapters(*names):
    return [f"{name} mlx5_0" for name in names]


RAILS = ibnetdiscover(
    {
        "a1": adapters("n01", "n02", "ufm") + ["Mellanox Technologies Aggregation Node"],
        "a2": adapters("n01", "n02", "localhost"),
        "b1": adapters("n03", "n04", "ufm", "localhost"),
        "b2": adapters("n03") + ["MT4129 ConnectX7   Mellanox Technologies"],
    },
    [("a1", "s1"), ("b1", "s1"), ("a2", "s2"), ("b2", "s2"), ("b2", "s2"), ("s2", "s2")],
)


def test_rails_merge_and_a_host_in_two_racks_does_not_join_them():
    result = gen("ibwarn: [1] mad_rpc: timed out\n" + RAILS)
    assert units(result.out) == {"a1": ["n01", "n02", "ufm"], "b1": nodes(3, 4), "s1": ["a1", "b1"]}
    assert "left out 2 adapters with no host name" in result.err


def test_a_dump_gives_only_the_nodes_of_slurm_conf_by_default(tmp_path):
    files = {"slurm.conf": slurm_conf("n[01-04]")}
    result = gen_onto(tmp_path, files, RAILS)
    assert units(result.out)["a1"] == nodes(1, 2) and "does not define: ufm" in result.err
    assert "ufm" in units(gen_onto(tmp_path, files, RAILS, "--keep-undefined").out)["a1"]
    blocks = gen_onto(tmp_path, files, RAILS, "--topology=block")
    assert list(units(blocks.out).values()) == [nodes(1, 2), nodes(3, 4)]
    assert "has no NVLink domains" in blocks.err


def test_a_dump_and_a_list_of_domains_merge(tmp_path):
    write_files(tmp_path, {"fabric": RAILS, "racks": table("n[01-02],z", "n[03-04],y")})
    result = slurmtopo("gen", "fabric", "racks", cwd=tmp_path)
    assert units(result.out) == {"block01": nodes(1, 2), "block02": nodes(3, 4)}


def test_three_levels_with_a_host_on_a_spine():
    hosts = {f"l{at}": adapters(*nodes(2 * at - 1, 2 * at)) for at in range(1, 5)}
    cables = [("l1", "s1"), ("l2", "s1"), ("l3", "s2"), ("l4", "s2"), ("s1", "c"), ("s2", "c")]
    found = units(gen(ibnetdiscover({**hosts, "s1": adapters("store")}, cables)).out)
    assert found["c"] == ["s1", "s2"]
    assert (found["s1"], found["s2"]) == (["l1", "l2", "s1-nodes"], ["l3", "l4"])


def pods(off="", unplugged=""):
    """Three pods of two racks. `off` racks have no hosts, and `unplugged` ones no leaf either."""
    racks = [at for at in range(1, 7) if str(at) not in unplugged]
    hosts = {f"l{at}": adapters(*nodes(at, at)) for at in racks if str(at) not in off}
    cables = [(f"l{at}", f"s{(at + 1) // 2}") for at in racks]
    return ibnetdiscover(hosts, cables + [(f"s{at}", "top") for at in (1, 2, 3)])


@pytest.mark.parametrize("how", ["off", "unplugged"])
@pytest.mark.parametrize("racks", ["1", "12", "246", "1234", "23456"])
def test_racks_that_a_dump_lacks_change_no_byte(tmp_path, how, racks):
    first = gen(pods()).out
    assert tree_onto(tmp_path, first, pods(**{how: racks})).out == first


def test_a_leaf_with_no_hosts_is_not_taken_for_the_core():
    assert units(gen(pods(off="1")).out)["top"] == ["s1", "s2", "s3"]


def test_each_separate_fabric_is_only_as_high_as_it_needs_to_be():
    hosts = {"l1": adapters("n01"), "l2": adapters("n02"), "lone": adapters("n03")}
    found = units(gen(ibnetdiscover(hosts, [("l1", "s"), ("l2", "s")])).out)
    assert found == {"l1": ["n01"], "l2": ["n02"], "lone": ["n03"], "s": ["l1", "l2"]}


def test_a_dump_that_is_cut_short_is_refused():
    assert "cut short" in refusal(gen(RAILS[: RAILS.rindex("vendid")]))


DUMPS = SHARED / "captures/ibnetdiscover"


@pytest.mark.skipif(not DUMPS.exists(), reason="the real captures are absent")
def test_real_dumps():
    result = gen("", DUMPS / "gb200-8-racks-4-rails.txt", "--include=*-dgx-*")
    *leaves, root = units(result.out).values()
    assert [len(leaf) for leaf in leaves] == [10, 11, 18, 17, 18, 15, 16, 14] and len(root) == 8
    assert all(len({name[:-4] for name in leaf}) == 1 for leaf in leaves)
    assert "109 adapters with no host name" in result.err
    for name, hosts, groups in ("qdr-144-hosts.txt", 144, 7), ("two-switches-error-line.txt", 5, 2):
        *leaves, root = units(gen("", DUMPS / name).out).values()
        assert (sum(map(len, leaves)), len(root)) == (hosts, groups)


BOTH = table("n[01-02],d1,s1,l1", "n[03-04],d2,s1,l2", header="node,domain,spine,leaf")


def test_block_and_tree_together_are_both_kept_up_to_date(tmp_path):
    first = gen(BOTH, "--topology=tree,block", "--topology-name=fabric,racks")
    assert [line for line in lines(first) if "topology" in line or "default" in line] == [
        "- topology: fabric", "  cluster_default: true",
        "- topology: racks", "  cluster_default: false",
    ]
    grown = gen_onto(tmp_path, {"topology.yaml": first.out}, BOTH + "n[05-06],d3,s1,l3\n")
    assert grown.out.count("nodes: n[05-06]") == 2
    assert "cannot hold both" in refusal(gen(BOTH, "--topology=block,tree", "--format=conf"))


def test_blocks_replace_a_hand_written_tree_with_a_warning(tmp_path):
    result = tree_onto(tmp_path, "SwitchName=s Nodes=n[01-06]\n", BOTH)
    assert list(units(result.out)) == ["block01", "block02"]
    assert "replaces the deployed tree" in result.err


@pytest.mark.parametrize(
    "conf",
    [
        "# Head.\n\n# One.\nBlockName=1 Nodes=n[1-2]  # near\nBlockName=no\nBlockSizes=2,4\n",
        "# Nodes in block 1\nBlockName=a:b Nodes=n1,n3\n",
        "SwitchName=top Switches=s[1-2]\nSwitchName=s1 Nodes=n1\nSwitchName=s2 Nodes=n2\n# End.\n",
        "RingName=r Nodes=n[3,1,2]\n",
    ],
)
def test_conf_to_yaml_and_back(conf):
    as_yaml = gen(conf, version="26.05")
    assert lines(as_yaml)[:3] == ["---", "- topology: default", "  cluster_default: true"]
    back = gen(as_yaml.out, version="26.05")
    assert sorted(back.out.splitlines()) == sorted(conf.splitlines())
    assert list(units(back.out)) == list(units(conf))


def test_a_name_that_yaml_would_change_is_refused():
    assert "'01' is read as '1'" in refusal(gen("BlockName=01 Nodes=n1\n"))
    numbered = gen(table("n1,1,01", "n2,1,02", header=HEADER), "--topology=tree", "--format=yaml")
    assert "        children: switch[01-02]" in lines(numbered)


def test_a_fault_in_a_file_to_convert_is_reported_under_its_own_name(tmp_path):
    write_files(tmp_path, {"old.conf": "BlockName=a Nodes=n[1\n"})
    assert "error: old.conf:1:" in refusal(slurmtopo("gen", "old.conf", cwd=tmp_path))


def test_yaml_never_fills_a_page_exactly():
    conf = "#\nBlockName=a Nodes=n1\n"
    filled = conf.replace("#", "#" * (1 + 4096 - len(gen(conf).out)))
    result = gen(filled)
    assert (result.code, len(result.out)) == (0, 4097)


def test_what_topology_conf_cannot_hold_is_refused():
    both = gen(BOTH, "--topology=block,tree").out
    assert "has 2 topologies" in refusal(gen(both))
    assert list(units(gen(both, "--topology-name=tree").out)) == ["l1", "l2", "s1"]
    assert "cannot hold a flat" in refusal(gen("- topology: plain\n  flat: true\n"))
    assert "holds no such topology" in refusal(gen("BlockName=b Nodes=n1\n", "--topology=tree"))
    assert "defined twice" in refusal(gen("BlockName=b Nodes=n1\nBlockName=b Nodes=n2\n"))
