import json

import pytest

from tests.support.paths import DATA, write_files
from tests.support.program import slurmtopo

CASES = {case["name"]: case["files"] for case in json.loads((DATA / "configs.json").read_text())}
RULES = {"impossible-job-size", "stranded-racks", "weights-split-job", "block-overrides-weights"}


def findings(directory):
    return slurmtopo("lint", directory, "--format=json").json()["findings"]


def racks(directory, count, sizes, last=18):
    lists = [f"r{rack:02}n[01-{18 if rack < count else last:02}]" for rack in range(1, count + 1)]
    topology = "".join(f"BlockName=b{index} Nodes={nodes}\n" for index, nodes in enumerate(lists))
    slurm_conf = (
        "ClusterName=c\nSlurmctldHost=head\nTopologyPlugin=topology/block\n"
        f"NodeName={','.join(lists)} Weight=7\nPartitionName=p Nodes=ALL Default=YES\n"
    )
    return write_files(directory, {"slurm.conf": slurm_conf, "topology.conf": topology + sizes})


@pytest.mark.parametrize(
    "name, rule, level, evidence",
    [
        ("block/all-short", "impossible-job-size", "note", "jobs of 4, 7-8, 10-12 nodes"),
        ("block/empty-blocks-between", "impossible-job-size", "warning", "jobs of 5-8 nodes"),
        ("block/incomplete-last-group", "stranded-racks", "warning", "has 8 of its 12 nodes"),
        ("block/weights-across-blocks", "block-overrides-weights", "warning", "n[01-02] of weight"),
        ("tree/weights-split-a-job", "weights-split-job", "warning", "-N 3 gets n[01-02,05]"),
    ],
)
def test_one_finding_with_its_evidence(tmp_path, name, rule, level, evidence):
    (found,) = [one for one in findings(write_files(tmp_path, CASES[name])) if one["rule"] in RULES]
    assert (found["rule"], found["level"]) == (rule, level)
    assert evidence in found["message"] + found["effect"]


@pytest.mark.parametrize(
    "name",
    [
        "block/how-to",
        "block/spares",
        "block/uncovered",
        "block/weights-rank-blocks",
        "block/incomplete-last-group-covered",
        "tree/equal-weights",
        "weights/no-topology",
    ],
)
def test_no_word(tmp_path, name):
    assert not RULES & {one["rule"] for one in findings(write_files(tmp_path, CASES[name]))}


@pytest.mark.parametrize("sizes", ["BlockSizes=18\n", "BlockSizes=18,36\n", ""])
def test_a_rack_one_node_short_draws_one_finding(tmp_path, sizes):
    assert [one["rule"] for one in findings(racks(tmp_path, 10, sizes, last=17))] == ["short-block"]


def test_without_sizes_the_racks_after_the_sixteenth_are_stranded(tmp_path):
    (found,) = findings(racks(tmp_path, 17, ""))
    assert (found["rule"], found["nodes"]) == ("stranded-racks", "r17n[01-18]")


def test_the_fix_frees_stranded_racks(tmp_path):
    racks(tmp_path, 5, "BlockSizes=18,36 # pairs\n")
    assert slurmtopo("show", "capacity", "-C", tmp_path, "-N90").code == 1
    slurmtopo("lint", tmp_path, "--fix", "--unsafe")
    assert (tmp_path / "topology.conf").read_text().endswith("BlockSizes=18,36,144 # pairs\n")
    assert slurmtopo("show", "capacity", "-C", tmp_path, "-N90").code == 0
    assert findings(tmp_path) == []
