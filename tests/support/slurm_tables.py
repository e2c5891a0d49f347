"""The rows of the tables in model/releases, whatever their releases."""

import re

from tests.support.paths import ROOT


def rows(name: str) -> list[tuple[str, ...]]:
    text = (ROOT / "model/releases" / name).read_text()
    return sorted(set(re.findall(r'^\{\w+::(\w+), "([^"]+)"(?:, ValueType::(\w+))?', text, re.M)))


# Section, name and type.
KEYS = rows("slurm_conf_keys.inc") + rows("other_keys.inc")


def words(vocabulary: str) -> list[str]:
    return [word for owner, word, _ in rows("words.inc") if owner == vocabulary]
