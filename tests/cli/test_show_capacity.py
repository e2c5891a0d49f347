import json
import re

import pytest

from tests.support.paths import DATA, ROOT, write_files
from tests.support.program import slurmtopo

PLAIN_JOB = re.compile(r"(-p \w+ )?-N\d+( --segment=\d+)?")
RECORDED = [case for case in json.loads((DATA / "configs.json").read_text()) if "jobs" in case]
NOT_MODELLED = {"ring/two", "yaml/torus"}
RACKS = ROOT / "examples/racks"


def capacity(directory, *arguments):
    return slurmtopo("show", "capacity", "-C", directory, *arguments)


def summary(directory, *arguments):
    return capacity(directory, "--format=json", *arguments).json()["partitions"][0]


def ranges(sizes):
    return [(size["from"], size["to"]) for size in sizes]


def blocks(directory, sizes, levels, partition="", settings=""):
    lists = [f"r{rack}n[1-{size}]" if size else "" for rack, size in enumerate(sizes)]
    lines = [f"BlockName=b{n} {nodes and 'Nodes='}{nodes}\n" for n, nodes in enumerate(lists)]
    slurm_conf = (
        "ClusterName=c\nSlurmctldHost=head\nTopologyPlugin=topology/block\n"
        f"NodeName={','.join(filter(None, lists))} CPUs=4\n{settings}\n"
        f"PartitionName=p Nodes=ALL Default=YES {partition}\n"
    )
    topology = "".join(lines) + f"BlockSizes={levels}\n"
    return write_files(directory, {"slurm.conf": slurm_conf, "topology.conf": topology})


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case["name"])
def test_agrees_with_each_recorded_job(tmp_path, case):
    write_files(tmp_path, case["files"])
    for release, verdict in case["verdicts"].items():
        for options, nodes in verdict.get("jobs", {}).items():
            if not PLAIN_JOB.fullmatch(options):
                continue
            result = capacity(tmp_path, "--slurm-version", release, *options.split())
            if case["name"] in NOT_MODELLED and result.code == 2:
                assert "does not model" in result.out
            else:
                assert result.code == (0 if nodes else 1), f"{release} {options}\n{result.out}"


def test_sizes_are_not_monotonic(tmp_path):
    partition = summary(blocks(tmp_path, [3, 3, 3, 3], "4"))
    assert partition["largest_job"] == 9
    assert ranges(partition["possible_sizes"]) == [(1, 3), (5, 6), (9, 9)]
    assert ranges(partition["impossible_sizes"]) == [(4, 4), (7, 8), (10, 12)]


def test_segments_and_the_recommendation(tmp_path):
    blocks(tmp_path, [18] * 4, "18,36")
    assert summary(tmp_path)["recommended_segment"] == 16
    partition = summary(tmp_path, "--down", "r[0-3]n1")
    uses = {use["segment"]: (use["usable"], use["stranded"]) for use in partition["segments"]}
    assert [uses[size] for size in (16, 17, 18, 36)] == [(64, 4), (68, 0), (0, 68), (0, 68)]
    assert partition["recommended_segment"] == 16
    assert summary(tmp_path, "--down", "r[0-2]n[1-3]")["recommended_segment"] == 8
    assert summary(tmp_path, "--slurm-version=25.05")["segments"][-1]["segment"] == 18


@pytest.mark.parametrize(("rack", "segment"), [(1, 1), (4, 2), (9, 8), (16, 8), (36, 32)])
def test_the_recommended_segment_survives_nodes_that_fail(tmp_path, rack, segment):
    assert summary(blocks(tmp_path, [rack] * 2, str(rack)))["recommended_segment"] == segment


def test_segments_above_the_base_size_are_listed_without_aggregates(tmp_path):
    uses = summary(blocks(tmp_path, [18] * 4, "18"))["segments"][18:]
    assert [(use["segment"], use["usable"]) for use in uses] == [
        (32, 64), (36, 72), (64, 64), (72, 72)
    ]


def test_one_job_is_split_over_racks():
    answer = summary(RACKS, "--nodes=32", "--segment=16", "--down=block{rack2}")
    assert answer["fits"] and answer["unavailable"] == "n[019-035]"
    assert [(share["name"], share["node_count"]) for share in answer["split"]] == [
        ("rack3", 16),
        ("rack4", 16),
    ]


def test_states_in_slurm_conf_count(tmp_path):
    settings = "DownNodes=r0n1 Reason=fan\nNodeName=later State=FUTURE"
    blocks(tmp_path, [4, 4], "4", settings=settings)
    assert summary(tmp_path)["unavailable"] == "later,r0n1"
    result = capacity(blocks(tmp_path, [4, 4], "4", "State=DOWN"), "-N1")
    assert result.code == 1 and "State=DOWN" in result.out


def test_one_job_goes_to_the_default_partition():
    fabric = ROOT / "examples/fabric"
    assert summary(fabric, "-N5")["name"] == "main"
    assert capacity(fabric, "-N5", "-p", "old").code == 1
    assert capacity(fabric, "-N5", "-p", "old,main").code == 0


def test_a_node_in_two_blocks_gives_no_guess(tmp_path):
    blocks(tmp_path, [4, 3, 3], "4")
    topology = tmp_path / "topology.conf"
    topology.write_text(topology.read_text().replace("r1n[1-3]", "r1n[1-3],r0n1"))
    assert capacity(tmp_path, "-N4", "--down=r0n2").code == 0
    assert capacity(tmp_path, "-N7").code == 0
    result = capacity(tmp_path, "-N8", "--format=json")
    assert (result.code, result.json()["fits"]) == (2, None)


@pytest.mark.parametrize(
    "misuse, complaint",
    [
        (["--segment=4"], "--segment needs --nodes"),
        (["--nodes=0"], "--nodes"),
        (["--down=n[1-2]"], "no node n[1-2]"),
        (["-p", "bacth"], "did you mean 'batch'"),
        (["batch"], "--partition"),
        (["--format=svg"], "choose one of text, json"),
    ],
)
def test_bad_usage(misuse, complaint):
    result = capacity(RACKS, *misuse)
    assert (result.code, result.out) == (2, "")
    assert complaint in result.err


def test_a_partition_named_twice_is_listed_once():
    assert len(capacity(RACKS, "--format=json", "-p", "batch,batch").json()["partitions"]) == 1
