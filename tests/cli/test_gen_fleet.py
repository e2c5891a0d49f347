"""gen on what real clouds list, and from cron."""

import json
import os
import pty
import subprocess

import pytest

from tests.support.inventories import (
    GB200,
    crusoe,
    gen,
    gen_onto,
    lines,
    nodes,
    racks_of,
    refusal,
    slurm_conf,
    table,
    units,
)
from tests.support.paths import DATA, PROGRAM, write_files
from tests.support.program import slurmtopo
from tests.support.small_cluster import config_files

FAULTS = DATA / "faults/inventories"
ONE, TWO = (f"{letter * 8}-2222-3333-4444-555555555555" for letter in "1a")
BLOCKS = "TopologyPlugin=topology/block"


def deploy(etc, inventory, *options):
    generated = gen(inventory, "-C", etc, *options)
    assert generated.code == 0, generated.err
    apply = ("apply", "--slurm-version", "25.05", "-C", etc, "--yes", "--no-reconfigure", "-")
    applied = slurmtopo(*apply, stdin=generated.out)
    assert applied.code == 0, applied.err
    return config_files(etc)


def test_racks_of_nine_get_a_base_size_of_nine():
    result = gen("", FAULTS / "aws-x36.json", "--names", FAULTS / "aws-x36.names")
    assert lines(result)[-1] == "BlockSizes=9"


@pytest.mark.parametrize("sizes, base", [([18, 17, 17], 18), ([17], 18), ([9, 9, 8], 9), ([4], 4)])
def test_a_machine_type_gives_the_base_size_only_where_the_racks_bear_it_out(sizes, base):
    racks = {f"r{at}": nodes(1, size, f"r{at}n") for at, size in enumerate(sizes)}
    assert lines(gen(crusoe(racks, type=GB200)))[-1] == f"BlockSizes={base}"


@pytest.mark.parametrize("kind, base", [("a3-ultragpu-8g", 17), ("a4x-highgpu-4g", 18)])
def test_only_the_type_in_a_url_is_matched(kind, base):
    url = f"https://compute.example/projects/gb200-a4x-lab/zones/z/machineTypes/{kind}"
    place = {"physicalHostTopology": {"block": "b", "subblock": "s"}}
    machines = [{"name": n, "machineType": url, "resourceStatus": place} for n in nodes(1, 17)]
    assert lines(gen(json.dumps(machines)))[-1] == f"BlockSizes={base}"


def test_a_node_stays_in_its_rack_while_its_driver_restarts():
    result = gen("", "-q", "-C", DATA / "faults/eks", FAULTS / "eks-driver-down.json")
    assert (result.out, result.err) == ((DATA / "faults/eks/topology.conf").read_text(), "")


def test_coreweave_has_leaf_groups_on_roce_too():
    found = units(gen("", "--topology", "tree", FAULTS / "coreweave-roce.json").out)
    assert [members for members in found.values() if members[0][0] == "n"] == [
        ["n1", "n2", "n5", "n6"],
        ["n3", "n4", "n7", "n8"],
    ]


def test_hyperpod_is_read():
    found = units(gen("", FAULTS / "hyperpod.json", "--short-names").out)
    assert list(found.values()) == [["ip-10-0-0-0", "ip-10-0-0-1"], ["ip-10-0-0-2", "ip-10-0-0-3"]]


def test_ansible_is_read():
    assert list(units(gen("", FAULTS / "ansible.txt").out).values()) == [["n1"], ["n2"]]


def test_every_host_with_a_failed_gpu_is_named():
    assert "n[1-3]" in gen("", FAULTS / "smi-reset.txt").err


FRAMES = {
    "ansible -o": "{host} | CHANGED | rc=0 | (stdout) {ids}\\n{ids}\n",
    "pssh -i": "[{rank}] 10:00:0{rank} [SUCCESS] {host}\n{ids}\n{ids}\n",
    "salt": "{host}:\n    {ids}\n    {ids}\n",
    "srun -l": "{rank}: {ids}\n{rank}: {ids}\n",
    "parallel --tag": "{host}\t{ids}\n{host}\t{ids}\n",
    "tail": "==> {host} <==\n{ids}\n\n",
    "a loop with echo": "{host}\n{ids}\n{ids}\n",
    "a loop with a title": "Host: {host}\n{ids}\n",
    "a loop on one line": "{host} {ids}\n",
    "a loop with commas": "{host}, {ids}\n",
    "a loop with a bar": "{host} | {ids}\n",
    "kubectl logs --prefix": "[pod/{host}/main] {ids}\n",
    "a log": "10:00:0{rank} {host} {ids}\n",
    "a dated log": "2026-01-05T10:00:0{rank} {host}: {ids}\n",
    "fabric": "[{host}] out: {ids}\n",
    "bolt": "Finished on {host}:\n  {ids}\n",
}


@pytest.mark.parametrize("frame", FRAMES)
def test_output_in_an_unknown_frame_is_read_properly_or_refused(frame):
    hosts = {"n1": ONE, "n2": ONE, "n3": TWO, "n4": TWO}
    text = "".join(
        FRAMES[frame].format(host=host, rank=rank, ids=f"{uuid}, 32766")
        for rank, (host, uuid) in enumerate(hosts.items())
    )
    result = gen(text)
    if result.code == 0:
        assert list(units(result.out).values()) == [["n1", "n2"], ["n3", "n4"]]
    else:
        assert "help:" in refusal(result)


def test_a_listing_and_nvidia_smi_are_compared_by_their_groups(tmp_path):
    listing = crusoe(racks_of(2, "a", "b"))
    smi = f"n01: {ONE}, 1\nn02: {ONE}, 1\nn03: {TWO}, 1\nn04: {TWO}, 1\n"
    write_files(tmp_path, {"same": smi, "other": smi.replace(f"n02: {ONE}", f"n02: {TWO}")})
    assert gen(listing, "-", tmp_path / "same").out == gen(listing).out
    assert "group the nodes differently" in refusal(gen(listing, "-", tmp_path / "other"))


def test_a_changed_domain_id_is_stored_and_then_finds_its_block(tmp_path):
    etc = write_files(tmp_path, {"slurm.conf": slurm_conf("n[01-36]")})
    first = deploy(etc, crusoe(racks_of(18, "a", "b")))["topology.conf"]
    renewed = deploy(etc, crusoe(racks_of(18, "new", "b")))["topology.conf"]
    assert renewed == first.replace("domain=a", "domain=new")
    stopped = crusoe({"new": nodes(11, 18), "b": nodes(19, 36)})
    assert deploy(etc, stopped)["topology.conf"] == renewed


def test_a_last_row_that_may_be_cut_moves_no_node(tmp_path):
    whole = table("n01,rack1", "n02,rack1", "n03,rack10", "n04,rack10")
    etc = write_files(tmp_path, {"slurm.conf": slurm_conf("n[01-04]")})
    deployed = deploy(etc, whole)["topology.conf"]
    assert "would move 'n04'" in refusal(gen(whole[:-2], "-C", etc))
    assert gen(whole[:-1], "-C", etc).out == deployed
    assert "n04" in units(gen(whole[:-2] + "\n", "-C", etc).out)["block01"]


def test_cloud_nodes_that_would_be_in_no_block_stop_the_apply():
    etc = ("-C", DATA / "faults/cloud-nodes", "--slurm-version", "25.05")
    result = slurmtopo("apply", *etc, "--dry-run", "-", stdin=gen(table("n[1-2],a"), *etc[:2]).out)
    assert result.code == 1 and "n[3-4]" in result.err and "[new-errors]" in result.err


def test_a_topology_remembers_its_filter(tmp_path):
    conf = slurm_conf("n[01-04],h100-[01-04]").replace("=ALL", "=n[01-04]")
    etc = write_files(tmp_path, {"slurm.conf": conf})
    racks = racks_of(2, "a", "b") | {"h": nodes(1, 2, "h100-")}
    deploy(etc, crusoe(racks), "--exclude", "h100-*", "--topology-name", "racks")
    files = deploy(etc, crusoe(racks), "--include", "h100-*", "--topology-name", "hoppers")
    cron = gen(crusoe(racks), "-q", "-C", etc)
    assert (cron.out, cron.err) == (files["topology.yaml"], "")
    deploy(etc, crusoe(racks | {"i": nodes(3, 4, "h100-")}))
    expected = {"racks": "n[01-02] n[03-04]", "hoppers": "h100-[01-02] h100-[03-04]"}
    for name, members in expected.items():
        shown = slurmtopo("show", "racks", "-C", etc, "--topology", name, "--format", "json")
        assert [rack["nodes"] for rack in shown.json()["racks"]] == members.split()


def fleet(racks, *more):
    others = [{"name": "login", "type": "c1a.8x"}]
    others += [{"name": f"h{n}", "type": "h100-80gb-sxm-ib.8x", "pod_id": "p"} for n in (1, 2)]
    return json.dumps(json.loads(crusoe(racks, type=GB200)) + others + list(more))


@pytest.mark.parametrize("options", [[], ["--with-nodes"]])
def test_cron_speaks_only_of_what_it_changes(tmp_path, options):
    etc = write_files(tmp_path, {"slurm.conf": slurm_conf("n[01-35]")})
    racks = {"a": nodes(1, 18), "b": nodes(19, 35)}
    assert list(units(deploy(etc, fleet(racks))["topology.conf"]).values()) == [*racks.values()]
    stopped = fleet(racks | {"a": nodes(3, 18)}, {"name": "n01", "type": GB200})
    assert "n[01-02]" in gen(stopped, "-C", etc, *options).err
    assert gen(stopped, "-q", "-C", etc, *options).err == ""
    grown = gen(fleet(racks | {"c": nodes(36, 52)}), "-q", "-C", etc, *options)
    assert "1 short rack: block03" in grown.err and "block02" not in grown.err


def test_alone_needs_no_inventory(tmp_path):
    by_hand = "# by hand\nSwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n[3-4]\n"
    by_hand += "SwitchName=top Switches=a,b\n"
    files = {"slurm.conf": slurm_conf("n[1-4]", "TopologyPlugin=topology/tree")}
    result = gen_onto(tmp_path, files | {"topology.conf": by_hand}, "", "--alone", "n4")
    assert "# by hand\n" in result.out and result.err == ""
    expected = {"a": ["n1", "n2"], "b": ["n3"], "top": ["a", "b"], "alone-n4": ["n4"]}
    assert units(result.out) == expected


def test_converting_to_yaml_leaves_nothing_to_warn_of(tmp_path):
    conf = slurm_conf("n[1-4] CPUs=4 RealMemory=4000", "DefMemPerCPU=100")
    files = {"slurm.conf": conf + BLOCKS + "\n", "topology.conf": "BlockName=a Nodes=n[1-4]\n"}
    etc = write_files(tmp_path, files)
    after = deploy(etc, "", etc / "topology.conf")
    assert sorted(after) == ["slurm.conf", "topology.yaml"] and after["slurm.conf"] == conf
    assert slurmtopo("lint", etc, "--slurm-version", "25.05", "--fail-on", "warning").code == 0


def on_a_terminal(etc, *options):
    ours, theirs = pty.openpty()
    command = [PROGRAM, "gen", "--slurm-version", "25.05", "-C", etc, etc / "vms.csv", *options]
    subprocess.run(command, stdout=theirs, stderr=theirs, env={"NO_COLOR": "1"}, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_a_name_keeps_its_escape_in_a_pipe_but_not_on_a_terminal(tmp_path):
    topology = "BlockName=a\x1bc Nodes=n[1-2]\n"
    files = {"slurm.conf": slurm_conf("n[1-2]", BLOCKS), "topology.conf": topology}
    etc = write_files(tmp_path, files | {"vms.csv": table("n[1-2],a")})
    assert "BlockName=a\\x1Bc Nodes=n[1-2]\r\n" in on_a_terminal(etc)
    assert topology in gen(table("n[1-2],a"), "-C", etc).out


@pytest.mark.parametrize("options", [[], ["--format", "yaml"], ["--with-nodes"]])
def test_no_escape_of_a_comment_reaches_a_terminal(tmp_path, options):
    comment = "# \x1b]0;title\x07 \x9b2J"
    topology = f"{comment}\nBlockName=a Nodes=n[1-2] {comment}\n"
    files = {"slurm.conf": slurm_conf(f"n[1-2] {comment}", BLOCKS), "topology.conf": topology}
    etc = write_files(tmp_path, files | {"vms.csv": table("n[1-2],a", "n[3-4],b")})
    shown = on_a_terminal(etc, *options)
    assert "\\x1B]0;title" in shown and not {"\x1b", "\x07", "\x9b"} & set(shown)
