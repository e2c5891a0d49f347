from tests.support.paths import write_files
from tests.support.program import slurmtopo


def findings(directory):
    return slurmtopo("lint", directory, "--format=json").json()["findings"]


def racks(directory, count, sizes):
    lists = [f"r{rack:02}n[01-18]" for rack in range(1, count + 1)]
    topology = "".join(f"BlockName=b{index} Nodes={nodes}\n" for index, nodes in enumerate(lists))
    slurm_conf = (
        "ClusterName=c\nSlurmctldHost=head\nTopologyPlugin=topology/block\n"
        f"NodeName={','.join(lists)} CPUs=1 RealMemory=1000 Weight=7\n"
        "PartitionName=p Nodes=ALL Default=YES\n"
    )
    return write_files(directory, {"slurm.conf": slurm_conf, "topology.conf": topology + sizes})


def test_the_fix_frees_stranded_racks(tmp_path):
    racks(tmp_path, 5, "BlockSizes=18,36 # pairs\n")
    assert slurmtopo("show", "capacity", "-C", tmp_path, "-N90").code == 1
    slurmtopo("lint", tmp_path, "--fix", "--unsafe")
    assert (tmp_path / "topology.conf").read_text().endswith("BlockSizes=18,36,144 # pairs\n")
    assert slurmtopo("show", "capacity", "-C", tmp_path, "-N90").code == 0
    assert findings(tmp_path) == []


def test_the_wide_partitions_that_are_not_searched_are_named(tmp_path):
    blocks = "".join(f"BlockName=b{b} Nodes=n[{b}001-{b + 1}000]\n" for b in range(1, 51))
    wide = "".join(f"PartitionName=w{b} Nodes=n[1001-{52 - b}000]\n" for b in range(1, 12))
    write_files(tmp_path, {
        "slurm.conf": "ClusterName=c\nSlurmctldHost=head\nTopologyPlugin=topology/block\n"
        f"NodeName=n[1001-2000] Weight=2\nNodeName=n[2001-51000]\n{wide}",
        "topology.conf": blocks + "BlockSizes=1000\n",
    })
    lint = slurmtopo("lint", tmp_path)
    assert "Weight in 3 large partitions, from 'w9' on" in " ".join((lint.out + lint.err).split())
    capacity = ("show", "capacity", "-C", tmp_path, "--format=json")
    largest = [each["largest_job"] for each in slurmtopo(*capacity).json()["partitions"]]
    assert largest == [*range(50000, 42000, -1000), None, None, None]
    assert slurmtopo(*capacity, "-p", "w9").json()["partitions"][0]["largest_job"] == 42000
