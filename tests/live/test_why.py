"""The model of jobs and a real controller agree on random jobs, on idle and on busy clusters.

SLURMTOPO_TEST_JOBS sets how many, and SLURMTOPO_TEST_SEED the first seed.
"""

import os
from collections import Counter

import pytest

from tests.live.harness import Slurm
from tests.live.job_trials import Trial, ask_model, ask_slurm
from tests.live.random_jobs import random_site

JOBS_OF_A_SITE = 100


@pytest.mark.parametrize(("is_busy", "count"), [(False, 300), (True, 100)], ids=["idle", "busy"])
def test_random_jobs(install, is_busy, count):
    count = int(os.environ.get("SLURMTOPO_TEST_JOBS", count))
    seed = int(os.environ.get("SLURMTOPO_TEST_SEED", 1))
    trials: list[Trial] = []
    stuck = []
    with Slurm(install) as slurm:
        while len(trials) * JOBS_OF_A_SITE < count:
            site = random_site(seed, install.release, JOBS_OF_A_SITE, is_busy)
            try:
                trials.append(ask_slurm(slurm, site))
            except TimeoutError:
                # A few requests send a controller into an endless loop.
                stuck.append(seed)
                assert len(stuck) <= 1 + len(trials) // 10, stuck
            seed += 1
    verdicts: Counter[str] = Counter()
    wrong = []
    for trial, answers in zip(trials, ask_model(trials, install.version)):
        for job, recorded in trial["jobs"].items():
            real, ours = recorded[install.release].split()[0], answers[job].split()[0]
            verdicts[real] += 1
            if real != ours and not (real == "pending" and ours in ("waits", "never")):
                wrong.append((real, ours, f"{job}\n  Slurm: {recorded}\n  model: {answers[job]}"))
    about_start = [each for each in wrong if {"starts", "unknown"} & set(each[:2])]
    print(f"\n{install.version}: {dict(verdicts)}; stuck on the seeds {stuck}")
    print(f"{len(wrong)} wrong, {len(about_start)} of them about the start")
    print("\n".join(text for *_, text in wrong))
    assert len(verdicts) == 3
    # The model is not perfect, so a short run may meet one of its misses.
    is_recent = install.release >= "24.11"
    assert len(about_start) <= max(1, count * (0.001 if is_recent else 0.01))
    assert len(wrong) <= max(2, count * (0.01 if is_recent else 0.02))
