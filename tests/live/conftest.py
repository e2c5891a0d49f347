"""Each test that takes `install` runs once for each Slurm in SLURMTOPO_TEST_SLURM."""

import pytest

from tests.live.harness import installs, why_unavailable


def pytest_configure(config):
    config.addinivalue_line("markers", "releases(since, before): the releases that a test is for")


def pytest_generate_tests(metafunc):
    if "install" not in metafunc.fixturenames:
        return
    if reason := why_unavailable():
        metafunc.parametrize("install", [pytest.param(None, marks=pytest.mark.skip(reason=reason))])
        return
    marker = metafunc.definition.get_closest_marker("releases")
    limits = {"since": "00.00", "before": "99.99", **(marker.kwargs if marker else {})}
    chosen = [
        pytest.param(install, id=install.release)
        for install in installs()
        if limits["since"] <= install.release < limits["before"]
    ]
    missing = pytest.param(None, marks=pytest.mark.skip(reason="no Slurm of such a release"))
    metafunc.parametrize("install", chosen or [missing])
