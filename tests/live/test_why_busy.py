"""`why --live` and `why JOBID` against a real controller, on seeded random busy states.

A state is an island of random_jobs.py with its load. SLURMTOPO_TEST_STATES sets how many, and
SLURMTOPO_TEST_SEED the first seed; pytest -s prints the figures.
"""

import json
import os
import re
from collections import Counter
from dataclasses import replace
from itertools import zip_longest
from random import Random
from typing import Any

from tests.live.harness import Install, Slurm
from tests.live.job_trials import SETTLE, ask_model, make_busy
from tests.live.random_jobs import Site, random_job, random_site

STATES_OF_A_SITE = 40
CLIENT = "export SLURM_CONF=/mnt/client.conf\n"
Answer = dict[str, Any]


def busy_site(seed: int, install: Install) -> Site:
    """With more load, and mostly with jobs that the idle cluster would start."""
    site = random_site(seed, install.release, STATES_OF_A_SITE, True)
    random = Random(seed)
    topology = "block" if "topology/block" in site.settings else ""
    choices = [
        [random_job(random, island, install.release, topology) for _ in range(8)]
        for island in site.islands
    ]
    trial = {"files": site.files, "jobs": {job: {} for jobs in choices for job in jobs}}
    (idle,) = ask_model([trial], install.version)
    for index, island in enumerate(site.islands):
        starting = [job for job in choices[index] if idle[job].startswith("starts")]
        if starting and random.random() < 0.9:
            site.jobs[index] = starting[0]
        for _ in range(random.randint(1, 5)):
            size = random.choice(["-N1", "-N2", "-N3", "-N4", "-n8"])
            share = random.choice(["--exclusive", "--exclusive", "-c4 --mem=6000", "--gres=gpu:2"])
            site.load.append(f"-p {random.choice(island.partitions)} -t 50 {size} {share}")
    return site


def load(slurm: Slurm, site: Site, jobs: list[str]) -> dict[int, str]:
    """Starts a new controller with these jobs, and gives those that run, tied to their nodes."""
    slurm.reset(site.files)
    slurm.start(idle=True)
    (slurm.work / "client.conf").write_text(site.settings)
    slurm.check(CLIENT + "scontrol update nodename=spare[0-3] state=drain reason=-")
    named = [f"-J {index} {job}" for index, job in enumerate(jobs)]
    make_busy(slurm, replace(site, load=named), CLIENT)
    queue = slurm.check(CLIENT + "squeue -h -t R -S i -o '%i %j %D %N'")
    return {
        int(number): f"{jobs[int(index)]} -N{count} -w {nodes}"
        for number, index, count, nodes in map(str.split, queue.splitlines())
    }


def submit(slurm: Slurm, jobs: list[str]) -> list[tuple[str, str]]:
    """The id and the state of each job, once the schedulers have seen it."""
    script = "".join(f"sbatch --parsable --wrap=true {job} 2>/dev/null || echo -\n" for job in jobs)
    ids = slurm.check(CLIENT + script + SETTLE, timeout=60).split()
    queue = slurm.check(CLIENT + "squeue -h -t all -o '%i %T'")
    states = dict(line.split() for line in queue.splitlines())
    return [(number, states.get(number, "REFUSED")) for number in ids]


def has_started(state: str) -> bool:
    return state not in ("PENDING", "REFUSED")


def island_of(options: str) -> str:
    named = re.search(r"(?:-p |--partition=)(i\d+|spare)", options)
    return named[1] if named else "i000"


class Tally:
    def __init__(self) -> None:
        self.asked: Counter[str] = Counter()
        self.wrong: Counter[str] = Counter()
        self.notes: list[str] = []

    def count(self, claim: str, holds: bool, note: str) -> None:
        self.asked[claim] += 1
        if not holds:
            self.wrong[claim] += 1
            self.notes.append(f"{claim}: {note}")

    def count_verdict(self, claim: str, answer: Answer, state: str, job: str) -> None:
        verdict = answer["verdict"]
        holds = verdict != "unknown" and (verdict == "starts") == has_started(state)
        self.asked[f"{claim}, unknown"] += verdict == "unknown"
        self.count(claim, holds, f"{job}: {state}, not {verdict}: {answer['reason']}")


def check_promises(
    slurm: Slurm, site: Site, running: dict[int, str], answers: dict[str, Answer], tally: Tally
) -> None:
    """Without slurmd no job can end, so each trial loads a new controller."""

    def try_jobs(claim: str, jobs: list[str], ended: set[int]) -> None:
        islands = set(map(island_of, jobs))
        others = [job for number, job in running.items() if number not in ended]
        load(slurm, site, [job for job in others if island_of(job) in islands])
        for job, (_, state) in zip(jobs, submit(slurm, jobs), strict=True):
            tally.count(claim, has_started(state), f"{job}: {state}")

    ended = {number for answer in answers.values() for number in answer["blocking_jobs"]}
    try_jobs("blocking jobs", [job for job in answers if answers[job]["blocking_jobs"]], ended)
    # One in a partition of another state would be in that state's way.
    offers = [
        [each for each in answer["alternatives"] if island_of(each) == island_of(job)]
        for job, answer in answers.items()
    ]
    for row in zip_longest(*offers):
        try_jobs("alternatives", [job for job in row if job], set())


def try_site(slurm: Slurm, site: Site, tally: Tally) -> None:
    running = load(slurm, site, site.load)
    answers = {
        job: slurm.run(f"slurmtopo why --live --format json -- {job}").json() for job in site.jobs
    }
    fates = dict(zip(site.jobs, submit(slurm, site.jobs), strict=True))
    for job, (_, state) in fates.items():
        tally.count_verdict("--live", answers[job], state, job)
    pending = {job: number for job, (number, state) in fates.items() if state == "PENDING"}
    # The first job makes the answer a list.
    ids = " ".join([str(min(running)), *pending.values()])
    by_id = json.loads(slurm.run(f"slurmtopo why --format json {ids}").out)
    for job, answer in zip(pending, by_id[1:] if pending else []):
        alike = all(answer[key] == answers[job][key] for key in ("verdict", "blocking_jobs"))
        tally.count("JOBID", alike, f"{job} as {answer['options']}: {answer['reason']}")
    check_promises(slurm, site, running, answers, tally)


def test_random_busy_states(install):
    count = int(os.environ.get("SLURMTOPO_TEST_STATES", STATES_OF_A_SITE))
    first = int(os.environ.get("SLURMTOPO_TEST_SEED", 1))
    tally = Tally()
    with Slurm(install) as slurm:
        for seed in range(first, first + count // STATES_OF_A_SITE):
            known = len(tally.notes)
            try:
                try_site(slurm, busy_site(seed, install), tally)
            except TimeoutError:
                # A few requests send a controller into an endless loop.
                tally.asked["stuck controllers"] += 1
            for note in tally.notes[known:]:
                print(f"seed {seed}: {note}", flush=True)
            print(f"{install.version}: asked {dict(tally.asked)}; wrong {dict(tally.wrong)}")
    shares = {"--live": 0.005, "JOBID": 0.05, "blocking jobs": 0.01, "alternatives": 0.02}
    for claim, share in shares.items():
        assert tally.asked[claim] > 0
        assert tally.wrong[claim] <= 1 + tally.asked[claim] * share, claim
