"""What lint makes of the files beside slurm.conf. tests/lint/ has the logic of its rules."""

import os

from tests.support.paths import write_files
from tests.support.program import slurmtopo

HEAD = "ClusterName=c\nSlurmctldHost=head\nSelectType=select/cons_tres\n"
NODES = "NodeName=n[01-04]\n"
PARTITION = "PartitionName=p Nodes=n[01-04] Default=YES\n"
SOUND = HEAD + NODES + PARTITION


def findings(directory, text):
    write_files(directory, {"slurm.conf": text})
    report = slurmtopo("lint", directory, "--format", "json", "--slurm-version", "26.05")
    return report.json()["findings"]


def levels(found):
    return [(finding["rule"], finding["level"]) for finding in found]


def test_a_site_can_declare_its_plugins(tmp_path):
    (tmp_path / "slurmtopo.toml").write_text('site_plugins = ["job_submit/mine"]\n')
    assert findings(tmp_path, SOUND + "JobSubmitPlugins=mine\n") == []


def test_an_include_of_a_pipe_or_a_device_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    found = findings(tmp_path, SOUND + "Include pipe\nInclude /dev/zero\n")
    assert levels(found) == [("unreadable-include", "error")] * 2
