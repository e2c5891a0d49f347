"""Submits the jobs of a site to a real controller, and asks the model about the same jobs.

A trial has the form of an entry of tests/data/jobs.json.
"""

import json
import re
import subprocess
from typing import Any

from tests.live.harness import Slurm
from tests.live.random_jobs import Site
from tests.support.paths import PROGRAM

Trial = dict[str, Any]

# A job is pending for good once the main scheduler and backfill have both passed it over.
SETTLE = r"""
cycles() { sdiag | awk '/Total cycles/ { printf "%s ", $3 }'; }
read -r main backfill < <(cycles)
sbatch -Q -p spare --mem=1 --wrap=true || exit 1
until read -r m b < <(cycles); ((m > main && b > backfill)); do sleep 0.3; done
# Without accounting, 23.11 and 24.05 set a job aside for a while as InvalidAccount.
for _ in {1..20}; do squeue -h -o %r | grep -q InvalidAccount || break; sleep 0.3; done
"""


def held_by(record: str) -> list[dict[str, Any]]:
    """The allocations in what `scontrol -d show job` prints of one job."""
    values = dict(re.findall(r"(\w+)=(\S*)", record))
    is_whole = values.get("Exclusive", values["OverSubscribe"].replace("NO", "NODE")) == "NODE"
    return [
        {"nodes": nodes, "memory": int(memory),
         "cpus": [[int(cpu) for cpu in ends.split("-")] for ends in cpus.split(",")],
         "gres": {name: int(count) for name, count in re.findall(r"(\w+)[\w:]*\(CNT:(\d+)", gres)},
         "partition": values["Partition"], "exclusive": is_whole}
        for nodes, cpus, memory, gres
        in re.findall(r" Nodes=(\S+) CPU_IDs=(\S*) Mem=(\d+) GRES=(\S*)", record)
    ]


def make_busy(slurm: Slurm, site: Site, client: str) -> dict[str, Any]:
    slurm.run(client + "".join(f"salloc -Q -I --no-shell {job}\n" for job in site.load))
    drained = ",".join(site.drained)
    if drained:
        slurm.check(f"{client}scontrol update nodename={drained} state=drain reason=-")
    for reservation in site.reservations:
        slurm.check(
            f"{client}scontrol create {reservation} Users=daemon StartTime=now Duration=600"
            " Flags=IGNORE_JOBS"
        )
    records = slurm.check(client + "scontrol -d show job").split("\n\n")
    licenses = slurm.check(client + "scontrol -o show licenses")
    return {
        "unavailable": drained,
        "reserved": [text.split("Nodes=")[1] for text in site.reservations],
        "allocations": [part for job in records if "=RUNNING" in job for part in held_by(job)],
        "licenses": {
            name: [int(total), int(used)]
            for name, total, used in re.findall(r"Name=(\S+) Total=(\d+) Used=([1-9])", licenses)
        },
    }


def ask_slurm(slurm: Slurm, site: Site) -> Trial:
    release = slurm.install.release
    slurm.reset(site.files)
    slurm.start(idle=True)
    # Reading hundreds of nodes would take most of each command's time.
    (slurm.work / "client.conf").write_text(site.settings)
    client = "export SLURM_CONF=/mnt/client.conf\n"
    slurm.check(client + "scontrol update nodename=spare[0-3] state=drain reason=-")
    # Making the nodes idle has undone what slurm.conf drains.
    for nodes in re.findall(r"^NodeName=(\S+) .*State=DRAIN", site.files["slurm.conf"], re.M):
        slurm.check(f"{client}scontrol update nodename={nodes} state=drain reason=-")
    trial: Trial = {"files": site.files}
    if site.load:
        trial["state"] = make_busy(slurm, site, client)
    submit = "".join(f"sbatch --wrap=true {job} 2>&1; echo @\n" for job in site.jobs)
    replies = slurm.check(client + submit + SETTLE, timeout=45).split("@\n")
    queue = slurm.check(client + "squeue -h -t all -o '%i %T %r %N'")
    states = dict(line.split(" ", 1) for line in queue.splitlines())
    trial["jobs"] = {}
    for job, reply in zip(site.jobs, replies):
        submitted = re.search(r"Submitted batch job (\d+)", reply)
        state, reason = states[submitted[1]].split(" ", 1) if submitted else ("", reply)
        pending = "pending" if site.load else "never"
        verdict = {"": "refused", "PENDING": pending}.get(state, "starts")
        detail = " ".join(reason.replace("sbatch: ", "").replace("error: ", "").split())
        trial["jobs"][job] = {release: f"{verdict} {detail}"}
    return trial


def ask_model(trials: list[Trial], version: str) -> list[dict[str, str]]:
    """For each trial, the verdict on each job and its reason."""
    done = subprocess.run(
        [PROGRAM.with_name("ask_model"), version],
        input=json.dumps(trials), stdout=subprocess.PIPE, text=True, check=True,
    )
    return json.loads(done.stdout)
