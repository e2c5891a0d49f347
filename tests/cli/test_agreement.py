"""The commands agree with Slurm, and with each other, on what a value means."""

from tests.support.paths import DATA
from tests.support.program import slurmtopo


def run(command):
    return slurmtopo(*command.split(), "--slurm-version", "25.05", cwd=DATA / "faults")


def test_a_key_that_default_does_not_pass_on_is_lost():
    (partition,) = run("diff exclusive-on-line exclusive-on-default --format json").json()[
        "partitions"
    ]
    assert partition["values"] == [{"key": "ExclusiveUser", "before": "YES", "after": None}]


def test_defaults_written_out_are_no_difference():
    assert run("diff plain defaults-written-out").code == 0


def test_drained_nodes_take_no_job():
    (largest,) = run("diff plain drained --format json").json()["largest_jobs"]
    assert (largest["before"], largest["after"]) == (4, 2)
    assert run("show capacity -C drained --nodes 4").code == 1
    assert run("show capacity -C drained --nodes 2").code == 0


def test_a_key_that_its_other_name_hides_is_reported():
    assert "Features is ignored, because Feature is set" in run("lint feature-and-features").out


def test_no_part_of_a_password_with_a_blank_is_shown():
    text = (DATA / "faults/blank-in-password/slurm.conf").read_text()
    password = text.partition("Pass=")[2].splitlines()[0]
    result = run("show topology -C blank-in-password")
    assert "***" in result.err
    assert not any(word in result.out + result.err for word in password.split())
