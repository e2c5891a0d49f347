"""lint finds something fatal exactly where a real slurmctld was recorded not to start."""

import json
from pathlib import Path

import pytest

from tests.support.paths import DATA, write_files
from tests.support.program import slurmtopo

CASES = json.loads((DATA / "configs.json").read_text())
# The patch levels that the verdicts were recorded on.
RECORDED = "22.05.8 23.02.8 23.11.11 24.05.8 24.11.5 25.05.8 25.11.7 26.05.3".split()


def fatal_rules(directory: Path, version: str) -> list[str]:
    report = slurmtopo("lint", directory, "--format", "json", "--slurm-version", version).json()
    return [finding["rule"] for finding in report["findings"] if finding["level"] == "fatal"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_config(case, tmp_path):
    write_files(tmp_path, case["files"])
    wrong = {}
    for version in RECORDED:
        verdict = case["verdicts"].get(version[:5])
        fatal = fatal_rules(tmp_path, version)
        if verdict and verdict["starts"] == bool(fatal):
            wrong[version] = fatal or verdict["log"]
    assert not wrong
