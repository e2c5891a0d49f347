"""`show` against the real scheduler, on seeded random clusters.

SLURMTOPO_TEST_SEEDS=FIRST:END chooses other seeds; pytest -s prints the agreement.
"""

import os
import re
from collections import Counter

from tests.live.harness import Slurm
from tests.live.random_clusters import Case, name, random_case
from tests.support.program import slurmtopo

SEEDS = range(*map(int, os.environ.get("SLURMTOPO_TEST_SEEDS", "0:15").split(":")))


def try_jobs(slurm: Slurm, case: Case) -> list[str]:
    """The nodes that each job gets on the idle cluster, or ''."""
    rest = "scontrol update nodename=ALL state=down reason=-"
    rest += "; scontrol update nodename=ALL state=idle"
    if case.down:
        rest += f"; scontrol update nodename={','.join(case.down)} state=down reason=-"
    script = [rest]
    for nodes, segment in case.jobs:
        options = f"-N{nodes}" + (f" --segment={segment}" if segment else "")
        script.append(
            f"if salloc --no-shell -I {options}; then echo got $(squeue -h -t R -o %N);"
            f" scancel -u root; {rest}; else echo got; fi"
        )
    out = slurm.check("\n".join([*script, "scontrol ping"]))
    return re.findall(r"^got ?(.*)$", out, re.M)


def spread(case: Case, hostlist: str) -> list[int]:
    """How many of the nodes each rack has, whichever racks they are."""
    ranges = re.findall(r"(\d+)(?:-(\d+))?", hostlist)
    nodes = {name(n) for first, last in ranges for n in range(int(first), int(last or first) + 1)}
    return sorted(len(nodes.intersection(rack)) for rack in case.racks)


def test_show_agrees_with_the_scheduler(install):
    tally: Counter[str] = Counter()
    jobs, wrong = 0, []
    with Slurm(install) as slurm:
        site = ("-C", slurm.config, "--slurm-version", install.version)
        for seed in SEEDS:
            case = random_case(seed, install.release)
            slurm.reset(case.files)
            slurm.start()
            if slurmtopo("show", "topology", *site).out != slurm.check("scontrol show topology"):
                wrong.append(f"seed {seed}: show topology")

            capacity = ("show", "capacity", *site, "--format=json")
            capacity += ("--down", ",".join(case.down)) if case.down else ()
            (summary,) = slurmtopo(*capacity).json()["partitions"]
            for (nodes, segment), got in zip(case.jobs, try_jobs(slurm, case), strict=True):
                jobs += 1
                job = (f"--nodes={nodes}", *([f"--segment={segment}"] if segment else []))
                (answer,) = slurmtopo(*capacity, *job).json()["partitions"]
                if answer["fits"] is None and "Dragonfly" in answer["reason"]:
                    tally["unknown"] += 1
                    continue
                answers = {answer["fits"]}
                if not segment:
                    sizes = summary["possible_sizes"]
                    answers.add(any(size["from"] <= nodes <= size["to"] for size in sizes))
                tally[f"{summary['placed_by']} {'started' if got else 'refused'}"] += 1
                if got and summary["placed_by"] != "flat":
                    split = ",".join(share["nodes"] for share in answer["split"])
                    is_same = spread(case, split) == spread(case, got)
                    tally[f"{summary['placed_by']} split alike"] += is_same
                if answers != {bool(got)}:
                    wrong.append(f"seed {seed}: {' '.join(job)} got '{got}', not {answers}")
    print(f"\n{install.version}: {jobs} jobs, {len(wrong)} wrong; {dict(tally)}")
    assert not wrong, "\n".join(wrong)
