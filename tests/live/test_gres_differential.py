"""lint agrees with a real slurmctld and slurmd on what becomes of a node with GRES."""

import random
import re

from tests.live.differential import Files, assert_agreement, mutants
from tests.live.harness import Install, Slurm
from tests.live.slurmd import BASE, CLOUD, Layout, is_in_service, start_slurmd, without_cgroups
from tests.support.program import slurmtopo

TWO, FOUR, ONE = Layout(2, 8, 2), Layout(4, 4, 1), Layout(1, 16, 1)


def config(layout: Layout, gres: str, *lines: str, types="gpu,shard,mps,nic,scratch") -> Files:
    return {
        "slurm.conf": f"{BASE}{CLOUD}GresTypes={types}\n"
        f"NodeName=n1 NodeAddr=127.0.0.1 {layout} Gres={gres}\n"
        "PartitionName=p Nodes=n1 Default=YES\n",
        "gres.conf": "".join(line + "\n" for line in lines),
    }


VALID = [
    config(
        TWO,
        "gpu:a100:4",
        "Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=0-7",
        "Name=gpu Type=a100 File=/dev/nvidia[2-3] Cores=8-15",
    ),
    config(
        FOUR,
        "gpu:2",
        "NodeName=n[1-2] Name=gpu File=/dev/nvidia0 Cores=0-3 Links=-1,2",
        "NodeName=n[1-2] Name=gpu File=/dev/nvidia1 Cores=8-11 Links=2,-1",
    ),
    config(
        FOUR,
        "gpu:a100:2,gpu:v100:2,scratch:10G",
        "NodeName=n1 Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=4-7",
        "NodeName=n1 Name=gpu Type=v100 File=/dev/nvidia[2-3] Cores=12-15",
        "Name=scratch Count=10G Flags=CountOnly",
    ),
    config(ONE, "gpu:4,nic:2", "Name=gpu File=/dev/nvidia[0-3]", "Name=nic File=/dev/nic[0-1]"),
    config(
        ONE,
        "gpu:a100:4,shard:16",
        "Name=gpu Type=a100 File=/dev/nvidia[0-3]",
        "Name=shard Count=16",
    ),
    config(
        TWO,
        "gpu:a100:2,mps:200",
        "Name=gpu Type=a100 File=/dev/nvidia[0-1]",
        "Name=mps Count=100 File=/dev/nvidia0",
        "Name=mps Count=100 File=/dev/nvidia1",
    ),
    config(
        ONE,
        "gpu:1g.5gb:2",
        "Name=gpu Type=1g.5gb MultipleFiles=/dev/nvidia0,/dev/nvidia-cap[0-1]",
        "Name=gpu Type=1g.5gb MultipleFiles=/dev/nvidia0,/dev/nvidia-cap[2-3]",
        # With shard or mps declared, 22.05 counts each of these files as a GPU.
        types="gpu,nic",
    ),
]
VALUES = {
    "Name": "gpu gpu GPU shard nic gpus",
    "Type": "a100 A100 v100",
    "File": "/dev/nvidia0 /dev/nvidia1 /dev/nvidia[0-3] /dev/nvidia[2-3] /dev/nvidia[4-7] "
    "/dev/nvidia[3-1] /dev/nvidia0,/dev/nvidia2",
    "MultipleFiles": "/dev/nvidia4 /dev/nvidia4,/dev/nvidia-cap4",
    "Count": "0 1 2 4 15 16 100 1K two 2x",
    "Cores": "0-3 0-7 8-15 0-15 4-11 16-31 0-7,16-23 0,2,4,6 [0-7] 7-0 0-63 all",
    "CPUs": "0-7 0-3 8-15 0-31",
    "Links": "-1,2 2,-1 -1,0,0,0 0,0 -1,-1 -1,0,0,0,0,0 -1 -1,x",
    "Flags": "CountOnly nvidia_gpu_env amd_gpu_env no_gpu_env no_gpu_env,amd_gpu_env explicit",
    "AutoDetect": "off cuda",
    "Memory": "40G",
}
GRES = (
    "gpu:1 gpu:2 gpu:4 gpu:8 gpu gpu:a100:2 gpu:a100:4 gpu:a100:8 gpu:A100:4 gpu:v100:2 gpu:0 "
    "shard:8 shard:16 shard:a100:8 mps:200 mps:400 nic:1 nic:4 nic:ib:2 scratch:20G fpga:1"
)
NODE_KEYS = (
    "State=CLOUD State=CLOUD RestrictedCoresPerGPU=1 RestrictedCoresPerGPU=2 "
    "RestrictedCoresPerGPU=4 RestrictedCoresPerGPU=5"
)


def change_line(chance: random.Random, files: Files, change) -> None:
    lines = files["gres.conf"].splitlines() or ["Name=gpu"]
    index = chance.randrange(len(lines))
    lines[index : index + 1] = change(lines[index])
    files["gres.conf"] = "".join(line + "\n" for line in lines)


def set_key(chance: random.Random, files: Files) -> None:
    key = chance.choice([*VALUES, "Cores", "Cores", "File", "Type"])
    pair = f"{key}={chance.choice(VALUES[key].split())}"

    def change(line: str) -> list[str]:
        changed, count = re.subn(rf"\b{key}=\S+", pair, line)
        return [changed if count else f"{line} {pair}"]

    change_line(chance, files, change)


def drop_key(chance: random.Random, files: Files) -> None:
    key = chance.choice(["Type", "File", "Cores", "Count", "Links"])
    change_line(chance, files, lambda line: [re.sub(rf" {key}=\S+", "", line)])


def drop_or_repeat_line(chance: random.Random, files: Files) -> None:
    change_line(chance, files, lambda line: [line] * chance.choice([0, 2]))


def move_line(chance: random.Random, files: Files) -> None:
    head = chance.choice(["NodeName=n1 ", "NodeName=n2 ", "NodeName=n01 ", "AutoDetect=off ", ""])
    change_line(chance, files, lambda line: [head + re.sub(r"^NodeName=\S+ ", "", line)])


def change_gres(chance: random.Random, files: Files) -> None:
    def change(match: re.Match) -> str:
        items = match[1].split(",")
        index = chance.randrange(len(items) + 1)
        items[index : index + 1] = [chance.choice(GRES.split())]
        return " Gres=" + ",".join(items)

    files["slurm.conf"] = re.sub(r" Gres=(\S+)", change, files["slurm.conf"])


def add_node_key(chance: random.Random, files: Files) -> None:
    pair = chance.choice(NODE_KEYS.split())
    if pair.split("=")[0] not in files["slurm.conf"].split("NodeName=")[1]:
        files["slurm.conf"] = files["slurm.conf"].replace(" Gres=", f" {pair} Gres=")


def change_gres_types(chance: random.Random, files: Files) -> None:
    line = chance.choice(["", "GresTypes=gpu\n", "GresTypes=nic\n", "GresTypes=shard,gpu\n"])
    files["slurm.conf"] = re.sub(r"GresTypes=\S+\n", line, files["slurm.conf"])


MUTATORS = [
    *[set_key] * 5,
    *[drop_key, change_gres, add_node_key] * 2,
    *[drop_or_repeat_line, move_line, change_gres_types],
]


def real_outcome(slurm: Slurm, files: Files) -> str:
    if not slurm.try_start():
        return "fatal"
    layout = next(each for each in (TWO, FOUR, ONE) if str(each) in files["slurm.conf"])
    return "works" if is_in_service(start_slurmd(slurm, layout.hardware)) else "unusable"


def predicted_outcome(findings: list[dict]) -> str:
    """An error that only hides a GRES or fails a job leaves the node in service."""
    if any(finding["level"] == "fatal" for finding in findings):
        return "fatal"
    effects = [finding.get("effect", "") for finding in findings if finding["level"] == "error"]
    stops = any("INVAL" in effect or "slurmd will not start" in effect for effect in effects)
    return "unusable" if stops else "works"


def may_overlook_faults(install: Install, files: Files) -> bool:
    """There, the result of setting cores aside replaces that of checking the GRES."""
    version = tuple(map(int, install.version.split(".")))
    return (24, 5) <= version < (25, 5, 3) and "RestrictedCoresPerGPU" in files["slurm.conf"]


def test_mutated_gres(install):
    outcomes, disagreements = [], []
    with Slurm(install, real_slurmd=True) as slurm:
        for files in mutants(VALID, MUTATORS, count=25, most_changes=2):
            slurm.reset(without_cgroups(install, files))
            options = ("--format", "json", "--slurm-version", install.version)
            findings = slurmtopo("lint", slurm.config, *options).json()["findings"]
            outcomes.append(real_outcome(slurm, files))
            pair = (outcomes[-1], predicted_outcome(findings))
            if pair == ("works", "unusable") and may_overlook_faults(install, files):
                outcomes[-1] = "faulty but in service"
            elif pair[0] != pair[1]:
                said = [f"{f['level']}: {f['message']}" for f in findings if f["level"] != "note"]
                log = slurm.run("grep -shE 'fatal|INVAL' log slurmd.log | tail -n 2").out
                node = files["slurm.conf"].removeprefix(BASE + CLOUD)
                disagreements.append(f"{outcomes[-1]}, {said}\n{log}{node}{files['gres.conf']}")
    tally = ", ".join(f"{outcomes.count(each)} {each}" for each in sorted(set(outcomes)))
    agreed = len(outcomes) - len(disagreements)
    print(f"\n{install.version}: agreed on {agreed} of {len(outcomes)}; {tally}")
    assert len(set(outcomes)) > 1
    assert not disagreements, "\n".join(disagreements)


def test_what_the_controller_reads_for_cloud_nodes(install):
    """Beside a plain node, and with AutoDetect, which only real GPUs would let a slurmd run."""
    valid = [
        {
            "slurm.conf": files["slurm.conf"].replace(" Gres=", " State=CLOUD Gres=")
            + "NodeName=n2 CPUs=16\n",
            "gres.conf": head + files["gres.conf"],
        }
        for files in VALID
        for head in ("", "AutoDetect=nvml\n")
    ]
    assert_agreement(install, mutants(valid, MUTATORS, count=30, most_changes=2))
