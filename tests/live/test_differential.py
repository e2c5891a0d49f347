"""lint and a real slurmctld agree on slurm.conf and cgroup.conf."""

import os
from collections.abc import Iterator

import pytest

from tests.live.differential import Files, assert_agreement, fatal_findings, mutants
from tests.live.differential_mutators import MUTATORS, SMALL, VALID, with_setting
from tests.live.differential_values import SETTINGS
from tests.live.harness import Slurm
from tests.support.paths import write_files

Setting = tuple[str, str, str]


def config_with(settings: list[Setting]) -> Files:
    files = dict(SMALL)
    for setting in settings:
        with_setting(files, *setting)
    return files


def sweep(slurm: Slurm) -> Iterator[Files]:
    """Each setting that lint refuses by itself, and the others in batches: starting is slow."""
    batch_size = 24

    def passes(settings: list[Setting]) -> bool:
        write_files(slurm.config, {"cgroup.conf": ""} | config_with(settings))
        return not fatal_findings(slurm)

    def passing_parts(batch: list[Setting]) -> Iterator[Files]:
        if passes(batch):
            yield config_with(batch)
        else:
            yield from passing_parts(batch[::2])
            yield from passing_parts(batch[1::2])

    accepted = []
    for setting in SETTINGS:
        if passes([setting]):
            accepted.append(setting)
        else:
            yield config_with([setting])
    # The values of a key are neighbours, so a stride keeps them from overriding each other.
    stride = len(accepted) // batch_size + 1
    for first in range(stride):
        yield from passing_parts(accepted[first::stride])


def test_mutated_configs(install):
    assert_agreement(install, mutants(VALID, MUTATORS, count=80))


@pytest.mark.skipif("SLURMTOPO_TEST_SWEEP" not in os.environ, reason="set SLURMTOPO_TEST_SWEEP")
def test_every_key_with_good_odd_and_bad_values(install):
    with Slurm(install) as scratch:
        assert_agreement(install, sweep(scratch))
