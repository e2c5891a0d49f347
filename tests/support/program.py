"""Runs slurmtopo as a user would, cut off from any Slurm on this machine."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.paths import PROGRAM


@dataclass
class Result:
    code: int
    out: str
    err: str

    def json(self) -> Any:
        return json.loads(self.out)


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def slurmtopo(
    *arguments: str | Path,
    stdin: str | bytes = "",
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
) -> Result:
    done = subprocess.run(
        [PROGRAM, *arguments],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(errors="surrogateescape"),
        capture_output=True,
        cwd=cwd,
        env={
            "PATH": os.defpath,
            "SLURM_CONF": "/nonexistent/slurm.conf",
            "ASAN_OPTIONS": "exitcode=99",
            "UBSAN_OPTIONS": "exitcode=99",
            **(env or {}),
        },
        timeout=120,
        start_new_session=True,
    )
    assert 0 <= done.returncode <= 4, decode(done.stderr)
    return Result(done.returncode, decode(done.stdout), decode(done.stderr))
