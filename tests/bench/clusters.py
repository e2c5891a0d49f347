"""Seeded clusters of GB200 racks: their inventories in every format, and their configs."""

import json
import random
import uuid
from dataclasses import dataclass
from typing import Any

RACK = 18
HEAD = "ClusterName=bench\nSlurmctldHost=localhost\nSelectType=select/cons_tres\n"


@dataclass
class Machine:
    name: str
    number: int
    domain: str
    pod: str

    @property
    def rack(self) -> int:
        return self.number // RACK

    @property
    def path(self) -> list[str]:
        return [f"core{self.rack // 512}", f"spine{self.rack // 16}", f"leaf{self.rack}"]


class Cluster:
    def __init__(self, size: int) -> None:
        self.dice = random.Random(size)
        self.size = size
        self.racks = range(size // RACK)
        domains = [(self.id(), self.id()) for _ in self.racks]
        self.machines = [Machine(self.name(n), n, *domains[n // RACK]) for n in range(size)]
        self.shuffled = self.dice.sample(self.machines, size)

    def id(self) -> str:
        return str(uuid.UUID(int=self.dice.getrandbits(128), version=4))

    @staticmethod
    def name(number: int) -> str:
        return f"slurm-compute-node-{number:05}"

    @staticmethod
    def rack_nodes(rack: int) -> str:
        return f"slurm-compute-node-[{rack * RACK:05}-{(rack + 1) * RACK - 1:05}]"

    def crusoe_record(self, machine: Machine) -> dict[str, Any]:
        """About 2.5 KB, with every field of the vendor's schema."""
        address = f"10.{machine.number >> 16}.{machine.number >> 8 & 255}.{machine.number & 255}"
        when = "2026-11-03T09:14:27Z"
        disk = {"id": self.id(), "name": f"{machine.name}-root", "type": "persistent-ssd"}
        disk |= {"size": "128GiB", "location": "eu-north1-a", "block_size": 4096}
        disk |= {"created_at": when, "updated_at": when, "serial_number": self.id()[:18]}
        disk |= {"attachment_type": "os", "mode": "read-write"}
        addresses = {"private_ipv4": {"address": address}}
        addresses |= {"public_ipv4": {"address": address, "id": self.id(), "type": "dynamic"}}
        interface = {"id": self.id(), "name": "eth0", "network": self.id(), "subnet": self.id()}
        interface |= {"interface_type": "ethernet", "mac_address": "02:00:5e:10:00:01"}
        adapter = {"type": "ib", "ib_network_id": "7b1d7a52-2c1e-4f0c-9a55-3f4b6a0d8e11"}
        adapter |= {"ib_partition_id": "0c6f3f1e-6d0b-4b7e-8f5a-91d2c4e7a630"}
        return {
            "id": self.id(),
            "name": machine.name,
            "project_id": "5a0e9c4d-83f2-4d61-b7aa-2e6c1f90d345",
            "type": "gb200-186gb-nvl-ib.4x",
            "state": "STATE_RUNNING",
            "location": "eu-north1-a",
            "created_at": when,
            "updated_at": when,
            "maintenance_policy": "manual-intervention",
            "disks": [disk],
            "network_interfaces": [{**interface, "ips": [addresses]}],
            "host_channel_adapters": [{**adapter, "guid": self.id()[:16]} for _ in range(4)],
            "pod_id": machine.pod,
            "nvlink_domain_id": machine.domain,
        }

    def crusoe(self) -> str:
        return json.dumps([self.crusoe_record(machine) for machine in self.shuffled], indent=2)

    def inventories(self) -> dict[str, str]:
        def each(make: Any) -> list[Any]:
            return [make(machine) for machine in self.shuffled]

        def google(m: Machine) -> dict[str, Any]:
            place = {"cluster": m.path[0], "block": m.path[1], "subblock": m.domain}
            return {"name": m.name, "resourceStatus": {"physicalHostTopology": place}}

        def aws(m: Machine) -> dict[str, Any]:
            place = {"NetworkNodes": m.path, "CapacityBlockId": m.domain}
            return {"InstanceId": f"i-{m.number}", **place}

        def oci(m: Machine) -> dict[str, Any]:
            levels = dict(zip(["hpc-island-id", "network-block-id", "local-block-id"], m.path))
            return {"instance-id": f"i-{m.number}", "gpu-memory-fabric-id": m.domain, **levels}

        def nebius(m: Machine) -> dict[str, Any]:
            status = {"state": "RUNNING", "infiniband_topology_path": {"path": m.path}}
            spec = {"nvl_instance_group_id": m.domain}
            return {"metadata": {"name": m.name}, "spec": spec, "status": status}

        def kubernetes(m: Machine) -> dict[str, Any]:
            return {"metadata": {"name": m.name, "labels": {"nvidia.com/gpu.clique": m.domain}}}

        return {
            "google.json": json.dumps(each(google)),
            "aws.json": json.dumps({"Instances": each(aws)}),
            "oci.json": json.dumps({"data": {"items": each(oci)}}),
            "nebius.json": json.dumps({"items": each(nebius)}),
            "kubernetes.json": json.dumps({"items": each(kubernetes), "kind": "List"}),
            "names.csv": "".join(each(lambda m: f"i-{m.number},{m.name}\n")),
            "paths.csv": "node,leaf,spine,core\n"
            + "".join(each(lambda m: f"{m.name},own{m.number},{m.path[2]},{m.path[1]}\n")),
            "table.csv": "node,domain,leaf\n"
            + "".join(each(lambda m: f"{m.name},{m.domain},{m.path[2]}\n")),
            "nvidia-smi.txt": "".join(each(lambda m: f"{m.name}: {m.domain}, 32766\n" * 4)),
            "fabric.txt": self.ibnetdiscover(),
        }

    def ibnetdiscover(self) -> str:
        def switch(guid: str, links: list[str]) -> str:
            ports = "".join(f"[{port}]\t{link} lid 1 4xNDR\n" for port, link in enumerate(links, 1))
            return f'Switch\t65 "S-{guid}"\t\t# "MF0;s{guid}:MQM9701/U1" port 0 lid 1\n{ports}\n'

        text = []
        for rack in self.racks:
            hosts = self.machines[rack * RACK : (rack + 1) * RACK]
            links = [f'"H-{m.number:x}"[1](1) \t\t# "{m.name} mlx5_0"' for m in hosts]
            text.append(switch(f"a{rack:x}", [*links, f'"S-b{rack // 16:x}"[1]\t\t# "spine"']))
            for m in hosts:
                text.append(f'Ca\t1 "H-{m.number:x}"\t\t# "{m.name} mlx5_0"\n')
                text.append(f'[1](1) \t"S-a{rack:x}"[1]\t\t# lid 1 lmc 0 "leaf" lid 1 4xNDR\n\n')
        for first in self.racks[::16]:
            leaves = [f'"S-a{rack:x}"[19]\t\t# "leaf"' for rack in self.racks[first : first + 16]]
            text.append(switch(f"b{first // 16:x}", leaves))
        return "".join(text)

    def node_lines(self, extra: str = "") -> str:
        return "".join(
            f"NodeName={m.name} Sockets=2 CoresPerSocket=72 ThreadsPerCore=1 RealMemory=900000 "
            f"Gres=gpu:gb200:4 Features=gb200,rack{m.rack}{extra.format(m.number)}\n"
            for m in self.machines
        )

    def config(self, plugin: str = "block", extra: str = "") -> dict[str, str]:
        blocks = (f"BlockName=block{r:04} Nodes={self.rack_nodes(r)}\n" for r in self.racks)
        return {
            "slurm.conf": f"{HEAD}TopologyPlugin=topology/{plugin}\nGresTypes=gpu\n"
            f"{self.node_lines(extra)}PartitionName=batch Nodes=ALL Default=YES\n",
            "topology.conf": "".join(blocks) + "BlockSizes=18\n",
            "gres.conf": "Name=gpu Type=gb200 File=/dev/nvidia[0-3]\n",
        }

    def tree(self, switches: list[str]) -> dict[str, str]:
        leaves = [f"SwitchName=leaf{r} Nodes={self.rack_nodes(r)}\n" for r in self.racks]
        return {**self.config("tree"), "topology.conf": "".join(leaves + switches)}

    def configs(self) -> dict[str, dict[str, str]]:
        """The usual config, and shapes that are unkind in one way each."""
        usual = self.config()
        conf = usual["slurm.conf"]
        smaller = conf.replace("RealMemory=900000", "RealMemory=800000")
        words = ["".join(self.dice.choices("abcdefghijkl", k=12)) for _ in self.machines]
        yaml = "- topology: racks\n  cluster_default: true\n  block:\n    blocks:\n" + "".join(
            f"      - block: block{r:04}\n        nodes: {self.rack_nodes(r)}\n" for r in self.racks
        )
        chain = [f"SwitchName=up{r} Switches=leaf{r},up{r - 1}\n" for r in self.racks[1:]]
        lines = self.node_lines().splitlines(keepends=True)
        blocks = usual["topology.conf"].splitlines(keepends=True)
        rack_files = {f"r{r}.conf": "".join(lines[r * RACK : (r + 1) * RACK]) for r in self.racks}
        split = conf.replace("".join(lines), "".join(f"Include {name}\n" for name in rack_files))
        partitions = "".join(f"PartitionName=p{r} Nodes={self.rack_nodes(r)}\n" for r in self.racks)
        half, wide = self.size // 2, self.size // 100
        overlapping = "".join(
            f"PartitionName=w{n} Nodes=slurm-compute-node-[{n * half // wide:05}-"
            f"{n * half // wide + half - 1:05}] DefMemPerCPU={6000 + n}\n"
            for n in range(wide)
        )
        winding = [f"SwitchName={words[0]} Switches=leaf0\n"] + [
            f"SwitchName={words[r]} Switches=leaf{r},{words[r - 1]}\n" for r in self.racks[1:]
        ]
        rails = [
            f"SwitchName=rail{rail}-{r} Nodes={self.rack_nodes(r)}\n"
            for rail in range(3)
            for r in self.racks
        ]
        last = self.racks[-1]
        rails.append(f"SwitchName=top Switches=leaf[0-{last}],rail[0-2]-[0-{last}]\n")
        uneven = self.config(extra=" MemSpecLimit={}")["slurm.conf"]
        weighted = conf.replace("0\n", "0 Weight=10\n")
        gres = "".join(f"NodeName={m.name} {usual['gres.conf']}" for m in self.machines)
        return {
            "usual": usual,
            "changed": {
                **usual,
                "topology.conf": usual["topology.conf"].replace("block0001 ", "renamed "),
            },
            "yaml": {"slurm.conf": conf, "gres.conf": usual["gres.conf"], "topology.yaml": yaml},
            "wide": self.tree([f"SwitchName=top Switches=leaf[0-{self.racks[-1]}]\n"]),
            "deep": self.tree(["SwitchName=up0 Switches=leaf0\n", *chain]),
            "winding": self.tree(winding),
            "rails": self.tree(rails),
            "errors": self.config(extra=" Wieght={}"),
            "fixable": self.config(extra="\xa0Weight=1"),
            "weights": self.config(extra=" Weight={}"),
            "unfoldable": {
                "slurm.conf": f"{HEAD}TopologyPlugin=topology/block\nNodeName={','.join(words)}\n"
                "PartitionName=batch Nodes=ALL Default=YES\n",
                "topology.conf": "".join(
                    f"BlockName=b{r} Nodes={','.join(words[r * RACK : (r + 1) * RACK])}\n"
                    for r in self.racks[::2]
                ),
            },
            "half": {
                **usual,
                "slurm.conf": conf.replace("".join(lines[len(self.racks) // 2 * RACK :]), ""),
                "topology.conf": "".join(blocks[: len(self.racks) // 2]) + blocks[-1],
            },
            "partitions": {**usual, "slurm.conf": conf + partitions},
            "overlapping": {**usual, "slurm.conf": conf + overlapping},
            "weighted": {**usual, "slurm.conf": weighted + overlapping},
            "uneven": {**usual, "slurm.conf": uneven + overlapping},
            "smaller": {**usual, "slurm.conf": smaller},
            "smaller-partitions": {**usual, "slurm.conf": smaller + partitions},
            "includes": {**usual, **rack_files, "slurm.conf": split},
            "gres": {**usual, "gres.conf": gres},
        }
