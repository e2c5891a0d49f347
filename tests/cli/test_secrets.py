"""No command shows a password, in any format, however its line is broken."""

import re

import pytest

from tests.support.program import slurmtopo
from tests.support.racks import SLURM_CONF, blocks, config

FORMATS = {
    "lint new": "text json sarif github",
    "diff old new": "text json patch markdown",
    "diff new old": "text",
    "show topology -C new": "text json map dot svg",
    "show capacity -C new": "text json",
    "show config -C new": "text json",
    "show partition -C new": "text json",
    "show node -C new": "text",
    "lint new --upgrade-to 26.05": "text json",
    "show gpus -C new": "text json",
    "gen hosts.csv -C new": "conf yaml",
}
COMMANDS = [
    *(f"{command} --format {name}" for command in FORMATS for name in FORMATS[command].split()),
    "lint new/slurm.conf",
    "lint new --fix --unsafe --dry-run",
    "gen new/slurm.conf",
    "expand -C new ALL",
    "expand -C new --constraint a",
    "apply --dry-run --no-reconfigure -C old new",
    "apply --dry-run --no-reconfigure -C new topology.conf",
]


@pytest.mark.parametrize(
    "lines",
    [
        "AccountingStoragePass=hunter",
        'accountingstoragepass = "hunter swordfish"',
        "AccountingStoragePass=hunter swordfish",
        "AccountingStoragePass=hunter swordfish=1",
        'AccountingStoragePass="hunter#swordfish"',
        "AccountingStoragePass=x'hunter y'swordfish'z",
        "AccountingStoragePass hunter",
        "AccountingStoragePass: hunter",
        "AccountingStoragePasshunter",
        "AccountingStoragePass=\nhunter",
        "AccountingStoragePass=hunter\\\nswordfish x",
        "AccountingStorage\\\nPass=hunter x",
        "AccountingStoragePass=hunter\u00a0swordfish",
        "AccountingStoragePass=hunter\nAccountingStoragePass=swordfish",
        "AcountingStoragePsas=hunter",
        "StoragePass=hunter",
        "KillWait=x JobCompPass=hunter",
        "KillWait=x # JobCompPass=hunter",
        "#JobCompPass=hunter\\\n#swordfish",
        "JobCompParams=flush=1,sasl.password=hunter,swordfish,a=1 x",
        "AccountingStorageParameters=token=hunter x",
        "JobCompLoc=https://user:hunter@host/index?access_token=swordfish x",
        "JobCompLoc=user:hunter@host x",
        "AccountingStoragePass=\nhun\\ter",
        "AccountingStoragePass=hunter swordfish=",
        'AccountingStoragePass="hunter swordfish',
        "AccountingStoragePass=x NodeName=hunter",
        "Include https://user:hunter@host/x",
        "Include missing password=hunter",
        "DebugFlags=password=hunter,swordfish",
        "PartitionName=q Nodes=https://user:hunter@host[",
    ],
)
def test_a_secret_is_in_no_output(tmp_path, lines):
    config(tmp_path / "old", {"slurm.conf": SLURM_CONF + "AccountingStoragePass=opensesame\n"})
    config(tmp_path / "new", {"slurm.conf": f"{SLURM_CONF}{lines}\nWaitTme=1\n"})
    (tmp_path / "hosts.csv").write_text("node,domain\nn[01-08],a\nn[09-16],b\n")
    (tmp_path / "topology.conf").write_text(blocks(sizes="4"))
    shown = ""
    for command in COMMANDS:
        result = slurmtopo(*command.split(), "--slurm-version", "25.05", cwd=tmp_path)
        text = result.out + result.err
        assert not re.search("hun.?ter|swordfish|opensesame", text), command
        assert "--help" not in result.err and "--format" not in result.err, command
        assert result.code <= 1 or not command.startswith(("lint", "diff")), command
        shown += text
    assert "***" in shown
