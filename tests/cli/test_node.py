"""node and gen --with-nodes: their patches, and what diff and apply make of them."""

import json
import random
import subprocess

import pytest

from tests.support.inventories import GB200, crusoe, nodes, racks_of, refusal
from tests.support.paths import ROOT, write_files
from tests.support.program import slurmtopo
from tests.support.small_cluster import config_files

FLEET = {path.name: path.read_text() for path in (ROOT / "examples/fleet").glob("*.conf")}
SLURMD_C = (
    "NodeName=x CPUs={} Boards=1 SocketsPerBoard=2 CoresPerSocket={} ThreadsPerCore=1 "
    "RealMemory=901234\nUpTime=0-01:00:00\n"
)


@pytest.fixture
def etc(tmp_path):
    return write_files(tmp_path / "etc", FLEET)


def run(etc, *words, stdin="", version="25.05"):
    return slurmtopo("-C", etc, "--slurm-version", version, *words, stdin=stdin)


def apply(etc, patch):
    return run(etc, "apply", "--yes", "--no-reconfigure", "-", stdin=patch)


def written(etc, *words, stdin=""):
    result = run(etc, *words, "--write", stdin=stdin)
    assert (result.code, result.out) == (0, ""), result.err
    return config_files(etc)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "words",
    ["add n[37-54] --like n01 --block b3", "remove block02", "replace n07 n41"],
)
def test_apply_git_and_write_give_the_same_files(tmp_path, words, line_end):
    files = {name: text.replace("\n", line_end) for name, text in FLEET.items()}
    applied, by_git, direct = (write_files(tmp_path / name, files) for name in "abc")
    patch = run(applied, "node", *words.split()).out
    assert config_files(applied) == files
    assert run(applied, "diff", "-", stdin=patch).code == 1
    assert apply(applied, patch).code == 0
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=by_git, check=True)
    after = written(direct, "node", *words.split())
    assert config_files(applied) == config_files(by_git) == after
    assert all(after[name] != files[name] for name in files)
    assert all(text.count("\n") == text.count(line_end) for text in after.values())
    assert "does not apply" in refusal(apply(applied, patch))
    assert run(applied, "apply", "--yes", "--no-reconfigure", "--rollback").code == 0
    assert config_files(applied) == files


def test_a_damaged_patch_does_not_pass_for_a_topology(etc):
    patch = run(etc, "node", "remove", "n07").out
    for damaged in (patch.replace("\n", "\r"), patch.splitlines()[0], patch[:-1]):
        assert "cut short" in refusal(run(etc, "diff", "-", stdin=damaged))


def test_a_rack_that_is_added_and_removed_leaves_every_byte(etc):
    written(etc, "node", "add", "n[37-54]", "--like", "n01", "--block", "b3")
    assert written(etc, "node", "remove", "b3") == FLEET


def test_every_remaining_node_keeps_its_values(tmp_path):
    conf = FLEET["slurm.conf"].replace("n[01-36]", "ALL").replace("TopologyPlugin", "#")
    lines = "NodeName=r[1-3]n[08-11] NodeHostname=h[1-12] \\\n  NodeAddr=10.0.[1-2].[4-9] "
    lines += "Port=7001-7012 RealMemory=9000\n"
    etc = write_files(tmp_path, {"slurm.conf": conf, "nodes.conf": lines})
    names = [f"r{rack}n{tray:02}" for rack in (1, 2, 3) for tray in range(8, 12)]

    def values(name):
        shown = run(etc, "show", "node", name, "--format", "json").json()["values"]
        return {each["key"]: each["value"] for each in shown}

    before = {name: values(name) for name in names}
    assert (before["r2n11"]["NodeAddr"], before["r2n11"]["Port"]) == ("10.0.2.5", "7008")
    for leaving in random.Random(1).sample(names, 4):
        written(etc, "node", "remove", leaving)
        del before[leaving]
    assert {name: values(name) for name in before} == before


def test_saved_slurmd_output_gives_the_hardware(etc, tmp_path):
    write_files(tmp_path, {"same": SLURMD_C.format(144, 72), "other": SLURMD_C.format(8, 4)})
    after = written(etc, "node", "add", "n37", "--slurmd-c", tmp_path / "same", "--block", "b3")
    assert "NodeName=n37 RealMemory=901234\n" in after["nodes.conf"]
    assert "Nodes=n[01-37]" in after["slurm.conf"] and "n[01-37]" in after["gres.conf"]
    result = run(etc, "node", "add", "cpu1", "--slurmd-c", tmp_path / "other", "--write")
    assert result.code == 0 and "no partition has cpu1" in result.err
    assert "gb200" not in run(etc, "show", "node", "cpu1").out


@pytest.mark.parametrize(
    "words, cause",
    [
        ("add n36 --like n01", "already defines n36"),
        ("add n37", "either --like or --slurmd-c"),
        ("add n37 --like n99", "no node n99"),
        ("add n37 --like n[01-02]", "names 2 nodes"),
        ("add n[37-54] --like n01", "name their block with --block"),
        ("add n;37 --like n01", "cannot be named"),
        ("add n37 --like n01 --set Wieght=1", "--set cannot be"),
        ("add n[37-39] --like n01 --set NodeAddr=a,b", "2 values for 3 nodes"),
        ("remove n1", "no node n1"),
        ("replace n[01-02] n41", "1 node cannot replace 2 nodes"),
    ],
)
def test_a_bad_request_changes_nothing(etc, words, cause):
    assert cause in refusal(run(etc, "node", *words.split(), "--write"))
    assert config_files(etc) == FLEET


def test_the_result_is_linted(etc):
    assert "would not start" in refusal(run(etc, "node", "remove", "n07", version="24.11"))
    small = ("node", "add", "n37", "--like", "n01", "--set", "Gres=gpu:gb200:8")
    result = run(etc, *small)
    assert (result.code, result.out) == (1, "") and "error:" in result.err
    assert "+NodeName=n37 Gres=gpu:gb200:8\n" in run(etc, *small, "--force").out


def test_a_file_outside_the_config_directory_is_never_edited(etc, tmp_path):
    (etc / "nodes.conf").rename(tmp_path / "nodes.conf")
    write_files(etc, {"slurm.conf": FLEET["slurm.conf"].replace("nodes.conf", "../nodes.conf")})
    assert "outside the config directory" in refusal(run(etc, "node", "remove", "n07", "--write"))
    patch = "--- a/../nodes.conf\n+++ b/../nodes.conf\n@@ -0,0 +1 @@\n+# x\n"
    assert "outside the config directory" in refusal(apply(etc, patch))
    assert (tmp_path / "nodes.conf").read_text() == FLEET["nodes.conf"]


def test_a_file_that_lists_nodes_and_is_not_edited_is_named(etc):
    resources = "- resource: power\n  mode: MODE_1\n  layers:\n  - nodes: [n07]\n    count: 1\n"
    write_files(etc, {"resources.yaml": resources})
    result = run(etc, "node", "remove", "n08")
    assert result.code == 0 and "resources.yaml lists nodes" in result.err
    assert "would not start" in refusal(run(etc, "node", "remove", "n07"))


def test_the_node_lines_of_a_plugin_file_are_edited(etc):
    plugin = "JobContainerType=job_container/tmpfs\nPrologFlags=Contain\n"
    lines = "NodeName=n[01-36] BasePath=/scratch\n"
    write_files(etc, {"slurm.conf": FLEET["slurm.conf"] + plugin, "job_container.conf": lines})
    after = written(etc, "node", "replace", "n36", "n37")
    assert after["job_container.conf"] == lines.replace("36", "35,37")


@pytest.mark.parametrize("name", ["slurmtopo.toml", "slurmdbd.conf", "job_submit.lua"])
def test_a_patch_names_no_settings_and_no_script(etc, name):
    write_files(etc, {"slurm.conf": FLEET["slurm.conf"] + "JobSubmitPlugins=lua\n", name: "\n"})
    patch = f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-\n+# x\n"
    assert "not a config file" in refusal(apply(etc, patch))


def test_a_leftover_name_is_removed_from_the_topology(etc):
    write_files(etc, {"topology.conf": FLEET["topology.conf"].replace("19-36", "19-37")})
    assert apply(etc, run(etc, "node", "remove", "n37").out).code == 0
    assert config_files(etc) == FLEET


def test_gen_adds_machines_and_removes_none_unless_asked(etc):
    racks = racks_of(18, "a", "b", "c") | {"a": [*nodes(2, 18), "n55"]}
    gen = ("gen", "--with-nodes")
    assert apply(etc, run(etc, *gen, stdin=crusoe(racks, type=GB200)).out).code == 0
    assert run(etc, "expand", "-f", "-p", "batch").out == "n[01-55]\n"
    again = run(etc, *gen, stdin=crusoe(racks, type=GB200)).out
    assert run(etc, "diff", "-", stdin=again).code == 0
    after = written(etc, *gen, "--prune", stdin=crusoe(racks, type=GB200))
    assert "NodeName=n[02-55] Name=gpu" in after["gres.conf"]
    assert "NodeName=n[02-36] NodeAddr=10.0.0.[2-36]  # the first" in after["nodes.conf"]
    assert "BlockName=block01 Nodes=n[02-18,55]\n" in after["topology.conf"]


def test_gen_writes_no_new_error(tmp_path):
    files = {**FLEET, "gres.conf": "NodeName=n[01-36] Name=gpu Type=gb200 File=/dev/nvidia[0-2]\n"}
    etc = write_files(tmp_path, files)
    inventory = crusoe(racks_of(18, "a", "b", "c"), type=GB200)
    assert "new error" in refusal(run(etc, "gen", "--with-nodes", "--write", stdin=inventory))
    assert config_files(etc) == files


def test_gen_models_each_machine_on_its_own_type(tmp_path):
    conf = FLEET["slurm.conf"].replace("n[01-36]", "ALL")
    lines = "".join(
        f"NodeName={name}[01-04] RealMemory=9000 Features={name},{name}-rack{rack}\n".replace(
            "[01-04]", f"[0{2 * rack - 1}-0{2 * rack}]"
        )
        for name in "ab"
        for rack in (1, 2)
    )
    etc = write_files(tmp_path, {"slurm.conf": conf, "nodes.conf": lines})
    machines = [
        {"name": f"{name}0{n}", "type": name, "nvlink_domain_id": f"{name}{(n + 1) // 2}"}
        for name in "ab"
        for n in range(1, 7)
    ]
    after = written(etc, "gen", "--with-nodes", stdin=json.dumps(machines))["nodes.conf"]
    assert set(after.splitlines()) - set(lines.splitlines()) == {
        f"NodeName={name}[05-06] RealMemory=9000 Features={name}" for name in "ab"
    }
    unknown = json.dumps([*machines, {"name": "c1", "type": "c", "nvlink_domain_id": "c"}])
    assert "no node of type 'c'" in refusal(run(etc, "gen", "--with-nodes", stdin=unknown))
    assert "+NodeName=c1 " in run(etc, "gen", "--with-nodes", "--like", "a01", stdin=unknown).out
