"""A started controller on which the tests of apply work."""

import json
from contextlib import contextmanager

from tests.live.harness import Slurm
from tests.support.paths import write_files
from tests.support.small_cluster import config_files, slurm_conf, tree

# Notes each call, runs the test's lines, and goes on to the real scontrol.
WRAPPER = """\
#!/bin/bash
PATH=${{PATH#*:}}
echo "$*" >> /mnt/calls
first_reconfigure() {{ [[ $(tail -1 /mnt/calls) == reconfigure ]] && mkdir /mnt/once 2>&-; }}
{lines}
exec scontrol "$@"
"""


class Deployment(Slurm):
    def wrap_scontrol(self, lines: str = "") -> None:
        write_files(self.work, {"bin/scontrol": WRAPPER.format(lines=lines), "calls": ""})
        (self.work / "bin/scontrol").chmod(0o755)

    def configure(self, **settings) -> None:
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        write_files(self.config, {"slurmtopo.toml": "[apply]\n" + lines})
        (self.config / "slurmtopo.toml").chmod(0o644)

    def edit(self, files: dict[str, str]) -> None:
        write_files(self.config, files)

    def slurmtopo(self, command: str):
        return self.run(f"set -o pipefail; PATH=/mnt/bin:$PATH; {command}")

    def apply(self, topology: str, options: str = ""):
        write_files(self.work, {"new": topology})
        return self.slurmtopo(f"slurmtopo apply --yes {options} - < new")

    def stage(self, changes: dict[str, str], options: str = ""):
        self.check("rm -rf staged")
        write_files(self.work / "staged", self.files | changes)
        return self.slurmtopo(f"slurmtopo apply --yes {options} staged")

    def submit(self, options: str) -> str:
        return self.check(f"sbatch --parsable -H {options} --wrap true").strip()

    @property
    def files(self) -> dict[str, str]:
        return config_files(self.config)

    @property
    def topology(self) -> str:
        return self.check("scontrol show topology")

    @property
    def reconfigures(self) -> int:
        return (self.work / "calls").read_text().split().count("reconfigure")


@contextmanager
def running(install, files=None, *, daemon=False, idle=False, **options):
    """By default with a tree, which every release has."""
    files = files or {"slurm.conf": slurm_conf(plugin="tree"), "topology.conf": tree()}
    with Deployment(install, files, **options) as slurm:
        slurm.wrap_scontrol()
        slurm.start(daemon=daemon, idle=idle)
        yield slurm


def assert_done(result) -> None:
    assert result.code == 0, result.out + result.err


def assert_refused(result, guard: str, *evidence: str) -> None:
    """By that guard alone; an empty name stands for one that cannot be lifted."""
    assert result.code == 1, result.out + result.err
    named = [line.split()[-1] for line in result.err.splitlines() if ": --allow " in line]
    assert named == ([guard] if guard else []), result.err
    for words in evidence:
        assert words in " ".join(result.err.split()), result.err
