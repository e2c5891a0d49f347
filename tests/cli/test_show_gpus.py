"""show gpus."""

import csv

from tests.support.gpus import HEAD
from tests.support.paths import write_files
from tests.support.program import slurmtopo

CONFIG = """\
NodeName=g1 Gres=gpu:a100:4 Features=ib,ampere Weight=60
NodeName=g2 Gres=gpu:a100:4 Features=ampere,ib Weight=60 RealMemory=2
NodeName=m1 Gres=gpu:a100:1,gpu:t4:2
NodeName=c1
PartitionName=all Nodes=ALL TRESBillingWeights="GRES/gpu=1,GRES/gpu:a100=59"
PartitionName=own Nodes=m1 TRESBillingWeights="GRES/gpu:t4=0.5"
"""


def show(directory, *options: str, config: str = CONFIG):
    write_files(directory, {"slurm.conf": HEAD + config})
    result = slurmtopo("show", "gpus", "-C", directory, *options)
    assert result.code == 0, result.err
    return result


def test_rows(tmp_path):
    assert list(csv.reader(show(tmp_path, "--format", "csv").out.splitlines())) == [
        ["model", "gpus_per_node", "nodes", "partitions", "features", "weight", "billing"],
        ["a100", "4", "g[1-2]", "all", "ampere, ib", "60", "60"],
        ["a100", "1", "m1", "all, own", "", "1", "all: 60"],
        ["t4", "2", "m1", "all, own", "", "1", "all: 1, own: 0.5"],
    ]


def test_json_of_one_partition(tmp_path):
    rows = show(tmp_path, "--format", "json", "--partition", "own").json()["gpus"]
    assert [(row["model"], row["nodes"], row["billing"]) for row in rows] == [
        ("a100", "m1", {}),
        ("t4", "m1", {"own": 0.5}),
    ]


def test_cells_stay_text(tmp_path):
    config = 'NodeName=g[1-2] Gres=gpu:a_100:1 Features="=1+1,<b>|_x_,\x1b[m"\n'
    row = show(tmp_path, "--format", "markdown", config=config).out.splitlines()[2]
    assert row.startswith(r"| a_100 | 1 | g\[1-2\] |") and r"\<b\>\|\_x\_" in row
    assert "\x1b" not in show(tmp_path, config=config).out
    formula = "NodeName=g1 Gres=gpu:1 Features=@SUM(1)\n"
    assert "\"'@SUM(1)\"" in show(tmp_path, "--format", "csv", config=formula).out
