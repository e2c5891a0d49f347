"""lint finds something fatal exactly where a real slurmctld was recorded not to start."""

import json

import pytest

from tests.support.paths import DATA, write_files
from tests.support.verdicts import RECORDED_VERSIONS, fatal_findings_in

CASES = json.loads((DATA / "configs.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_config(case, tmp_path):
    write_files(tmp_path, case["files"])
    for release, verdict in case["verdicts"].items():
        fatal = fatal_findings_in(tmp_path, RECORDED_VERSIONS[release])
        assert verdict["starts"] == (not fatal), (release, fatal, verdict["log"])
