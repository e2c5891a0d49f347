"""The patches of diff are applied by the real tools."""

import random
import shutil
import subprocess

import pytest

from tests.support.program import slurmtopo
from tests.support.racks import HEAD, NODES, PARTITION, PLUGIN, SLURM_CONF, blocks, config

TOOLS = {"git": ["git", "apply", "--whitespace=nowarn"], "patch": ["patch", "-sp1", "--binary"]}
BARE = HEAD + NODES + PARTITION
SECRET = "AccountingStoragePass=hunter2\n"


@pytest.fixture(params=TOOLS)
def tool(request):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    return TOOLS[request.param]


def applies(tool, patch, directory):
    done = subprocess.run(tool, input=patch.encode(), cwd=directory, capture_output=True)
    return done.returncode == 0


def contents(directory):
    files = [path for path in directory.rglob("*") if path.is_file() and path.suffix != ".orig"]
    return {path.relative_to(directory): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "before, after",
    [
        (BARE, BARE + PLUGIN),
        (BARE[:-1], BARE + PLUGIN),
        (BARE.replace("\n", "\r\n"), (BARE + PLUGIN).replace("\n", "\r\n")),
        (BARE[:-1] + " \\\n", BARE[:-1] + " \\\n\n" + PLUGIN),
        (BARE + SECRET, BARE + SECRET + PLUGIN),
        ('topologyplugin = "topology/tree" # ours\n' + BARE,
         'topologyplugin = "topology/block" # ours\n' + BARE),
    ],
)  # fmt: skip
def test_the_plugin_edit_keeps_every_other_byte(tmp_path, tool, before, after):
    check_plugin_edit(tmp_path, tool, {"slurm.conf": before}, {"slurm.conf": after})


def test_the_plugin_is_edited_in_the_include_that_sets_it(tmp_path, tool):
    main = {"slurm.conf": BARE + "Include conf.d/é.conf\n"}
    before, after = ({**main, "conf.d/é.conf": text} for text in ("TopologyPlugin=x", PLUGIN[:-1]))
    check_plugin_edit(tmp_path, tool, before, after)


def check_plugin_edit(tmp_path, tool, before, after):
    old = config(tmp_path / "old", {**before, "topology.conf": None})
    new = config(tmp_path / "new", after)
    patch = slurmtopo("diff", "-C", old, "-", "--format", "patch", stdin=blocks()).out
    assert applies(tool, patch, old) and contents(old) == contents(new)


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_apply(tmp_path, tool, seed):
    rng = random.Random(seed)

    def line():
        return rng.choice(["", "#", "# a", "# b", f"# {rng.random()}", f"# {rng.random()}"])

    lines = [line() for _ in range(rng.choice([3, 60, 900]))]
    edited = [new for old in lines for new in rng.choice([[old]] * 9 + [[], [line(), old]])]
    ends = ["", "\n"]
    old = config(tmp_path / "old", {
        "slurm.conf": SLURM_CONF + "\n".join(lines) + rng.choice(ends), "gres.conf": "#\n"})
    new = config(tmp_path / "new", {
        "slurm.conf": "KillWait=5\n" + SLURM_CONF + "\n".join(edited) + rng.choice(ends),
        "cgroup.conf": rng.choice(["", "ConstrainCores=yes\n"])})  # fmt: skip
    result = slurmtopo("diff", old, new, "--format", "patch")
    assert result.code == 1
    assert applies(tool, result.out, old) and contents(old) == contents(new)


def wait_lines(lines, seconds):
    return {"slurm.conf": HEAD + lines.format(f"KillWait={seconds}\n") + PLUGIN + NODES + PARTITION}


@pytest.mark.parametrize("lines", [SECRET + "{}", "{}#\n" + SECRET, "{}" + SECRET])
def test_context_stops_short_of_a_secret(tmp_path, tool, lines):
    old = config(tmp_path / "old", wait_lines(lines, 5))
    new = config(tmp_path / "new", wait_lines(lines, 6))
    result = slurmtopo("diff", old, new, "--format", "patch")
    assert "hunter2" not in result.out
    assert ("--unidiff-zero" in result.err) == (lines == "{}" + SECRET)
    if tool[0] == "git" and "--unidiff-zero" in result.err:
        tool = [*tool, "--unidiff-zero"]
    assert applies(tool, result.out, old) and contents(old) == contents(new)


def test_a_hidden_secret_is_never_written_by_a_patch(tmp_path, tool):
    old = config(tmp_path / "old")
    new = config(tmp_path / "new", {"slurm.conf": SLURM_CONF + SECRET})
    result = slurmtopo("diff", old, new, "--format", "patch")
    assert "+AccountingStoragePass=***\n" in result.out and "cannot be applied" in result.err
    assert not applies(tool, result.out, old)
    assert (old / "slurm.conf").read_text() == SLURM_CONF
