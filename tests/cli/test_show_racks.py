"""show racks from the files, and the names of racks as hostlists."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.support.inventories import refusal
from tests.support.paths import ROOT, write_files
from tests.support.program import slurmtopo
from tests.support.racks import SLURM_CONF, config

FLEET = ROOT / "examples/fleet"
ODD_NAME = 'a"\\<&>\x1b{}'


def racks(etc, *words, stdin=""):
    return slurmtopo("show", "racks", "-C", etc, "--slurm-version", "25.05", *words, stdin=stdin)


def test_a_short_rack_fails_the_check_unless_the_threshold_is_lower():
    etc = ROOT / "examples/racks"
    assert racks(etc).code == 0
    check = racks(etc, "--check", "-q")
    assert (check.code, check.out) == (1, "rack2: 17 usable nodes, fewer than 18\n")
    passed = racks(etc, "--check", "-q", "--min-usable", "17")
    assert (passed.code, passed.out, passed.err) == (0, "", "")


@pytest.mark.parametrize("names", ["r4", "r[3-4]", "n01 block{r4}"])
def test_a_named_rack_that_has_lost_every_node_fails_the_check(tmp_path, names):
    etc = config(tmp_path, {"slurm.conf": SLURM_CONF.replace("n[01-16]", "n[01-12]")})
    check = racks(etc, "--check", "-q", *names.split())
    assert check.code == 1 and check.out.startswith("r4: 0 usable nodes, fewer than 4\n")
    assert racks(etc, "--check", "r3").code == 0


def test_a_switch_stands_for_its_leaves_that_have_no_node_left(tmp_path):
    conf = SLURM_CONF.replace("n[01-16]", "n[01-08]").replace("/block", "/tree")
    tree = "SwitchName=a Nodes=n[01-08]\nSwitchName=b Nodes=n09\nSwitchName=top Switches=a,b\n"
    etc = config(tmp_path, {"slurm.conf": conf, "topology.conf": tree})
    assert racks(etc, "--check", "-q", "top").out.startswith("b: 0 usable nodes")


@pytest.mark.parametrize("hostlist", ["-", "login"])
def test_a_check_of_no_rack_does_not_pass(tmp_path, hostlist):
    etc = config(tmp_path, {"slurm.conf": SLURM_CONF + "NodeName=login\n"})
    assert "names no rack" in refusal(racks(etc, "--check", "-q", hostlist))


def test_without_a_controller_only_the_states_of_the_files_are_claimed(tmp_path):
    etc = config(tmp_path, {"slurm.conf": SLURM_CONF + 'DownNodes=n05 State=DRAIN Reason="fan"\n'})
    rack = racks(etc, "--format", "json").json()["racks"][1]
    assert (rack["name"], rack["size"], rack["unavailable"], rack["idle"]) == ("r2", 4, 1, None)
    assert rack["reasons"] == [{"nodes": "n05", "reason": "drained: fan"}]
    for options in ("--check", "--format=prometheus"):
        assert "states of nodes are not checked" in racks(etc, options).err


def test_a_tray_with_an_all_zero_cluster_uuid_is_named():
    result = racks(FLEET, "--fabric", FLEET / "fabric-ids.txt", "--check", "--format", "json")
    assert result.code == 1
    assert [rack["fabric_faults"] for rack in result.json()["racks"]] == [
        [{"nodes": "n05", "fault": "down"}],
        [{"nodes": "n36", "fault": "split_off"}],
    ]


def test_trays_that_did_not_answer_are_named_as_not_checked():
    first = (FLEET / "fabric-ids.txt").read_text().splitlines(keepends=True)[0]
    assert "n[05,19-36]" in racks(FLEET, "--fabric", "-", "--check", "-q", stdin=first).err
    assert "no output of nvidia-smi" in refusal(racks(FLEET, "--fabric", "-", stdin="x" + first))


def odd_config(directory):
    name = ODD_NAME.replace("\\", "\\\\").replace('"', '\\"').replace("\x1b", "\\e")
    text = f'- topology: "{name}"\n  cluster_default: true\n  block:\n    blocks:\n'
    text += f'      - block: "{name}"\n        nodes: n[01-16]\n'
    return config(directory, {"topology.conf": None, "topology.yaml": text})


def test_names_stay_text_in_labels_and_pictures(tmp_path):
    etc = odd_config(tmp_path)
    label = r'"a\"\\<&>\\x1B{}"'
    metrics = racks(etc, "--format", "prometheus").out
    assert f"slurmtopo_rack_ok{{topology={label},rack={label}}} 1\n" in metrics
    picture = ElementTree.fromstring(racks(etc, "--format", "svg").out)
    assert ODD_NAME.replace("\x1b", "\\x1B") in "".join(picture.itertext())
    assert "\x1b" not in racks(etc).out


def test_the_alert_rules_use_metrics_that_exist():
    rules = (ROOT / "examples/automation/prometheus/racks.rules.yml").read_text()
    declared = re.findall(r"# TYPE (\w+) gauge", racks(FLEET, "--format", "prometheus").out)
    assert set() < set(re.findall(r"slurmtopo_\w+", rules)) <= set(declared)


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")
def test_promtool_accepts_the_metrics_and_the_rules(tmp_path):
    for words in ([odd_config(tmp_path)], [FLEET, "--fabric", FLEET / "fabric-ids.txt"]):
        metrics = racks(*words, "--format", "prometheus").out
        subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
    rules = ROOT / "examples/automation/prometheus/racks.rules.yml"
    subprocess.run(["promtool", "check", "rules", rules], check=True)


@pytest.mark.parametrize(
    "words, shown",
    [
        ("expand -f block02", "n[19-36]\n"),
        ("expand -f block[01-02] -x block01", "n[19-36]\n"),
        ("show node block02", "n[19-36]"),
        ("show topology block02", "18 of 18"),
        ("show capacity --down block02", "n[19-36]"),
    ],
)
def test_the_name_of_a_block_stands_for_its_nodes(words, shown):
    assert shown in slurmtopo("-C", FLEET, *words.split()).out


def test_a_list_on_stdin_holds_only_hosts():
    assert slurmtopo("-C", FLEET, "expand", "-", stdin="block02").out == "block02\n"


@pytest.mark.parametrize(
    "words",
    ["show racks", "show topology", "show capacity", "show node", "show partition", "show gpus"]
    + ["expand -p all", "expand r1", "show node d1", "expand --constraint late"],
)
def test_every_view_says_that_dynamic_nodes_need_live(tmp_path, words):
    etc = write_files(config(tmp_path), {"slurm.conf": SLURM_CONF + "MaxNodeCount=99\n"})
    said = slurmtopo("-C", etc, *words.split()).err
    assert "--live" in said and "NodeName line" not in said
