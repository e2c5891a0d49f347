"""Where the tests find the program and their data."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
# Other people's files. They are no part of the project, and tests skip where they are absent.
SHARED = ROOT.parent / "shared"
PROGRAM = Path(os.environ.get("SLURMTOPO", ROOT / "build/slurmtopo")).resolve()


def write_files(directory: Path, files: dict[str, str]) -> Path:
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode(errors="surrogateescape"))
    return directory
