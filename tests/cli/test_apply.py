"""apply with no Slurm: its options, its question and the real file system."""

import fcntl
import os
import pty
import random
import subprocess

import pytest

from tests.support.paths import PROGRAM, write_files
from tests.support.program import slurmtopo
from tests.support.small_cluster import blocks, config_files, slurm_conf, swapped

FRESH = {"slurm.conf": slurm_conf(plugin="")}
DEPLOYED = {"slurm.conf": slurm_conf(), "topology.conf": blocks()}
YAML = "- topology: t\n  cluster_default: true\n  flat: true\n"


@pytest.fixture
def etc(tmp_path):
    return write_files(tmp_path / "etc", DEPLOYED)


def apply(etc, *arguments, stdin=""):
    options = ("-C", etc, "--slurm-version", "25.05", "--no-reconfigure", "--yes")
    return slurmtopo("apply", *options, *arguments, stdin=stdin)


def test_the_first_apply_sets_the_plugin_and_keeps_every_other_byte(tmp_path):
    original = FRESH["slurm.conf"].replace("\n", "\r\n")
    etc = write_files(tmp_path, {"slurm.conf": original})
    result = apply(etc, "-", stdin=blocks())
    assert result.code == 0, result.err
    assert "b10" in result.out
    assert config_files(etc) == {
        "slurm.conf": original + "TopologyPlugin=topology/block\r\n",
        "topology.conf": blocks(),
    }
    assert apply(etc, "--rollback").code == 0
    assert config_files(etc) == {"slurm.conf": original}


@pytest.mark.parametrize("name", ["cgroup.conf", "job_submit.lua"])
def test_a_staged_file_is_not_dropped_for_lack_of_a_slurm_conf(etc, tmp_path, name):
    new = write_files(tmp_path / "new", {"topology.conf": blocks(), name: "\n"})
    for result in (apply(etc, new), slurmtopo("diff", "-C", etc, new)):
        assert result.code == 2
        assert f"holds a changed {name}, but no slurm.conf" in " ".join(result.err.split())
    write_files(etc, {name: "\n"})
    assert apply(etc, new).code == 0


def test_a_dry_run_in_place_needs_a_config(tmp_path):
    result = apply(tmp_path, "--dry-run", tmp_path)
    assert result.code == 2 and "there is no slurm.conf" in result.err


def test_an_empty_directory_takes_its_first_config(tmp_path):
    etc = tmp_path / "etc"
    etc.mkdir()
    result = apply(etc, write_files(tmp_path / "new", DEPLOYED))
    assert result.code == 0, result.err
    assert config_files(etc) == DEPLOYED


def test_a_dry_run_leaves_no_trace(tmp_path):
    etc = write_files(tmp_path, FRESH)
    result = slurmtopo("apply", "-C", etc, "--dry-run", "-", stdin=blocks())
    assert result.code == 0
    assert "would write topology.conf, write slurm.conf and reconfigure" in result.err
    assert os.listdir(etc) == ["slurm.conf"]


@pytest.mark.parametrize("text", ["", "\n", "# only a comment\n"])
def test_empty_input_is_bad_input(etc, text):
    assert apply(etc, "-", stdin=text).code == 2
    assert config_files(etc) == DEPLOYED


def test_without_slurm_only_a_run_that_would_reconfigure_is_refused(etc):
    result = slurmtopo("apply", "-C", etc, "--yes", "-", stdin=swapped(blocks()))
    assert result.code == 1
    assert "scontrol" in result.err and "--no-reconfigure" in result.err
    assert config_files(etc) == DEPLOYED


def test_allow_lifts_only_the_guard_that_it_names(etc):
    assert apply(etc, "--allow", "all", "-", stdin=blocks(9)).code == 2
    assert apply(etc, "--allow", "jobs", "-", stdin=blocks(9)).code == 1
    assert config_files(etc) == DEPLOYED
    assert apply(etc, "--allow", "new-errors", "-", stdin=blocks(9)).code == 0


@pytest.mark.parametrize(
    "setting, code", [("max_nodes = 1", 1), ("max_share = 0.05", 0), ("max_share = 10", 2)]
)
def test_settings_set_how_many_nodes_may_move(etc, setting, code):
    write_files(etc, {"slurmtopo.toml": f"[apply]\n{setting}\n"})
    assert apply(etc, "-", stdin=swapped(blocks())).code == code


def test_it_writes_through_symlinks_and_keeps_attributes(etc, tmp_path):
    real = (etc / "topology.conf").rename(tmp_path / "real.conf")
    (etc / "topology.conf").symlink_to(real)
    real.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(real, 123, 456)
    owner = real.stat().st_uid, real.stat().st_gid
    assert apply(etc, "-", stdin=swapped(blocks())).code == 0
    assert (etc / "topology.conf").is_symlink()
    assert real.read_text() == swapped(blocks())
    assert (real.stat().st_mode & 0o777, real.stat().st_uid, real.stat().st_gid) == (0o640, *owner)
    assert (etc / ".slurmtopo").stat().st_mode & 0o777 == 0o700
    copies = list((etc / ".slurmtopo/backups").rglob("*topology.conf"))
    assert [copy.stat().st_mode & 0o777 for copy in copies] == [0o640, 0o640]


def test_it_keeps_extended_attributes(etc):
    try:
        os.setxattr(etc / "topology.conf", "user.origin", b"site")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    assert apply(etc, "-", stdin=swapped(blocks())).code == 0
    assert os.getxattr(etc / "topology.conf", "user.origin") == b"site"


def test_a_staged_directory_touches_only_slurms_config(etc, tmp_path):
    others = {"slurm.key": "key", "slurmdbd.conf": "StoragePass=hunter2\n", "prolog.sh": "true\n"}
    write_files(etc, others)
    (etc / "gres.conf").symlink_to(write_files(tmp_path, {"gres": "# none\n"}) / "gres")
    etc.chmod(0o755)
    (etc / "slurm.conf").chmod(0o644)
    staged = {
        "slurm.conf": slurm_conf(more="Include conf.d/more.conf\nInclude db.conf\n"),
        "conf.d/more.conf": "MaxJobCount=5000\n",
        "db.conf": "AccountingStoragePass=hunter2\n",
        "topology.conf": blocks(),
    }
    new = write_files(tmp_path / "new", staged | {"notes.txt": "mine"})
    for name in staged:
        (new / name).chmod(0o600 if name == "db.conf" else 0o644)
    mask = os.umask(0o077)
    result = apply(etc, new)
    os.umask(mask)
    assert result.code == 0, result.err
    assert "hunter2" not in result.out + result.err
    assert config_files(etc) == others | staged
    modes = [(etc / name).stat().st_mode & 0o777 for name in ("conf.d", *list(staged)[1:3])]
    assert modes == [0o755, 0o644, 0o600]
    assert apply(etc, "--rollback").code == 0
    assert config_files(etc) == others | DEPLOYED | {"gres.conf": "# none\n"}
    assert (etc / "gres.conf").is_symlink()


def test_the_history_names_what_a_rollback_can_return_to(etc):
    for text in (swapped(blocks()), blocks().replace("=b1 ", "=first ")):
        assert apply(etc, "-", stdin=text).code == 0
    history = slurmtopo("apply", "-C", etc, "--history").out
    assert [line[0] for line in history.splitlines() if line[0] != " "] == ["1", "2"]
    assert "changed topology.conf" in history and "first" in history
    assert apply(etc, "--rollback", "1").code == 0
    assert (etc / "topology.conf").read_text() == swapped(blocks())
    assert apply(etc, "--rollback", "one").code == 2


def test_an_include_above_a_symlinked_directory_is_the_one_that_slurm_reads(tmp_path):
    files = {
        "site/slurm/slurm.conf": slurm_conf(plugin="", more="Include ../x.conf\n"),
        "site/x.conf": "TopologyPlugin=topology/none\n",
        "x.conf": "Unrelated=1\n",
    }
    write_files(tmp_path, files)
    (tmp_path / "etc").symlink_to("site/slurm")
    assert "Unrelated" not in slurmtopo("lint", "-C", tmp_path / "etc").out
    assert apply(tmp_path / "etc", "-", stdin=blocks()).code == 0
    assert (tmp_path / "site/x.conf").read_text() == "TopologyPlugin=topology/block\n"
    assert (tmp_path / "x.conf").read_text() == files["x.conf"]
    assert apply(tmp_path / "etc", "--rollback").code == 0
    assert (tmp_path / "site/x.conf").read_text() == files["site/x.conf"]


def test_only_the_newest_backups_are_kept(etc):
    write_files(etc, {"slurmtopo.toml": "[apply]\nbackups = 1\n"})
    for topology in (swapped(blocks()), blocks()):
        assert apply(etc, "-", stdin=topology).code == 0
    assert os.listdir(etc / ".slurmtopo/backups") == ["000002"]


def test_a_second_run_does_not_get_the_lock(etc):
    apply(etc, "-", stdin=blocks())
    with (etc / ".slurmtopo/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        result = apply(etc, "-", stdin=swapped(blocks()))
    assert result.code == 1 and "another apply" in result.err
    assert config_files(etc) == DEPLOYED


def test_its_state_is_hidden_from_git(etc):
    subprocess.run(["git", "init", "-q", etc], check=True)
    apply(etc, "-", stdin=swapped(blocks()))
    status = subprocess.check_output(["git", "-C", etc, "status", "--porcelain"], text=True)
    assert status == "?? slurm.conf\n?? topology.conf\n"


def test_with_no_terminal_it_needs_yes(etc):
    result = slurmtopo("apply", "-C", etc, "--no-reconfigure", "-", stdin=swapped(blocks()))
    assert result.code == 2 and "--yes" in result.err
    assert config_files(etc) == DEPLOYED


def answer_on_a_terminal(etc, answer, meanwhile):
    """The input comes through a pipe, so the question must go to the terminal itself."""
    new = write_files(etc.parent, {"new.conf": swapped(blocks())}) / "new.conf"
    child, terminal = pty.fork()
    if child == 0:
        os.dup2(os.open(new, os.O_RDONLY), 0)
        os.execve(PROGRAM, ["slurmtopo", "apply", "-C", etc, "--no-reconfigure", "-"], {})
    shown = b""
    while b"[y/N]" not in shown:
        shown += os.read(terminal, 4096)
    write_files(etc, meanwhile)
    os.write(terminal, answer)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os.close(terminal)
    return code


@pytest.mark.parametrize(
    "answer, meanwhile, code",
    [
        (b"Y\n", {}, 0),
        (b"\n", {}, 1),
        (b"y\n", {"slurm.conf": slurm_conf(more="# edited\n")}, 1),
        (b"y\n", {"topology.yaml": YAML}, 1),
    ],
)
def test_it_asks_and_then_checks_that_no_file_has_changed(etc, answer, meanwhile, code):
    assert answer_on_a_terminal(etc, answer, meanwhile) == code
    assert (etc / "topology.conf").read_text() == (blocks() if code else swapped(blocks()))


@pytest.mark.parametrize("seed", range(10))
def test_after_apply_the_diff_is_empty(etc, seed):
    chance = random.Random(seed)
    nodes = chance.sample([f"n{number:02}" for number in range(1, 41)], 40)
    size = chance.choice([2, 4, 5, 10])
    key, last = chance.choice([("BlockName", f"BlockSizes={size}\n"), ("SwitchName", "")])
    lines = [f"{key}=u{at} Nodes={','.join(nodes[at : at + size])}\n" for at in range(0, 40, size)]
    text = "".join(lines) + last
    diff = ("diff", "-C", etc, "--slurm-version", "25.05", "-")
    assert slurmtopo(*diff, stdin=text).code == 1
    allowed = ("--allow=many-nodes", "--allow=plugin-change", "--allow=new-errors")
    assert apply(etc, *allowed, "-", stdin=text).code == 0
    assert slurmtopo(*diff, stdin=text).code == 0
