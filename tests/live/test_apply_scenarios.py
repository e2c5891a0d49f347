"""Changes to a cluster with a real slurmd and jobs. tests/data/changes has them as bash."""

import os
import re

import pytest

from tests.live.harness import Slurm
from tests.support.paths import ROOT

CHANGES = ROOT / "tests/data/changes"
pytestmark = pytest.mark.releases(since="24.11")
# The guards must be enough by themselves, and the rehearsal must add no false alarm.
either_way = pytest.mark.parametrize("options", ["--no-rehearsal", ""], ids=["guards", "rehearsed"])


def scenarios(name: str):
    sections = re.findall(r"(?ms)^## (\S+)\n(.*?)(?=^## |\Z)", (CHANGES / name).read_text())
    return pytest.mark.parametrize("script", [pytest.param(text, id=id) for id, text in sections])


def play(install, script: str, variables: str) -> tuple[int, list[str], str]:
    """apply's exit code, the harm that was done, and all output."""
    base = {file.name: file.read_text() for file in (CHANGES / "base").iterdir()}
    prelude = (CHANGES / "prelude.txt").read_text()
    with Slurm(install, base, real_slurmd=True) as slurm:
        lines = ["exec 2>&1", variables, prelude, "mkdir /tmp/state; start_controller", script]
        output = slurm.run("\n".join([*lines, "judge"]), timeout=300).out
    status = re.search(r"@exit (\d+)", output)
    assert status and "@setup" not in output, output
    return int(status[1]), re.findall(r"@harm (.*)", output), output


@either_way
@scenarios("harmful.txt")
def test_a_harmful_change_is_refused(install, script, options):
    code, harm, output = play(install, script, f"OPTIONS={options}")
    assert (code, harm) == (1, []), output


@either_way
@scenarios("harmless.txt")
def test_a_routine_change_is_made(install, script, options):
    code, harm, output = play(install, script, f"OPTIONS={options}")
    assert (code, harm) == (0, []), output


@pytest.mark.skipif("SLURMTOPO_TEST_SWEEP" not in os.environ, reason="set SLURMTOPO_TEST_SWEEP")
@pytest.mark.releases(since="26.05")
@scenarios("harmful.txt")
def test_a_plain_reconfigure_does_the_harm(install, script):
    _, harm, output = play(install, script, "PLAIN=1")
    assert harm, output
