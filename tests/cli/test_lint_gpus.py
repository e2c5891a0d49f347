"""What lint says of GPU nodes, given saved hardware or settings."""

import pytest

from tests.support.gpus import (
    HALF_AFFINITIES,
    HEAD,
    above_note,
    findings,
    fixed,
    labelled,
    matrix,
    of_rule,
)
from tests.support.paths import SHARED, write_files
from tests.support.program import slurmtopo

ALL = "PartitionName=p Nodes=ALL Default=YES"
SHARED_NODE = """\
NodeName=n1 SocketsPerBoard=8 CoresPerSocket=16 RealMemory=1024000 Gres=gpu:A100:8{more}
PartitionName=gpu MaxCPUsPerNode=64 DefCpuPerGPU=8 DefMemPerGPU=65556 Nodes=n1 Default=YES
PartitionName=cpu MaxCPUsPerNode=64 DefMemPerNode=16384 Nodes=n1
"""
FAR = "0-15,32-47,64-79,96-111"


def config(lines: str, **others: str) -> dict[str, str]:
    return {"slurm.conf": HEAD + lines + "\n", "gres.conf": "AutoDetect=nvml\n", **others}


def sharing_advice(directory, release: str, capture: str = matrix(HALF_AFFINITIES)) -> dict:
    files = config(SHARED_NODE.format(more=""), topo=capture)
    found = findings(directory, files, "--gpu-topo", "topo", release=release)
    assert above_note(found) == [("gpu-cores-shared", "warning")]
    return of_rule(found, "gpu-cores-shared")[0]


@pytest.mark.parametrize(
    "release, drops_limit",
    [("24.05", False), ("24.11.0", False), ("24.11.1", True), ("25.05.2", True), ("25.05", False)],
)
def test_the_advice_for_a_shared_node(tmp_path, release, drops_limit):
    finding = sharing_advice(tmp_path, release)
    assert "16-31,48-63,80-95,112-127" in finding["effect"] and FAR in finding["effect"]
    assert f"RestrictedCoresPerGPU=8 on the nodes, which leaves {FAR} to" in finding["help"]
    assert ("remove MaxCPUsPerNode" in finding["help"]) == drops_limit
    followed = config(SHARED_NODE.format(more=" RestrictedCoresPerGPU=8"))
    expected = [("restricted-cores", "error")] * drops_limit
    assert above_note(findings(tmp_path, followed, release=release)) == expected


def test_the_advice_before_restricted_cores(tmp_path):
    advice = sharing_advice(tmp_path, "23.11")["help"]
    assert f"CpuSpecList={FAR} for GPU jobs" in advice and "RestrictedCoresPerGPU" not in advice


@pytest.mark.skipif(not SHARED.exists(), reason="no shared files")
def test_a_capture_inside_a_mail(tmp_path):
    mail = next((SHARED / "seeds").glob("002_*")).read_text()
    assert FAR in sharing_advice(tmp_path, "26.05", mail)["help"]


@pytest.mark.parametrize(
    "release, level, setting",
    [
        ("24.05", "note", "SlurmdParameters=numa_node_as_socket"),
        ("24.11", "error", "SlurmdParameters=numa_node_as_socket"),
        ("25.11", "error", " Parameters=numa_node_as_socket"),
    ],
)
def test_gpus_on_part_of_a_socket(tmp_path, release, level, setting):
    node = "NodeName=n1 Sockets=2 CoresPerSocket=64 Gres=gpu:8\n"
    files = config(node + ALL, topo=matrix(HALF_AFFINITIES))
    found = findings(tmp_path, files, "--gpu-topo", "n1=topo", release=release)
    [finding] = of_rule(found, "gpu-socket")
    assert finding["level"] == level
    assert setting in finding["help"] and "SocketsPerBoard=8 CoresPerSocket=16" in finding["help"]


def test_cores_on_the_wrong_socket_and_pairs(tmp_path):
    files = config(
        "NodeName=n1 Sockets=2 CoresPerSocket=8 Gres=gpu:4\n" + ALL,
        topo=matrix(["0-7", "0-7", "8-15", "8-15"], lambda a, b: a // 2 == b // 2),
    )
    files["gres.conf"] = "Name=gpu File=/dev/nvidia[0-3] Cores=0-7\n"
    files["slurmtopo.toml"] = '[hardware]\ngpu_topo = ["topo"]\n'
    found = findings(tmp_path, files)
    assert of_rule(found, "gpu-hardware")[0]["message"] == "GPU2 is next to cores 8-15, not 0-7"
    assert "(0+1, 2+3)" in of_rule(found, "gpu-pairs")[0]["message"]


def test_a_capture_for_unlike_nodes_must_name_its_own(tmp_path):
    nodes = "NodeName=a Gres=gpu:1\nNodeName=b Gres=gpu:2\n"
    write_files(tmp_path, config(nodes + ALL, topo=matrix(["0"])))
    result = slurmtopo("lint", ".", "--gpu-topo", "topo", cwd=tmp_path)
    assert result.code == 2 and "=FILE" in result.err


def test_nodes_that_claim_more_than_slurmd_finds(tmp_path):
    def report(host: str, cores: int, memory: int) -> str:
        layout = f"CPUs={2 * cores} Boards=1 SocketsPerBoard=2 CoresPerSocket={cores}"
        line = f"NodeName={host} {layout} ThreadsPerCore=1 RealMemory={memory}\nUpTime=1-00:00:00"
        return labelled(host + ".example.org", line)

    nodes = "NodeName=n[1-3] NodeHostname=h[1-3] Sockets=2 CoresPerSocket=8 RealMemory=64000\n"
    saved = report("h1", 8, 64000) + report("h2", 8, 63999) + report("h3", 6, 70000)
    found = findings(tmp_path, config(nodes + ALL, saved=saved), "--slurmd-c", "saved")
    assert {f["nodes"]: f["effect"].split()[-1] for f in of_rule(found, "node-hardware")} == {
        "n2": "RealMemory",
        "n3": "CPUs",
    }
    lenient = config("SlurmdParameters=config_overrides\n" + nodes + ALL)
    assert not of_rule(findings(tmp_path, lenient, "--slurmd-c", "saved"), "node-hardware")


def test_the_model_becomes_a_feature_only_on_request(tmp_path):
    nodes = "NodeName=DEFAULT Features=ib\nNodeName=a Gres=gpu:t4:1{}\n"
    lines = nodes + 'NodeName=b Gres=gpu:h100:1 Features="nvlink{}"\n' + ALL
    files = config(lines.format("", ""))
    assert fixed(tmp_path, files, "slurm.conf") == files["slurm.conf"]
    files["slurmtopo.toml"] = '[lint.levels]\ngpu-model-feature = "note"\n'
    expected = config(lines.format(" Features=ib,t4", ",h100"))
    assert fixed(tmp_path, files, "slurm.conf") == expected["slurm.conf"]
