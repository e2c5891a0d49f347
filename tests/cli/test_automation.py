"""The workflow and the playbook of examples/automation, run as their tools run them."""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.support.paths import PROGRAM, ROOT, write_files
from tests.support.racks import SLURM_CONF, config

EXAMPLES = ROOT / "examples/automation"
COMMIT = "git add -A && git -c user.name=test -c user.email=test@invalid commit -qm change"


def shell(script, directory, **variables):
    environment = {"PATH": f"{PROGRAM.parent}:{os.defpath}", "LANG": "C.UTF-8", **variables}
    return subprocess.run(
        ["bash", "-ec", script], cwd=directory, env=environment, text=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )


def test_the_workflow_takes_a_first_pull_request_and_the_next(tmp_path):
    workflow = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())
    runs = [step.get("run", "") for step in workflow["jobs"]["check"]["steps"]]
    script = "\n".join([COMMIT, *(run for run in runs if run.startswith("slurmtopo"))])
    repository, summary = write_files(tmp_path / "site", {"README.md": ""}), tmp_path / "summary"
    shell(f"git init -q && {COMMIT}", repository)
    for setting, news in (("", "n[01-16]"), ("KillWait=45\n", "KillWait")):
        summary.write_text("")
        config(repository / workflow["env"]["CONFIG"], {"slurm.conf": SLURM_CONF + setting})
        done = shell(script, repository, GITHUB_STEP_SUMMARY=summary, **workflow["env"])
        assert done.returncode == 0, done.stdout
        assert news in summary.read_text()


@pytest.mark.skipif(not shutil.which("ansible-playbook"), reason="needs ansible-core")
def test_the_playbook_deploys_a_private_checkout_so_that_users_can_read_it(tmp_path):
    etc = config(tmp_path / "etc")
    checkout = config(tmp_path / "checkout", {
        "slurm.conf": SLURM_CONF + "Include conf.d/wait.conf\nInclude secret.conf\n",
        "conf.d/wait.conf": "KillWait=45\n",
        "secret.conf": "JobCompPass=hunter2\n",
    })
    write_files(tmp_path, {
        "bin/slurmtopo": f'#!/bin/sh\nexec {PROGRAM} "$@" -C {etc} --no-reconfigure\n',
        "hosts": "[slurm_controller]\nlocalhost ansible_connection=local ansible_become=false\n",
    })
    shell("chmod +x bin/slurmtopo; chmod -R go= checkout", tmp_path)
    play = f"PATH=$PWD/bin:$PATH ansible-playbook -i hosts -e slurm_source={checkout} "
    for changes in (1, 0):
        done = shell(
            play + str(EXAMPLES / "ansible.yml"), tmp_path, HOME=tmp_path,
            ANSIBLE_GATHERING="explicit", ANSIBLE_PYTHON_INTERPRETER="/usr/bin/python3",
        )
        assert done.returncode == 0 and f"changed={changes}" in done.stdout, done.stdout
    assert (etc / "conf.d/wait.conf").stat().st_mode & 0o004
    assert (etc / "conf.d").stat().st_mode & 0o001
    assert not (etc / "secret.conf").stat().st_mode & 0o004
