import pytest

from tests.live.harness import Slurm

HEAD = "ClusterName=c\nSlurmctldHost=localhost\nMessageTimeout=100\nSelectType=select/cons_tres\n"
PARTITION = "PartitionName=p Nodes=ALL Default=YES\n"
ODD_NAMES = "NodeName=n[8-11],n1-ib,n2-ib,n1a,head,r2n[01-02],r10n[01-02],n\n"
LISTINGS = {
    "leaves as written": (
        "22.05",
        "TopologyPlugin=topology/tree\n" + ODD_NAMES,
        "SwitchName=top Switches=b,a LinkSpeed=7\nSwitchName=a Nodes=n11,n[8-10],gone,n2-ib,n1-ib\n"
        "SwitchName=b Nodes=r[2,10]n[01-02],n,head,n1a\nSwitchName=c Nodes=nowhere\n",
    ),
    "blocks as written": (
        "24.05",
        "TopologyPlugin=topology/block\n" + ODD_NAMES,
        "BlockName=z Nodes=n11,n10,gone\nBlockName=b9 Nodes=n[8-9],n1a\n"
        "BlockName=b10 Nodes=r[10,2]n01\nBlockName=b2 Nodes=n2-ib,n1-ib\n"
        "BlockName=b3 Nodes=head,n\nBlockSizes=2,16,4\n",
    ),
    "block levels": (
        "23.11",
        "TopologyPlugin=topology/block\nNodeName=n[1-6]\n",
        "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n4,n3\nBlockName=c Nodes=n[5-6]\n",
    ),
    "nodes that choose their block": (
        "25.05",
        "TopologyPlugin=topology/block\nNodeName=n[1-3],n5\nNodeName=n4 Topology=default:c\n"
        "NodeName=n6 Topology=default:b\n",
        "BlockName=a Nodes=n1,n2,n3,n4\nBlockName=b Nodes=n6,n5\nBlockName=c\n",
    ),
    "nodes that add switches": (
        "25.05",
        "TopologyPlugin=topology/tree\nNodeName=n[1-2]\nNodeName=n3 Topology=default:top:new\n"
        "NodeName=n[4-5] Topology=default:top:mid:low\n",
        "SwitchName=a Nodes=n[1-3]\nSwitchName=top Switches=a\nSwitchName=bare\n",
    ),
    "rings": (
        "26.05",
        "TopologyPlugin=topology/ring\nNodeName=n[1-8]\n",
        "RingName=a Nodes=n4,n[1-3],gone\nRingName=b Nodes=n[5-8]\n",
    ),
}
ASK = "slurmtopo show capacity --live --format json"
BLOCKS = "BlockName=a Nodes=n[1-4]\nBlockName=b Nodes=n[5-8]\nBlockSizes=4\n"


def test_listings_equal_those_of_scontrol(install):
    with Slurm(install) as slurm:
        for name, (since, settings, topology) in LISTINGS.items():
            if install.release < since:
                continue
            slurm.reset({"slurm.conf": HEAD + settings + PARTITION, "topology.conf": topology})
            slurm.start()
            ours = slurm.check("slurmtopo show topology")
            assert ours == slurm.check("scontrol show topology"), name


@pytest.mark.releases(since="26.05")
def test_the_listing_of_toruses_equals_that_of_scontrol(install):
    toruses = """\
- topology: t
  cluster_default: true
  torus3d:
    toruses:
    - name: cube
      dims: {x: 6, y: 2, z: 2}
      nodes: n[13-24],n[1-12]
      placements:
      - dims: {x: 4, y: 2, z: 1}
      - dims: {x: 2, y: 2, z: 1}
        anchor_spacing: {x: 1}
      - dims: {x: 1, y: 2, z: 2}
    - name: part
      dims: {x: 2, y: 2, z: 2}
      regions:
      - {anchor: {x: 1}, dims: {x: 1, y: 2, z: 1}, nodes: "n25,gone"}
    - name: bare
      dims: {x: 1, y: 1, z: 2}
"""
    files = {"slurm.conf": f"{HEAD}NodeName=n[1-26]\n{PARTITION}", "topology.yaml": toruses}
    with Slurm(install, files) as slurm:
        slurm.start()
        assert slurm.check("slurmtopo show topology") == slurm.check("scontrol show topology")


def test_live_capacity_follows_the_states_of_the_controller(install):
    slurm_conf = f"{HEAD}TopologyPlugin=topology/tree\nNodeName=n[1-8]\n{PARTITION}"
    leaves = "SwitchName=a Nodes=n[1-4]\nSwitchName=b Nodes=n[5-8]\n"
    with Slurm(install, {"slurm.conf": slurm_conf, "topology.conf": leaves}) as slurm:
        slurm.start(idle=True)
        slurm.check("scontrol update nodename=n1 state=drain reason=fan")
        assert slurm.run(f"{ASK} -N4").code == 0
        assert slurm.run(f"{ASK} -N4 --down n8").code == 1
        slurm.check("scontrol update nodename=n5 state=down reason=fan")
        assert slurm.allocate("-N4") is None and slurm.allocate("-N3")
        (partition,) = slurm.run(ASK).json()["partitions"]
        assert (partition["unavailable"], partition["largest_job"]) == ("n[1,5]", 3)

        slurm.check("scontrol update partitionname=p state=down")
        assert slurm.run(f"{ASK} -N1").code == 1
        slurm.stop()
        slurm.check("sed -i s/MessageTimeout=100/MessageTimeout=1/ /etc/slurm/slurm.conf")
        result = slurm.run(ASK)
        assert (result.code, result.out) == (2, "")


@pytest.mark.releases(since="24.05")
def test_live_capacity_counts_dynamic_nodes(install):
    slurm_conf = f"{HEAD}TopologyPlugin=topology/block\nMaxNodeCount=20\nNodeName=n[1-8]\n"
    files = {"slurm.conf": slurm_conf + PARTITION, "topology.conf": BLOCKS}
    with Slurm(install, files) as slurm:
        slurm.start()
        joins = install.release >= "25.05"
        slurm.check("scontrol create nodename=d1 state=cloud" + " topology=default:a" * joins)
        slurm.make_idle()
        (partition,) = slurm.run(ASK).json()["partitions"]
        assert (partition["available_nodes"], partition["largest_job"]) == (9, 9 if joins else 8)


@pytest.mark.releases(since="25.05")
def test_the_search_stops_at_an_empty_block(install):
    """Three aggregates hold 16, 12 and 12 nodes, and still no job of 40 starts."""
    lists = ["" if rack in (7, 11, 12) else f"Nodes=r{rack}n[1-4]" for rack in range(13)]
    topology = "".join(f"BlockName=b{rack} {nodes}\n" for rack, nodes in enumerate(lists))
    slurm_conf = f"{HEAD}TopologyPlugin=topology/block\nNodeName=r[0-6,8-10]n[1-4]\n{PARTITION}"
    files = {"slurm.conf": slurm_conf, "topology.conf": topology + "BlockSizes=4,16\n"}
    with Slurm(install, files) as slurm:
        slurm.start(idle=True)
        assert slurm.allocate("-N40") is None and slurm.allocate("-N28")
        assert slurm.run("slurmtopo show capacity -N40").code == 1


@pytest.mark.releases(since="24.05")
def test_segments_without_blocks(install):
    with Slurm(install, {"slurm.conf": f"{HEAD}NodeName=n[1-9]\n{PARTITION}"}) as slurm:
        slurm.start(idle=True)
        for job in ("-N4 --segment=2", "-N3 --segment=2", "-N2 --segment=4"):
            fits = slurm.run(f"slurmtopo show capacity {job}").code == 0
            assert fits == bool(slurm.allocate(job)), job
