"""What lint says about slurm.conf, cgroup.conf and their Includes, and how it mends them."""

import os

import pytest

from tests.support.paths import write_files
from tests.support.program import slurmtopo

HEAD = "ClusterName=c\nSlurmctldHost=head\nSelectType=select/cons_tres\n"
NODES = "NodeName=n[01-04]\n"
PARTITION = "PartitionName=p Nodes=n[01-04] Default=YES\n"
SOUND = HEAD + NODES + PARTITION


def findings(directory, text, version="26.05", **others):
    files = {name.replace("_conf", ".conf"): content for name, content in others.items()}
    write_files(directory, {"slurm.conf": text, **files})
    report = slurmtopo("lint", directory, "--format", "json", "--slurm-version", version)
    return report.json()["findings"]


def levels(found):
    return [(finding["rule"], finding["level"]) for finding in found]


@pytest.mark.parametrize(
    "line, rule, advice",
    [
        ("SlurmdTimout=300", "unknown-key", "did you mean 'SlurmdTimeout'?"),
        ("RealMemory=100", "unknown-key", "belongs on a NodeName line"),
        ("ConstrainCores=yes", "unknown-key", "belongs to cgroup.conf"),
        ("KillWait=1 WaitTime=0", "unknown-key", "start a new line"),
        ("Include=nodes.conf", "unknown-key", "with no '='"),
        ("SallocDefaultCommand=srun", "removed-option", "use_interactive_step"),
        ("SchedulerParameters=max_job_bf=9", "removed-option", "bf_max_job_test"),
        ("KillWait=70000", "bad-value", "0 to 65535"),
        ("KillWait=09", "bad-value", "octal"),
        ("NodeName=x RealMemory=2G", "bad-value", "2048"),
        ("DebugFlags=Backfill,Gress", "bad-value", "did you mean 'Gres'?"),
        ("PartitionName=q MaxTime=2d", "bad-value", "DAYS-HOURS"),
        ("SchedulerType=backfill", "unknown-plugin", "did you mean 'sched/backfill'?"),
        ("JobSubmitPlugins=lua,mine", "unknown-plugin", "slurmtopo.toml"),
        ("PreemptMode=CANCEL", "conflicting-settings", "PreemptType"),
        ("GresTypes=shard", "conflicting-settings", "add gpu"),
        ("PartitionName=q Nodes=n1", "undefined-node", "did you mean 'n01'?"),
        ("NodeName=x[1-2] Port=1-3", "node-addresses", "one for each node"),
        ("PartitionName=q TRESBillingWeights=gres/gpu=2", "unknown-tres", "slurmdbd"),
        ("SuspendExcNodes=n[01,03]:1", "bad-hostlist", "no comma inside brackets"),
        ("NodeName=x[1-65536]", "too-many-nodes", "split"),
    ],
)
def test_one_mistake_gives_one_finding_with_the_way_out(tmp_path, line, rule, advice):
    found = findings(tmp_path, f"{SOUND}{line}\n")
    assert levels(found) == [(rule, "fatal")]
    assert found[0]["line"] == 6 and advice in found[0]["help"]


@pytest.mark.parametrize(
    "old, new",
    [("NodeName", "NodName"), ("ClusterName", "ClustrName"), ("\nNodeName", " NodeName")],
)
def test_a_slip_does_not_also_count_as_an_absence(tmp_path, old, new):
    assert levels(findings(tmp_path, SOUND.replace(old, new))) == [("unknown-key", "fatal")]


def test_the_same_slip_on_many_lines_is_one_finding(tmp_path):
    nodes = "".join(f"NodeName=n0{index} Wieght={index}\n" for index in range(1, 5))
    found = findings(tmp_path, HEAD + nodes + PARTITION)
    assert levels(found) == [("unknown-key", "fatal")] and "4 times" in found[0]["message"]


@pytest.mark.parametrize("line", ["Novelty=1", "DebugFlags=Novelty", "SchedulerType=sched/novelty"])
def test_a_newer_release_may_know_more_names(tmp_path, line):
    found = findings(tmp_path, f"{SOUND}{line}\n", "27.05")
    assert [finding["level"] for finding in found] == ["warning"]


@pytest.mark.parametrize(
    "text, cgroup, before, since",
    [
        (HEAD + NODES, "", "23.02.5", "23.02.6"),
        (SOUND, "CgroupJobIdPaths=yes\n", "26.05.1", "26.05.2"),
        (SOUND + "DebugFlags=GLOB_SILENCE\n", "", "23.11.3", "23.11.4"),
    ],
)
def test_patch_levels_count(tmp_path, text, cgroup, before, since):
    found = findings(tmp_path, text, before, cgroup_conf=cgroup)
    assert [finding["level"] for finding in found] == ["fatal"]
    assert findings(tmp_path, text, since, cgroup_conf=cgroup) == []


def test_a_site_can_declare_its_plugins(tmp_path):
    (tmp_path / "slurmtopo.toml").write_text('site_plugins = ["job_submit/mine"]\n')
    assert findings(tmp_path, SOUND + "JobSubmitPlugins=mine\n") == []


def test_what_exists_at_the_site_is_never_fatal(tmp_path):
    site = "SlurmUser=nobody-here\nStateSaveLocation=/no/where\nJobSubmitPlugins=lua\n"
    site += "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageTRES=gres/gpu\n"
    assert findings(tmp_path, SOUND + site + "PartitionName=q QOS=any\n") == []


def test_a_plugin_of_the_nodes_does_not_stop_the_controller(tmp_path):
    found = findings(tmp_path, SOUND + "TaskPlugin=task/cgroups\n")
    assert levels(found) == [("unknown-plugin", "error")]


def test_an_unreadable_include_turns_off_the_checks_that_need_it(tmp_path):
    found = findings(tmp_path, "Include /no/where/nodes.conf\n" + PARTITION)
    assert levels(found) == [("unreadable-include", "warning")]
    assert "undefined nodes" in found[0]["effect"]


def test_an_include_of_a_pipe_or_a_device_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    found = findings(tmp_path, SOUND + "Include pipe\nInclude /dev/zero\n")
    assert levels(found) == [("unreadable-include", "error")] * 2


@pytest.mark.parametrize(
    "ending, expected",
    [
        ("Include empty.conf#note\n", []),
        ("Include empty.conf#a note\n", [("unended-include", "fatal")]),
        ("Include empty.conf", [("unended-include", "fatal")]),
        ("#" * 50 + "\nInclude empty.conf", [("unended-include", "warning")]),
    ],
)
def test_an_include_with_no_white_space_after_it(tmp_path, ending, expected):
    assert levels(findings(tmp_path, SOUND + ending, empty_conf="")) == expected


@pytest.mark.parametrize(
    "old, new, name, level",
    [
        ("ClusterName", "\ufeffClusterName", "byte-order mark", "fatal"),
        (" Default", "\u00a0Default", "no-break space", "fatal"),
        (" Default", "\udca0Default", "Latin-1 no-break space", "fatal"),
        ("Name=n[01-04]", "Name=n[01\u201304]", "en dash", "fatal"),
        ('"a b"', "\u201ca b\u201d", "curly quote", "fatal"),
        ("\n", "\r", "carriage return", "fatal"),
        ("Name=p", "Name=p\u200b", "zero-width space", "error"),
    ],
)
def test_an_invisible_character_is_named_and_mended(tmp_path, old, new, name, level):
    clean = SOUND + 'DownNodes=n01 Reason="a b"\n# caf\u00e9 \u2013 \u00e0\n'
    found = findings(tmp_path, clean.replace(old, new))
    assert levels(found) == [("invisible-character", level)] and name in found[0]["message"]
    slurmtopo("lint", tmp_path, "--fix", *(["--unsafe"] if level != "fatal" else []))
    assert (tmp_path / "slurm.conf").read_text() == clean


def test_an_invisible_character_on_many_lines_is_one_finding_with_one_fix(tmp_path):
    lines = "".join(f"NodeName=x{number} CPUs=4 Weight={number}\n" for number in range(1, 301))
    found = findings(tmp_path, SOUND + lines.replace(" Weight", "\u00a0Weight"))
    assert levels(found) == [("invisible-character", "fatal")]
    assert "300 times" in found[0]["message"]
    slurmtopo("lint", tmp_path, "--fix")
    assert (tmp_path / "slurm.conf").read_text() == SOUND + lines


def test_a_mistake_in_an_unread_file_is_not_folded_with_a_fatal_one(tmp_path):
    found = findings(
        tmp_path,
        SOUND,
        gres_conf="\ufeffName=gpu File=/dev/nvidia0\n",
        cgroup_conf="\ufeffConstrainCores=yes\n",
    )
    level_in = {os.path.basename(each["file"]): each["level"] for each in found}
    assert level_in["cgroup.conf"] == "fatal" and level_in["gres.conf"] != "fatal"


@pytest.mark.parametrize("flags", ["NO_FAIR_TREE", "MAX_TRES,depth_oblivious"])
@pytest.mark.parametrize(
    "version, other_line, crashes",
    [
        ("23.11.5", "", False),
        ("23.11.6", "", True),
        ("25.05", "", True),
        ("25.11", "", False),
        ("24.11", "PriorityType=priority/basic\n", False),
        ("24.11", "AccountingStorageType=accounting_storage/slurmdbd\n", False),
    ],
)
def test_fair_share_without_fair_tree_or_a_database(tmp_path, flags, version, other_line, crashes):
    found = findings(tmp_path, SOUND + f"PriorityFlags={flags}\n" + other_line, version)
    assert levels(found) == ([("needs-database", "fatal")] if crashes else [])


def test_utf16_is_one_finding(tmp_path):
    found = findings(tmp_path, SOUND.encode("utf-16").decode(errors="surrogateescape"))
    assert levels(found) == [("syntax", "fatal")] and "UTF-16" in found[0]["message"]


@pytest.mark.parametrize(
    "old, new, options",
    [
        ("CacheGroups=0\r\nKillWait=5\r\n", "KillWait=5\r\n", []),
        ("CacheGroups=0 # why\n", " # why\n", []),
        ("AccountingStoreJobComment=YES\n", "AccountingStoreFlags=job_comment\n", []),
        ("AccountingStoreJobComment=NO\n", "", []),
        ("FastSchedule=1\n", "", []),
        ("FastSchedule=0\n", "FastSchedule=0\n", []),
        ("KillWait=5\nKillWait=5\n", "KillWait=5\n", []),
        ("NodeName=x Weight=2 \\\n Weight=2\n", "NodeName=x \\\n Weight=2\n", []),
        ("NodeName=x Wieght=2 TmpDisk=1G\n", "NodeName=x Weight=2 TmpDisk=1024\n", ["--unsafe"]),
    ],
)
def test_a_fix_changes_only_its_field(tmp_path, old, new, options):
    write_files(tmp_path, {"slurm.conf": SOUND + old})
    slurmtopo("lint", tmp_path, "--fix", *options)
    assert (tmp_path / "slurm.conf").read_bytes().decode() == SOUND + new
