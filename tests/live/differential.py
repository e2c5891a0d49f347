"""Asks both lint and a real slurmctld whether a config starts, and fails where they disagree.

SLURMTOPO_TEST_CASES and SLURMTOPO_TEST_SEED set the number of mutated configs and their seed.
"""

import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from tests.live.harness import Install, Slurm
from tests.support.program import slurmtopo

Files = dict[str, str]
# Changes the files in place.
Mutator = Callable[[random.Random, Files], None]

PATIENCE = 30


@dataclass
class Verdicts:
    files: Files
    fatal_findings: list[str]
    starts: bool
    complaints: list[str]

    @property
    def agree(self) -> bool:
        return self.starts != bool(self.fatal_findings)

    def __str__(self) -> str:
        lines = [f"slurmctld {'starts' if self.starts else 'does not start'}"]
        lines += [f"  log: {line}" for line in self.complaints[-4:]]
        lines += [f"  lint: {line}" for line in self.fatal_findings]
        lines += [f"  {name}: {text!r}" for name, text in self.files.items()]
        return "\n".join(lines)


def fatal_findings(slurm: Slurm) -> list[str]:
    """What lint says of the sandbox's config."""
    version = slurm.install.version
    report = slurmtopo("lint", slurm.config, "--format", "json", "--slurm-version", version)
    assert report.code in (0, 1), report.err
    findings = report.json()["findings"]
    return [f"{f['message']} [{f['rule']}]" for f in findings if f["level"] == "fatal"]


def controller_starts(slurm: Slurm) -> bool:
    try:
        answers = slurm.try_start(timeout=PATIENCE)
    except TimeoutError:
        # With some settings the controller runs, and scontrol cannot reach it.
        answers = "Running as primary controller" in slurm.log
    return answers and not any(line.startswith("fatal:") for line in slurm.complaints)


def ask_both(slurm: Slurm, files: Files) -> Verdicts:
    slurm.reset(files)
    return Verdicts(files, fatal_findings(slurm), controller_starts(slurm), slurm.complaints)


def mutants(
    valid: Sequence[Files], mutators: Sequence[Mutator], count: int, most_changes: int = 3
) -> Iterator[Files]:
    """`count` configs, unless the environment asks for more. Each has a seed of its own."""
    seed = os.environ.get("SLURMTOPO_TEST_SEED", "1")
    for index in range(int(os.environ.get("SLURMTOPO_TEST_CASES", count))):
        chance = random.Random(f"{seed}/{index}")
        files = dict(chance.choice(valid))
        for _ in range(chance.randint(1, most_changes)):
            chance.choice(mutators)(chance, files)
        yield files


def assert_agreement(install: Install, cases: Iterable[Files], **sandbox) -> None:
    """Prints the tally, which `pytest -s` shows. `sandbox` holds options for `Slurm`."""
    with Slurm(install, **sandbox) as slurm:
        verdicts = [ask_both(slurm, files) for files in cases]
    disagreements = [str(verdict) for verdict in verdicts if not verdict.agree]
    refused = sum(not verdict.starts for verdict in verdicts)
    agreed = len(verdicts) - len(disagreements)
    print(f"\n{install.version}: agreed on {agreed} of {len(verdicts)}; {refused} do not start")
    assert verdicts
    assert not disagreements, "\n\n".join(disagreements)
