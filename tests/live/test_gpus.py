"""What lint advises and gen writes for GPU nodes holds on a real Slurm."""

import re

import pytest

from tests.live.harness import Slurm
from tests.live.slurmd import BASE, Layout, is_in_service, start_slurmd, without_cgroups
from tests.support.gpus import HALF_AFFINITIES, above_note, findings, fixed, matrix, of_rule
from tests.support.paths import write_files
from tests.support.program import slurmtopo

EIGHT = Layout(8, 16, 1)
FAR = "0-15,32-47,64-79,96-111"
LIMIT = " MaxCPUsPerNode=64"


def config(layout: Layout, node: str = "", cpu: str = "", gpu: str = "") -> str:
    return (
        f"{BASE}GresTypes=gpu\nSelectTypeParameters=CR_Core\n"
        f"NodeName=n1 NodeAddr=127.0.0.1 {layout} Gres=gpu:a100:8 {node}\n"
        f"PartitionName=gpu Nodes=n1 Default=YES {gpu}\nPartitionName=cpu Nodes=n1{cpu}\n"
    )


def generated(install, directory, slurm_conf: str, capture: str) -> dict[str, str]:
    write_files(directory, {"slurm.conf": slurm_conf})
    options = ("-C", directory, "--slurm-version", install.version)
    result = slurmtopo("gen", "--format", "gres", "-", *options, stdin=capture)
    assert result.code == 0, result.err
    return without_cgroups(install, {"slurm.conf": slurm_conf, "gres.conf": result.out})


def run_node(slurm: Slurm, files: dict[str, str], hardware: str) -> str | None:
    slurm.reset(files)
    slurm.start()
    return start_slurmd(slurm, hardware)


def cores_of_job(slurm: Slurm, options: str) -> str | None:
    if slurm.allocate(options) is None:
        return None
    return re.findall(r"CPU_IDs=(\S+)", slurm.check("scontrol -d show job"))[-1]


@pytest.mark.releases(since="24.05")
def test_the_advice_keeps_cpu_jobs_off_the_cores_of_the_gpus(install, tmp_path):
    files = generated(install, tmp_path, config(EIGHT, cpu=LIMIT), matrix(HALF_AFFINITIES))
    [finding] = of_rule(findings(tmp_path, files, release=install.version), "gpu-cores-shared")
    setting, promised = re.search(r"set (\S+) .* leaves (\S+)", finding["help"]).groups()
    must_drop_limit = "remove MaxCPUsPerNode" in finding["help"]
    with Slurm(install, real_slurmd=True) as slurm:
        run_node(slurm, files, EIGHT.hardware)
        assert cores_of_job(slurm, "-p cpu -n64") not in (FAR, None)

        run_node(slurm, files | {"slurm.conf": config(EIGHT, setting, LIMIT)}, EIGHT.hardware)
        if must_drop_limit:
            assert cores_of_job(slurm, "-p cpu -n1") is None
            run_node(slurm, files | {"slurm.conf": config(EIGHT, setting)}, EIGHT.hardware)
        assert cores_of_job(slurm, "-p cpu -n64") == promised == FAR
        assert cores_of_job(slurm, "--gpus=8 -n64") == "16-31,48-63,80-95,112-127"


@pytest.mark.releases(before="24.05")
def test_the_older_advice_names_the_right_cores(install, tmp_path):
    files = generated(install, tmp_path, config(EIGHT, cpu=LIMIT), matrix(HALF_AFFINITIES))
    [finding] = of_rule(findings(tmp_path, files, release=install.version), "gpu-cores-shared")
    setting = re.search(r"(\S+) for CPU jobs", finding["help"])[1]
    with Slurm(install, real_slurmd=True) as slurm:
        run_node(slurm, files | {"slurm.conf": config(EIGHT, setting)}, EIGHT.hardware)
        assert cores_of_job(slurm, "-p cpu -n64") == FAR


def test_generated_lines_bind_each_gpu_to_its_socket(install, tmp_path):
    layout = Layout(2, 8, 2)
    capture = matrix(["12-15,28-31"] * 4 + ["0-7,16-23"] * 4, lambda a, b: a // 2 == b // 2)
    with Slurm(install, real_slurmd=True) as slurm:
        files = generated(install, tmp_path, config(layout), capture)
        assert is_in_service(run_node(slurm, files, layout.hardware))
        cpus = cores_of_job(slurm, "--gpus=2 --gres-flags=enforce-binding -c2")
        gpus = re.search(r"IDX:([\d,-]+)", slurm.check("scontrol -d show job"))[1]
        assert gpus in ("0-1", "2-3", "4-5", "6-7")
        assert (int(cpus.split("-")[0]) >= 16) == (gpus < "4")


@pytest.mark.parametrize("cpus, fits", [(2, True), (3, False)])
def test_a_default_that_lint_reports_refuses_the_job(install, tmp_path, cpus, fits):
    layout = Layout(1, 16, 1)
    slurm_conf = config(layout, gpu=f"DefCpuPerGPU={cpus}")
    files = generated(install, tmp_path, slurm_conf, matrix(["0-15"] * 8))
    assert bool(of_rule(findings(tmp_path, files, release=install.version), "gpu-defaults")) != fits
    with Slurm(install, real_slurmd=True) as slurm:
        run_node(slurm, files, layout.hardware)
        assert (slurm.allocate("--gpus=8") is not None) == fits


@pytest.mark.parametrize(
    "claimed, more", [(Layout(2, 4, 2), ""), (Layout(2, 6, 2), ""), (Layout(2, 4, 1), "9999999")]
)
def test_slurmd_c_predicts_a_drained_node(install, tmp_path, claimed, more):
    hardware = Layout(2, 4, 2).hardware
    node = f"NodeName=n1 NodeAddr=127.0.0.1 NodeHostname=localhost {claimed} RealMemory={more or 1}"
    files = without_cgroups(install, {"slurm.conf": f"{BASE}{node}\nPartitionName=p Nodes=n1\n"})
    with Slurm(install, real_slurmd=True) as slurm:
        works = is_in_service(run_node(slurm, files, hardware))
        saved = slurm.check(f"HWLOC_SYNTHETIC='{hardware}' slurmd -C")
    found = findings(tmp_path, files | {"saved": saved}, "--slurmd-c", "saved")
    assert not of_rule(found, "unused-capture")
    assert works == (not of_rule(found, "node-hardware")) == (claimed == Layout(2, 4, 2))


@pytest.mark.parametrize(
    "cpu, job, strands",
    [
        ("", "-n1", True),
        (" DefMemPerCPU=10 MaxCPUsPerNode=9", "-n9", True),
        (" DefMemPerCPU=125 MaxCPUsPerNode=8", "-n8", True),
        (" DefMemPerCPU=10 MaxCPUsPerNode=8", "-n8", False),
    ],
)
def test_limits_that_lint_reports_strand_gpus(install, tmp_path, cpu, job, strands):
    layout = Layout(1, 16, 1)
    slurm_conf = config(layout, "RealMemory=1000", cpu, "DefMemPerCPU=10 DefMemPerGPU=10")
    slurm_conf = slurm_conf.replace("CR_Core", "CR_Core_Memory")
    files = generated(install, tmp_path, slurm_conf, matrix(["0-15"] * 8))
    found = findings(tmp_path, files, release=install.version)
    assert bool(of_rule(found, "gpu-stranded")) == strands
    with Slurm(install, real_slurmd=True) as slurm:
        run_node(slurm, files, layout.hardware)
        assert slurm.allocate(f"-p cpu {job}")
        assert all(slurm.allocate("--gpus=1") for _ in range(8)) != strands


@pytest.mark.parametrize(
    "gres, cores",
    [
        ("gpu:a100:2", ["0-7", "8-15"]),
        ("gpu:a100:3", ["0-7", "8-15"]),
        ("gpu:a100:1", ["0-7", "8-15"]),
        ("gpu:a100:2", ["0-3", "8-11"]),
    ],
)
def test_a_capture_predicts_what_autodetect_makes_of_a_node(install, tmp_path, gres, cores):
    layout = Layout(2, 8, 1)
    links = ["-1,12", "12,-1"]
    files = {
        "slurm.conf": config(layout).replace("gpu:a100:8", gres),
        "gres.conf": "AutoDetect=nvml\n",
        "fake_gpus.conf": "".join(
            f"nvidia_a100|16|{cores[gpu]}|{links[gpu]}|/dev/nvidia{gpu}\n" for gpu in range(2)
        ),
        "topo.txt": matrix(cores),
    }
    found = findings(tmp_path, files, "--gpu-topo", "topo.txt", release=install.version)
    with Slurm(install, real_slurmd=True) as slurm:
        works = is_in_service(run_node(slurm, without_cgroups(install, files), layout.hardware))
    assert works == all(level == "warning" for _, level in above_note(found))


def test_after_the_weights_fix_a_job_takes_the_cheap_gpu(install, tmp_path):
    """Slurm bills GPUs only with slurmdbd, so it runs without the lines that say so."""
    billing = (
        "AccountingStorageType=accounting_storage/slurmdbd\n"
        "AccountingStorageTRES=gres/gpu,gres/gpu:h100,gres/gpu:t4\n"
        "PartitionName=DEFAULT TRESBillingWeights=GRES/gpu:h100=100,GRES/gpu:t4=5\n"
    )
    before = (
        f"{BASE}{billing}MessageTimeout=100\nGresTypes=gpu\nNodeName=costly Gres=gpu:h100:1\n"
        "NodeName=cheap Gres=gpu:t4:1 Weight=10\nPartitionName=p Nodes=ALL Default=YES\n"
    )
    after = fixed(tmp_path, {"slurm.conf": before}, "slurm.conf", "--unsafe")
    with Slurm(install) as slurm:
        for slurm_conf, node in ((before, "costly"), (after, "cheap")):
            slurm.reset({"slurm.conf": slurm_conf.replace(billing, "")})
            slurm.start(idle=True)
            assert slurm.allocate("--gpus=1") == node
