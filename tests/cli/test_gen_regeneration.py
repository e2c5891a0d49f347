"""gen keeps what is deployed."""

import json

import pytest

from tests.support.inventories import (
    crusoe, gen, gen_onto, lines, nodes, racks_of, refusal, slurm_conf, units,
)
from tests.support.paths import DATA, write_files
from tests.support.program import slurmtopo

RACKS = racks_of(4, "b", "c", "d")
CONF = slurm_conf("n[01-20]", "TopologyPlugin=topology/block")
BY_HAND = """\
# Hall A, by the network team.

BlockSizes=4,16  # two levels
# Next to the door.
BlockName=door Nodes=n[09-10],n11,n12  # loud
#BlockName=old Nodes=n[90-93]

BlockName=window Nodes=n[01-04]
BlockName=middle Nodes=n[05-08]
# The end.
"""


@pytest.fixture(scope="module")
def first():
    return gen(crusoe(RACKS)).out


def again(tmp_path, deployed, racks, *options, conf=CONF, version="25.05"):
    files = {"slurm.conf": conf, "topology.conf": deployed}
    return gen_onto(tmp_path, files, crusoe(racks), *options, version=version)


def without_marks(text):
    return "".join(line for line in text.splitlines(True) if "slurmtopo: domain=" not in line)


@pytest.mark.parametrize("version", ["24.11", "25.05"])
@pytest.mark.parametrize(
    "running, missing",
    [
        ({**RACKS, "b": nodes(2, 4)}, "1 node that the inventory lacks: n01"),
        ({"b": RACKS["b"], "d": RACKS["d"]}, "4 nodes that the inventory lacks: n[05-08]"),
    ],
)
def test_stopped_vms_change_no_byte(tmp_path, first, running, missing, version):
    result = again(tmp_path, first, running, version=version)
    assert result.out == first and missing in result.err


def test_a_stopped_vm_that_is_listed_with_only_its_pod_stays(tmp_path, first):
    vms = json.loads(crusoe(RACKS, pod_id="p"))
    del vms[5]["nvlink_domain_id"]
    files = {"slurm.conf": CONF, "topology.conf": first}
    assert gen_onto(tmp_path, files, json.dumps(vms)).out == first


def test_a_rack_that_sorts_first_goes_last_under_a_new_name(tmp_path, first):
    grown = units(again(tmp_path, first, {"a": nodes(13, 16), **RACKS}).out)
    assert list(grown.items()) == [*units(first).items(), ("block04", nodes(13, 16))]
    fresh = units(again(tmp_path, first, {"a": nodes(13, 16), **RACKS}, "--fresh").out)
    assert fresh["block01"] == nodes(13, 16)


def test_the_id_beats_shared_nodes(tmp_path, first):
    swapped = units(again(tmp_path, first, {**RACKS, "b": RACKS["c"], "c": RACKS["b"]}).out)
    assert (swapped["block01"], swapped["block02"]) == (RACKS["c"], RACKS["b"])


def test_new_ids_are_matched_by_shared_nodes(tmp_path, first):
    result = again(tmp_path, first, racks_of(4, "z", "y", "x"))
    assert without_marks(result.out) == without_marks(first)
    assert "domain=z\nBlockName=block01" in result.out


def test_one_vm_in_a_new_rack_does_not_take_its_old_block_along(tmp_path, first):
    result = again(tmp_path, first, {"c": RACKS["c"], "d": RACKS["d"], "new": ["n01"]})
    assert (units(result.out)["block01"], units(result.out)["block04"]) == (nodes(2, 4), ["n01"])


def test_adopting_a_hand_written_file_only_adds_marks(tmp_path):
    adopted = again(tmp_path, BY_HAND, RACKS)
    assert (without_marks(adopted.out), adopted.err) == (BY_HAND, "")
    assert again(tmp_path, adopted.out, RACKS).out == adopted.out


def test_a_file_without_sizes_gets_them_only_if_its_base_size_would_change(tmp_path):
    deployed = "BlockName=x Nodes=n[01-04]\nBlockName=y Nodes=n[05-08]\n"
    assert without_marks(again(tmp_path, deployed, racks_of(4, "b", "c")).out) == deployed
    result = again(tmp_path, deployed, {"b": nodes(1, 3), "c": nodes(5, 8)}, "--prune")
    assert lines(result)[-1] == "BlockSizes=4,8,16,32,64"


def test_a_swapped_tray_leaves_the_rack_over_full(tmp_path, first):
    swapped = {**RACKS, "b": [*nodes(1, 3), "n20"]}
    result = again(tmp_path, first, swapped)
    assert units(result.out)["block01"] == [*nodes(1, 4), "n20"]
    assert "over-full for a rack of 4: block01 (5 nodes with n04)" in result.err
    assert units(again(tmp_path, first, swapped, "--prune").out)["block01"] == swapped["b"]


def test_a_rack_gone_from_both_keeps_its_place_where_the_release_allows(tmp_path, first):
    conf, left = slurm_conf("n[01-04,09-12]"), {"b": RACKS["b"], "d": RACKS["d"]}
    result = again(tmp_path, first, left, conf=conf)
    assert units(result.out) == {"block01": RACKS["b"], "block02": [], "block03": RACKS["d"]}
    assert "dropped 4 nodes that neither the inventory nor slurm.conf has" in result.err
    assert again(tmp_path, result.out, RACKS).out == first
    old = again(tmp_path, first, left, conf=conf, version="24.11")
    assert list(units(old.out)) == ["block01", "block03"]
    pruned = again(tmp_path, first, left, "--prune").out
    assert list(units(pruned)) == ["block01", "block03"]
    assert list(units(again(tmp_path, pruned, RACKS).out)) == ["block01", "block03", "block04"]


def test_the_comments_above_a_pruned_block_survive(tmp_path):
    pruned = again(tmp_path, BY_HAND, racks_of(4, "b", "c"), "--prune").out
    assert "door" not in units(pruned) and "# Next to the door.\n#BlockName=old" in pruned


def test_dynamic_nodes_stay_and_need_no_definition(tmp_path, first):
    conf = slurm_conf("login", "MaxNodeCount=100")
    result = again(tmp_path, first, {**RACKS, "b": nodes(2, 4)}, conf=conf)
    assert result.out == first and "does not define" not in result.err


def test_a_node_that_slurm_conf_lacks(tmp_path, first):
    conf, grown = slurm_conf("n[01-12]"), {**RACKS, "e": nodes(13, 16)}
    result = again(tmp_path, first, grown, conf=conf)
    assert units(result.out)["block04"] == nodes(13, 16) and "NodeName=n[13-16]" in result.err
    assert "--only-defined" in refusal(again(tmp_path, first, grown, conf=conf, version="24.11"))
    result = again(tmp_path, first, grown, "--only-defined", conf=conf, version="24.11")
    assert result.out == first and "n[13-16]" in result.err
    assert "needs a slurm.conf" in refusal(gen(crusoe(grown), "--only-defined"))


def test_nodes_that_place_themselves_are_not_written_a_second_time(tmp_path):
    conf = slurm_conf("n[05-12]", "NodeName=n[01-04] Topology=default:own")
    result = again(tmp_path, "BlockName=own\nBlockSizes=4\n", RACKS, "--prune", conf=conf)
    assert units(result.out) == {"own": [], "block02": RACKS["c"], "block03": RACKS["d"]}


@pytest.mark.parametrize(
    "kept",
    [
        "# slurmtopo: keep\nBlockName=mine Nodes=n[01-03],gone\n",
        "BlockName=mine Nodes=n[01-03],gone  # slurmtopo: keep, n04 is on loan\n",
    ],
)
def test_a_hand_kept_block_stays_as_it_is(tmp_path, kept):
    result = again(tmp_path, kept + "BlockSizes=4\n", RACKS, "--prune")
    assert result.out.startswith(kept) and "hand-kept block's rack: n04" in result.err
    assert list(units(result.out).values())[1:] == [RACKS["c"], RACKS["d"]]


def test_a_new_rack_takes_the_place_of_the_last_spacer(tmp_path):
    padded = gen(crusoe(RACKS), "--block-sizes=4,8").out
    assert again(tmp_path, padded, RACKS, "--prune").out == padded
    grown = again(tmp_path, padded, {**RACKS, "a": nodes(13, 16)}).out
    assert list(units(grown)) == ["block01", "block02", "block03", "block04"]
    more = again(tmp_path, grown, {**RACKS, "a": nodes(13, 16), "e": nodes(17, 20)}).out
    assert list(units(more))[4:] == ["block05", "spacer01"]


def test_included_blocks_are_taken_in(tmp_path):
    write_files(tmp_path, {"more.conf": "# More.\nBlockName=y Nodes=n[05-08]\n"})
    deployed = "BlockName=x Nodes=n[01-04]\nInclude more.conf\nBlockSizes=4\n"
    result = again(tmp_path, deployed, RACKS)
    assert list(units(result.out)) == ["x", "y", "block03"] and "# More.\n" in result.out


OTHER = """\
- topology: slow   # the old fabric
  cluster_default: false
  tree:
      switches:
      # One leaf.
      - {switch: s1, nodes: "n[13-20]"}  # flow
"""


def test_yaml_keeps_its_format_comments_and_other_topologies(tmp_path):
    racks = (
        "# Ours.\n- topology: racks\n  cluster_default: true\n  block:\n    blocks:\n"
        "    # First.\n    - block: one\n      nodes: n[01-04]  # near\n    block_sizes: [4]\n"
    )
    files = {"slurm.conf": CONF, "topology.yaml": OTHER + racks + "# Last.\n"}
    result = gen_onto(tmp_path, files, crusoe(RACKS))
    assert result.out.startswith("---\n" + OTHER + "# Ours.\n- topology: racks\n")
    assert "# First.\n      # slurmtopo: domain=b\n      - block: one  # near\n" in result.out
    assert result.out.endswith("nodes: n[09-12]\n    block_sizes: [4]\n# Last.\n")
    assert gen_onto(tmp_path, {"topology.yaml": result.out}, crusoe(RACKS)).out == result.out


def test_output_into_a_config_repo_takes_that_directory_for_the_deployed_one(tmp_path):
    repo = write_files(tmp_path / "repo", {"slurm.conf": CONF, "topology.conf": BY_HAND})
    etc = write_files(tmp_path / "etc", {"slurm.conf": CONF, "topology.conf": "BlockName=e\n"})
    env = {"SLURM_CONF": str(etc / "slurm.conf")}
    assert slurmtopo("gen", "-o", repo / "topology.conf", stdin=crusoe(RACKS), env=env).code == 0
    assert without_marks((repo / "topology.conf").read_text()) == BY_HAND
    draft = write_files(tmp_path, {"draft.conf": BY_HAND}) / "draft.conf"
    assert gen(crusoe(RACKS), "-o", draft).code == 0 and "door" in units(draft.read_text())
    assert gen(crusoe(RACKS), "-o", draft, "-C", etc).code == 0 and "e" in units(draft.read_text())


def test_a_file_that_the_shell_has_emptied_draws_a_warning(tmp_path):
    assert "use -o instead" in " ".join(again(tmp_path, "", RACKS).err.split())


def test_stored_marks_are_still_read(tmp_path):
    stored = (DATA / "marks-topology.conf").read_text()
    racks = {"hall 1/é": nodes(5, 8), "plain-id": nodes(1, 4), "loan": ["n13"]}
    expected = stored.replace("a Nodes=n[01-04]", "a Nodes=n[05-08]")
    expected = expected.replace("b Nodes=n[05-08]", "b Nodes=n[01-04]")
    assert again(tmp_path, stored, racks, "--prune").out == expected
