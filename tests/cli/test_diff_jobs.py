"""diff --jobs replays a history, and lint holds a config to the site's required jobs."""

import re
import shlex

import pytest

from tests.support.paths import write_files
from tests.support.program import slurmtopo

CONF = (
    "ClusterName=c\nSlurmctldHost=head\nSelectType=select/cons_tres\nGresTypes=gpu\n"
    "NodeName=n[1-4] CPUs=8 RealMemory=16000 Features=a Gres=gpu:t:4\n"
    "NodeName=m1 CPUs=8 RealMemory=16000 Features=b\n"
    "PartitionName=p Nodes=ALL Default=YES MaxTime=1-0\n"
)
SMALLER = CONF.replace("1-0", "12:00:00").replace("t:4", "t:2").replace("16000", "12000")
SACCT = (
    "JobID|Constraints|ReqTRES|Timelimit|Partition|SubmitLine\n"
    "1||billing=2,cpu=2,mem=1.50G,node=1|01:00:00|p|sbatch a.sh\n"
    "1.batch|||||\n"
    "2|a|b|cpu=2,mem=1G,node=2|20:00:00|p|sbatch -C a|b --dependency=1 a.sh\n"
    "3_1||cpu=1,gres/gpu:t=4,gres/gpu=4,mem=1G,node=1|00:10:00|p|sbatch --wrap=a | b\n"
)


def replay(tmp_path, history):
    texts = {"old": CONF, "new": SMALLER}
    sides = [write_files(tmp_path / name, {"slurm.conf": text}) for name, text in texts.items()]
    return slurmtopo("diff", *sides, "--jobs=-", "--format=json", stdin=history)


def causes(groups):
    return {group["cause"]: group["id"] or group["line"] for group in groups}


@pytest.mark.parametrize(
    "history",
    [
        "JobID|ReqTRES|Timelimit\n1|cpu=2,mem=1.50G,node=1|01:00:00\n1.batch||\n"
        "2|cpu=2,mem=1G,node=2|20:00:00\n3|cpu=1,gres/gpu:t=4,gres/gpu=4,mem=1G,node=1|10:00\n",
        '\ufeffTitle\r\njobid,timelimitraw,reqtres\r\n1,60,"cpu=2,node=1"\r\n'
        '2,1200,"cpu=2,node=2"\r\n3,10,"gres/gpu=4,node=1"\r\n',
        "SubmitLine|JobID|\nsrun --pty -n2 bash|1|\nsbatch -t 20:00:00 --wrap=a\nb | c|2|\n"
        "/usr/bin/salloc --gres=gpu:4|3|\n",
        '"JobID"|"SubmitLine"\n"1"|"srun a"\n"2"|"srun -t 20:00:00 a"\n"3"|"srun --gres=gpu:4 a"',
        "-n2\nsbatch -C 'a|b' -t 20:00:00 a.sh\n--gres=gpu:4 # big\n---",
    ],
)
def test_each_form_of_history_gives_the_same_jobs(tmp_path, history):
    result = replay(tmp_path, history).json()["replay"]
    assert (result["jobs"], result["starting"], result["lost"]) == (3, 1, 2)
    lost = {cause: int(job) for cause, job in causes(result["lost_by_cause"]).items()}
    assert lost == {"MaxTime": 2, "GRES of a node": 3}


def test_a_bar_may_be_part_of_a_constraint_and_of_the_command(tmp_path):
    [group] = replay(tmp_path, SACCT).json()["replay"]["lost_by_cause"]
    assert group["id"] == "2" and "--constraint='a|b'" in group["options"]


def test_what_cannot_be_judged_is_named(tmp_path):
    history = (
        "JobID|ReqNodes|ReqCPUS|ReqMem|Timelimit\n1|1|2|7000Mc|10:00\n2|1|1|1G|1-00:00:00\n"
        "3|1|1|lots|10:00\n4|1\n5|9|9|1G|10:00\n6|1|16|1G|Partition_Limit\n"
    )
    result = replay(tmp_path, history).json()["replay"]
    assert causes(result["lost_by_cause"]) == {"memory of a node": "1"}
    assert sorted(group["line"] for group in result["not_judged"]) == [3, 4, 5]
    assert [group["id"] for group in result["starting_with_neither"]] == ["5"]
    assert result["starting"] == 1


@pytest.mark.parametrize(
    "history", ["", "1|p|cpu=1\n", "JobID|State\n1|FAILED\n", "-\0N\0", "-N1\r-N2"]
)
def test_other_text_is_no_history(tmp_path, history):
    result = replay(tmp_path, history)
    assert result.code == 2 and "<stdin>" in result.err


def test_a_change_that_breaks_a_required_job_is_stopped(tmp_path):
    settings = '[lint.required_jobs]\nnightly = "-N4 -t 20:00:00"\n'
    live = write_files(tmp_path / "live", {"slurm.conf": CONF, "slurmtopo.toml": settings})
    staged = write_files(tmp_path / "staged", {"slurm.conf": SMALLER, "slurmtopo.toml": settings})
    assert "required-job" not in slurmtopo("lint", live).out
    assert "error: the required job 'nightly' cannot start" in slurmtopo("lint", staged).out
    result = slurmtopo("apply", "--dry-run", "--no-reconfigure", "-C", live, staged)
    assert result.code == 1 and "[new-errors]" in result.err
    write_files(live, {"slurmtopo.toml": "# Only the staged copy requires the job.\n"})
    result = slurmtopo("apply", "--dry-run", "--no-reconfigure", "-C", live, staged)
    assert result.code == 1 and "takes only new required jobs" in result.err
    write_files(live, {"slurmtopo.toml": settings.replace("-N4", "-Nfour")})
    assert "slurmtopo.toml:2" in slurmtopo("lint", live).err


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_suggested_command_stays_on_one_line(tmp_path, form):
    name = "a " * 40 + "$(b) `c` it's"
    texts = {"old": CONF, "new": SMALLER}
    sides = [
        write_files(tmp_path / side, {"slurm.conf": text.replace("Name=p", f'Name="{name}"')})
        for side, text in texts.items()
    ]
    history = shlex.join(["-p", name, "-t", "20:00:00"])
    out = slurmtopo("diff", *sides, "--jobs=-", "--format", form, stdin=history).out
    commands = [shlex.split(line) for line in re.findall(r"(?m)^[ -]+(sbatch .*)", out)]
    for time in ("12:01:00", "20:00:00"):
        assert ["sbatch", f"--partition={name}", f"--time={time}"] in commands
