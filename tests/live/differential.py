"""Asks both lint and a real slurmctld whether a config starts, and fails where they disagree.

SLURMTOPO_TEST_CASES and SLURMTOPO_TEST_SEED set the number of mutated configs and their seed.
"""

import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from tests.live.harness import Install, Slurm
from tests.support.verdicts import fatal_findings_in

Files = dict[str, str]
# Changes the files in place.
Mutator = Callable[[random.Random, Files], None]

# Unlike the harness's start, this also works where the config silences the log or cuts off
# scontrol. The ping only gives the plugins that load last the time to fail.
START_AND_STOP = r"""
exec {log}< <(exec slurmctld -D -v 2>&1)
controller=$!
status=1
while IFS= read -r line <&$log; do
    echo "$line"
    [[ $line == *'retrying in 1sec up to 60sec'* ]] && break
    [[ $line == *'Running as primary controller'* ]] || continue
    timeout 2 scontrol ping &> /dev/null
    sleep "$patience"
    kill -0 $controller && status=0
    break
done > /mnt/log
kill -9 $controller
timeout 0.2 cat <&$log >> /mnt/log
grep -q 'fatal: ' /mnt/log && exit 1
exit $status
"""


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
    return fatal_findings_in(slurm.config, slurm.install.version)


def controller_starts(slurm: Slurm, patience: int = 0) -> bool:
    return slurm.run(f"patience={patience}{START_AND_STOP}").code == 0


def ask_both(slurm: Slurm, files: Files) -> Verdicts:
    slurm.reset(files)
    fatal, starts = fatal_findings(slurm), controller_starts(slurm)
    if fatal and starts:
        # A thread may load its plugin, and end the controller, only after the first answer.
        slurm.reset(files)
        starts = controller_starts(slurm, patience=3)
    return Verdicts(files, fatal, starts, slurm.complaints)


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
