"""Public configs of real sites, as a controller saw them when its verdict was recorded."""

import json
import runpy
import shutil

import pytest

from tests.support.paths import SHARED
from tests.support.verdicts import RECORDED_VERSIONS, fatal_findings_in

VERDICTS = SHARED / "sites/verdicts.json"
SITES = json.loads(VERDICTS.read_text()) if VERDICTS.exists() else {}


@pytest.mark.skipif(not SITES, reason="the configs of other sites are no part of the project")
@pytest.mark.parametrize("site", SITES or [None])
def test_site(site, tmp_path):
    config = shutil.copytree(SHARED / "sites" / site, tmp_path / site, symlinks=True)
    # What the recording tool does for --foreign, before it saves a copy for --keep.
    runpy.run_path(str(SHARED / "tools/ask-slurm"))["drop_site_settings"](config)
    for release, verdict in SITES[site].items():
        fatal = fatal_findings_in(config, RECORDED_VERSIONS[release])
        assert verdict["starts"] == (not fatal), (release, fatal, verdict["log"])
