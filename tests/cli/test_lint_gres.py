"""gres.conf against slurm.conf."""

import json

import pytest

from tests.support.gpus import HEAD, above_note, findings, fixed, of_rule
from tests.support.paths import DATA

CASES = json.loads((DATA / "gres.json").read_text())
WORST = {"controller-fatal": "fatal", "slurmd-fatal": "error", "node-unusable": "error"}
PARTITION = "PartitionName=p Nodes=ALL Default=YES\n"
NODES = "NodeName=n[1-4] Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 Gres=gpu:2\n"


def config(gres_conf: str, nodes: str = NODES) -> dict[str, str]:
    return {"slurm.conf": HEAD + nodes + PARTITION, "gres.conf": gres_conf}


def two_gpus(first: str, second: str) -> str:
    return f"Name=gpu File=/dev/nvidia0 {first}\nName=gpu File=/dev/nvidia1 {second}\n"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_verdicts(tmp_path, case):
    for release, outcome in case["outcome"].items():
        found = findings(tmp_path, case["files"], release=release)
        levels = {finding["level"] for finding in found}
        assert ("fatal" in levels) == (outcome == "controller-fatal"), release
        if outcome in WORST:
            assert WORST[outcome] in levels, release
        elif case["name"] not in ("grestypes-missing", "type-case-differs"):
            assert "error" not in levels, release


@pytest.mark.parametrize(
    "written, meant",
    [
        (("0-7,16-23", "8-15,24-31"), ("0-7", "8-15")),
        (("0-15", "16-31"), ("0-7", "8-15")),
        (("0,2,4,6,8,10", "1,3,5,7,9,11"), ("0-7", "8-15")),
        (("12-15", "0-3"), ("8-15", "0-7")),
    ],
)
def test_cores_are_corrected(tmp_path, written, meant):
    files = config(two_gpus(*(f"Cores={cores} # near" for cores in written)))
    helps = [finding["help"] for finding in of_rule(findings(tmp_path, files), "gres-cores")]
    assert f"write 'Name=gpu File=/dev/nvidia1 Cores={meant[1]}'" in helps
    assert fixed(tmp_path, files, "gres.conf") == files["gres.conf"]
    expected = two_gpus(*(f"Cores={cores} # near" for cores in meant))
    assert fixed(tmp_path, files, "gres.conf", "--unsafe") == expected


def test_cores_of_a_line_for_unlike_nodes_are_not_fixed(tmp_path):
    small = "NodeName=s1 Sockets=4 CoresPerSocket=4 Gres=gpu:2\n"
    files = config(two_gpus("Cores=0-3", "Cores=8-11"), NODES + small)
    assert {f["nodes"] for f in of_rule(findings(tmp_path, files), "gres-cores")} == {"n[1-4]"}
    assert fixed(tmp_path, files, "gres.conf", "--unsafe") == files["gres.conf"]


def test_one_mistake_on_a_line_for_each_node_is_one_finding(tmp_path):
    lines = "".join(f"NodeName=n{n} Name=gpu File=/dev/nvidia[0-1] Cores=0-3\n" for n in "1234")
    [finding] = of_rule(findings(tmp_path, config(lines)), "gres-cores")
    assert finding["nodes"] == "n[1-4]"
    assert fixed(tmp_path, config(lines), "gres.conf", "--unsafe") == lines.replace("0-3", "0-7")


def test_only_the_nodes_without_a_line_are_named(tmp_path):
    found = findings(tmp_path, config("NodeName=n[1,3] Name=gpu File=/dev/nvidia[0-1]\n"))
    assert above_note(found) == [("gres-missing", "error")]
    assert of_rule(found, "gres-missing")[0]["nodes"] == "n[2,4]"


@pytest.mark.parametrize("node, level", [("c1", "fatal"), ("n1", "error")])
def test_a_bad_line_stops_the_controller_only_if_it_is_for_a_cloud_node(tmp_path, node, level):
    cloud = "SuspendProgram=/bin/true\nResumeProgram=/bin/true\nNodeName=c1 State=CLOUD\n"
    lines = f"Name=gpu File=/dev/nvidia[0-1]\nNodeName={node} Name=gpu Count=x\n"
    [finding] = of_rule(findings(tmp_path, config(lines, NODES + cloud)), "gres-line")
    assert (finding["level"], finding["nodes"]) == (level, node)


@pytest.mark.parametrize("more, level", [("", "note"), ("enable_configless", "error")])
def test_without_gres_conf_the_nodes_may_have_their_own(tmp_path, more, level):
    setting = f"SlurmctldParameters={more}\n" if more else ""
    found = findings(tmp_path, {"slurm.conf": HEAD + setting + NODES + PARTITION})
    assert [finding["level"] for finding in of_rule(found, "gres-missing")] == [level]


@pytest.mark.parametrize("release, count", [("24.05", 1), ("24.11", 0)])
def test_autodetect_values_go_by_release(tmp_path, release, count):
    found = findings(tmp_path, config("AutoDetect=nvidia\n"), release=release)
    assert above_note(found) == [("gres-autodetect", "error")] * count


def test_a_lone_gres_conf_is_checked(tmp_path):
    files = {"gres.conf": "NodeName=n1 Name=gpu File=/dev/nvidia[0-1] Count=4\n"}
    assert above_note(findings(tmp_path, files)) == [("gres-line", "error")]


def test_the_old_key_is_renamed_safely(tmp_path):
    files = config(two_gpus("CPUs=0-7", "cpus=8-15"))
    assert fixed(tmp_path, files, "gres.conf") == two_gpus("Cores=0-7", "Cores=8-15")
