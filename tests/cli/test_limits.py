"""Input past the limits of slurmtopo(1) is refused at once, under a cap on memory and time."""

import os
import resource
import subprocess

import pytest

from tests.support.paths import PROGRAM, write_files

HEAD = "ClusterName=c\nSlurmctldHost=head\n"
TMPFS = "JobContainerType=job_container/tmpfs\nPrologFlags=Contain\n"
MEMORY = 1 << 30
CPU_SECONDS = 20
# Sanitizers and emulators reserve more address space than the cap allows.
CAN_CAP_MEMORY = b"__asan_init" not in PROGRAM.read_bytes() and PROGRAM.parent.name != "emulated"
DOUBLING = {f"{n}.conf": f"Include {n + 1}.conf\n" * 2 for n in range(40)}
STACK = {f"{n}.conf": f"include {n + 1}.conf\n" * 2 for n in range(40)}
MILLIONS = "".join(f"NodeName=r{n}n[1-65536] BasePath=/s\n" for n in range(20))
CHAIN = {f"{n}.conf": f"Include {n + 1}.conf\n" for n in range(100)}


def capped(directory, *arguments):
    def set_caps():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        if CAN_CAP_MEMORY:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

    done = subprocess.run(
        [PROGRAM, "--slurm-version", "25.05", *arguments],
        cwd=directory,
        env={"SLURM_CONF": str(directory / "slurm.conf")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        preexec_fn=set_caps,
        timeout=120,
    )
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    "files, arguments, cause",
    [
        ({}, ["expand", "n[1-65536]x[1-65536]"], "limit of 1,048,576 names"),
        ({}, ["expand", "n" + "[1-2]" * 2000], "limit of 1,048,576 names"),
        ({}, ["expand", "n" * 100_000 + "[1-65536]"], "128 MiB"),
        ({}, ["expand", "--constraint", "(" * 100_000], "do not nest"),
        ({"slurm.conf": HEAD + "NodeName=n[1-65536]x[1-65536]\n"}, ["lint"], "slurm.conf:3:10"),
        ({"slurm.conf": HEAD + "NodeName=a[1-999]x[1-999]\nNodeName=b[1-60000]\n"}, ["lint"],
         "slurm.conf:4:10"),
        ({"slurm.conf": HEAD + "Include 0.conf\n", **CHAIN}, ["lint"], "64 levels"),
        ({"slurm.conf": HEAD + "Include 0.conf\n", **DOUBLING, "40.conf": ""}, ["lint"], "limit"),
        ({"plugstack.conf": "include 0.conf\n", **STACK}, ["lint"], "131,072 includes"),
        ({"slurmdbd.conf": "Include 0.conf\n", **CHAIN}, ["lint"], "64 levels"),
        ({"job_container.conf": MILLIONS, "slurm.conf": HEAD + TMPFS}, ["lint"], "1,048,576"),
        ({"in.json": "[" * 1_000_000}, ["gen", "in.json"], "64"),
        ({"in.json": '[{"a":' * 500_000}, ["gen", "in.json"], "64"),
        ({"in.csv": "node,domain\nn[1-65536]x[1-65536],a\n"}, ["gen", "in.csv"], "in.csv:2"),
        ({"slurmtopo.toml": "\n" + "a." * 150_000 + "a = 1"}, ["lint"], "slurmtopo.toml:2"),
        ({"slurmtopo.toml": "a = " + ("[\n{" + "a." * 999 + "a = ") * 99}, ["lint"], "depth"),
        ({}, ["gen", "/dev/zero"], "/dev/zero"),
        ({}, ["diff", "/dev/zero"], "128 MiB"),
        ({"in": "--- a/x\n+++ b/x\n" + "@@ -1,0 +1,0 @@\n" * 300_000}, ["diff", "in"], "262,144"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_input_past_a_limit_is_refused(tmp_path, files, arguments, cause):
    write_files(tmp_path, {"slurm.conf": HEAD + "NodeName=n1\n", **files})
    code, said = capped(tmp_path, *arguments)
    assert code == 2 and cause in said and "help:" in said, said[:1000]


@pytest.mark.parametrize(
    "name, text",
    [("slurm.conf", HEAD + "Include d/a\nInclude d/b\n"), ("plugstack.conf", "include d/*\n")],
    ids=["slurm.conf", "plugstack.conf"],
)
def test_the_last_included_file_counts_towards_the_size(tmp_path, name, text):
    write_files(tmp_path, {"slurm.conf": HEAD, name: text})
    (tmp_path / "d").mkdir()
    for part, mebibytes in ("a", 2), ("b", 127):
        with open(tmp_path / "d" / part, "w") as sparse:
            sparse.truncate(mebibytes << 20)
    code, said = capped(tmp_path, "lint")
    assert code == 2 and f"{name}:" in said and "128 MiB" in said, said[:1000]


def test_a_huge_config_file_is_refused_unread(tmp_path):
    with open(tmp_path / "slurm.conf", "w") as sparse:
        sparse.truncate(1 << 33)
    code, said = capped(tmp_path, "lint")
    assert code == 2 and "128 MiB" in said


@pytest.mark.parametrize(
    "name, cause",
    [("fifo", "not a regular file"), ("/dev/zero", "not a regular file"), ("slurm.conf", "itself")],
)
def test_an_include_that_never_ends_is_a_finding(tmp_path, name, cause):
    os.mkfifo(tmp_path / "fifo")
    write_files(tmp_path, {"slurm.conf": f"{HEAD}NodeName=n1\nInclude {name}\n"})
    code, said = capped(tmp_path, "lint")
    assert code == 1 and "slurm.conf:4:9" in said and cause in said


def test_deep_yaml_is_a_finding(tmp_path):
    write_files(tmp_path, {"slurm.conf": HEAD, "topology.yaml": "[" * 1_000_000})
    code, said = capped(tmp_path, "lint")
    assert code == 1 and "more than 32 levels" in said
