"""Seeded properties of gen, over clusters that change from day to day."""

import json
from random import Random

import pytest

from tests.support.inventories import gen, slurm_conf, table, units
from tests.support.paths import write_files
from tests.support.program import slurmtopo

HEADER = "node,domain,spine,leaf"


def random_rows(chance, racks, size):
    style = chance.choice(["n{}", "n{:03}", "gpu-{}-ib"])
    rows = []
    for rack in range(racks):
        place = f"{chance.getrandbits(32):x},s{chance.randrange(3)},l{chance.randrange(4)}"
        rows += [f"{style.format(rack * size + at)},{place}" for at in range(size)]
    return rows


def findings(directory, version):
    report = slurmtopo("lint", directory, "--format=json", "--slurm-version", version)
    return json.loads(report.out)["findings"]


@pytest.mark.parametrize("seed", range(24))
def test_every_result_loads_places_each_node_once_and_is_stable(tmp_path, seed):
    chance = Random(seed)
    size = chance.randint(2, 4)
    rows = random_rows(chance, chance.randint(2, 11), size)
    kind = chance.choice(["block", "block", "tree"])
    version = chance.choice(["24.11", "25.05", "26.05"])
    sizes = sorted({size << shift for shift in (0, *chance.sample(range(4), 2))})
    options = ["--topology", kind, "--block-sizes", ",".join(map(str, sizes))]
    names = [row.split(",")[0] for row in rows]
    conf = slurm_conf(",".join(names), f"TopologyPlugin=topology/{kind}")
    path = write_files(tmp_path, {"slurm.conf": conf}) / "topology.conf"

    def update(listed, *more):
        text = table(*chance.sample(listed, len(listed)), header=HEADER)
        result = gen(text, "-o", path, *more, version=version)
        assert result.code == 0, result.err
        return path.read_text()

    before = units(update(rows[: size * chance.randint(1, len(rows) // size)], *options))
    whole = update(rows)
    after = units(whole)
    if kind == "block":
        racks = [item for item in before.items() if item[1]]
        assert [item for item in after.items() if item[1]][: len(racks)] == racks
    placed = [name for unit in after.values() for name in unit if name not in after]
    assert sorted(placed) == sorted(names)
    bad = [f for f in findings(tmp_path, version) if f["level"] == "fatal" or "strand" in f["rule"]]
    assert bad == []
    assert update(rows) == whole
    assert update(chance.sample(rows, chance.randint(1, len(rows)))) == whole
    back = gen(gen(whole).out).out
    assert sorted(back.splitlines()) == sorted(whole.splitlines())
    assert list(units(back)) == list(after)
