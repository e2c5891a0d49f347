"""diff against a git revision, in Markdown, and in words that a reviewer can read."""

import subprocess

import pytest

from tests.support.paths import write_files
from tests.support.program import slurmtopo
from tests.support.racks import SLURM_CONF, config


def commit(directory):
    who = "-c user.name=test -c user.email=test@invalid"
    script = f"git init -q && git add -A && git {who} commit -q --allow-empty -m change"
    subprocess.run(script, shell=True, cwd=directory, check=True)


def changes(tmp_path, before, after, *words):
    old = config(tmp_path / "old", {"slurm.conf": SLURM_CONF + before + "\n"})
    new = config(tmp_path / "new", {"slurm.conf": SLURM_CONF + after + "\n"})
    return slurmtopo("diff", old, new, *words).out


def test_a_revision_is_read_with_its_includes_and_symlinks(tmp_path):
    config(tmp_path / "east", {"slurm.conf": SLURM_CONF + "Include shared/wait.conf\n"})
    write_files(tmp_path, {"common/wait.conf": "KillWait=10\n"})
    (tmp_path / "east/shared").symlink_to("../common")
    commit(tmp_path)
    assert slurmtopo("diff", "--git", "HEAD", "east", cwd=tmp_path).code == 0
    write_files(tmp_path, {"common/wait.conf": "KillWait=20\n"})
    result = slurmtopo("diff", "--git", "HEAD", "--format", "json", cwd=tmp_path / "east")
    assert result.json()["settings"] == [{"key": "KillWait", "before": "10", "after": "20"}]


def test_a_revision_without_the_config_makes_everything_new(tmp_path):
    commit(tmp_path)
    result = slurmtopo("diff", "--git", "HEAD", config(tmp_path / "east"), "--format", "json")
    assert (result.code, result.json()["nodes_added"]) == (1, "n[01-16]")


@pytest.mark.parametrize("revision", ["nosuch", "--output=x"])
def test_what_is_no_revision_is_an_error(tmp_path, revision):
    commit(config(tmp_path))
    assert slurmtopo("diff", f"--git={revision}", tmp_path).code == 2


def test_markdown_keeps_text_as_text(tmp_path):
    text = changes(tmp_path, "MailProg=/a", "MailProg=/a```<b>", "--format", "markdown")
    assert text.startswith("### slurm.conf\n\n````diff\n~ MailProg: /a -> /a```<b>\n````\n")


@pytest.mark.parametrize(
    "before, after, line",
    [
        ("SchedulerParameters=a,defer,b", "SchedulerParameters=a,b,c=1", ": -defer +c=1\n"),
        ("PartitionName=q MaxTime=7-0", "PartitionName=q MaxTime=7:00", "7:00 (7 minutes)"),
        ("DefMemPerCPU=4096", "DefMemPerCPU=4", "4096 (4 GiB) -> 4 (4 MiB)"),
        ("KillWait=10", "KillWait=010", "10 -> 010 (8)"),
    ],
)
def test_a_change_is_told_so_that_it_is_not_misread(tmp_path, before, after, line):
    assert line in changes(tmp_path, before, after)
