"""The console blocks of the manual, as commands with the output that they must give."""

import re
from dataclasses import dataclass
from pathlib import Path

from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- live -->\n)?```console\n(.*?)^```$", re.M | re.S)
# A command goes on after a backslash or a pipe.
STEP = re.compile(r"^\$ ((?:.*[\\|]\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


@dataclass
class Step:
    command: str
    output: str

    def check(self, printed: str) -> None:
        """A line of three dots stands for any lines."""
        lines = self.output.splitlines(keepends=True)
        pattern = "".join(r"(?:.*\n)*?" if line == "...\n" else re.escape(line) for line in lines)
        printed = re.sub(r"(?m) +$", "", printed)
        assert re.fullmatch(pattern, printed), f"$ {self.command}\n{printed}"


def steps_of(page: Path, *, live: bool) -> list[Step]:
    blocks = [text for mark, text in BLOCK.findall(page.read_text()) if bool(mark) == live]
    return [Step(*step) for block in blocks for step in STEP.findall(block)]


def pages_with_steps(*, live: bool) -> list[Path]:
    return [page for page in PAGES if steps_of(page, live=live)]
