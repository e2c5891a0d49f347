"""Small inventories and configs for the tests of gen, and a plain reader of what it writes."""

import json
import re
from pathlib import Path

from tests.support.paths import write_files
from tests.support.program import Result, slurmtopo
from tests.support.topologies import SETTINGS

GB200 = "gb200-186gb-nvl-ib.4x"
Racks = dict[str, list[str]]


def nodes(first: int, last: int, prefix: str = "n") -> list[str]:
    return [f"{prefix}{number:02}" for number in range(first, last + 1)]


def racks_of(size: int, *domains: str) -> Racks:
    return {name: nodes(size * at + 1, size * (at + 1)) for at, name in enumerate(domains)}


def crusoe(racks: Racks, key: str = "nvlink_domain_id", **fields: str) -> str:
    vms = [{"name": name, key: rack, **fields} for rack, names in racks.items() for name in names]
    return json.dumps(vms, indent=1)


def table(*rows: str, header: str = "node,domain") -> str:
    return "".join(f"{row}\n" for row in (header, *rows))


def slurm_conf(hostlist: str, *lines: str) -> str:
    tail = "".join(f"{line}\n" for line in lines)
    return f"{SETTINGS}NodeName={hostlist}\nPartitionName=all Nodes=ALL Default=YES\n{tail}"


def gen(inventory: str | bytes, *options: str | Path, version: str = "25.05") -> Result:
    return slurmtopo("gen", "--slurm-version", version, *options, stdin=inventory)


def gen_onto(
    directory: Path, files: dict[str, str], inventory: str, *options: str, version: str = "25.05"
) -> Result:
    return gen(inventory, "-C", write_files(directory, files), *options, version=version)


def lines(result: Result) -> list[str]:
    """Of a run that succeeded, without comments."""
    assert result.code == 0, result.err
    return [line for line in result.out.splitlines() if line and not line.lstrip().startswith("#")]


def refusal(result: Result) -> str:
    """The message of a run that wrote nothing, on one line."""
    assert (result.code, result.out) == (2, ""), result.err
    return " ".join(result.err.split())


def expand(hostlist: str) -> list[str]:
    names = []
    for prefix, ranges, suffix in re.findall(r"([^,\[]+)(?:\[([^\]]*)\]([^,]*))?", hostlist):
        for low, _, high in (part.partition("-") for part in ranges.split(",") if part):
            numbers = range(int(low), int(high or low) + 1)
            names += [f"{prefix}{number:0{len(low)}}{suffix}" for number in numbers]
        if not ranges:
            names.append(prefix)
    return names


def units(text: str) -> Racks:
    """The nodes or children of each block or switch of a topology.conf, in order."""
    found = re.findall(r"^(?:Block|Switch)Name=(\S+)(?: (?:Nodes|Switches)=(\S+))?", text, re.M)
    return {name: expand(members) for name, members in found}


def ibnetdiscover(hosts: dict[str, list[str]], cables: list[tuple[str, str]]) -> str:
    """`hosts` has the descriptions of the adapters on each switch."""
    switches = sorted({*hosts, *(end for cable in cables for end in cable)})

    def switch(name: str) -> str:
        return f'"S-{name.encode().hex()}"\t\t# "MF0;{name}:MQM9701/U1" lid 1'

    text = "#\n# Topology file: generated on Mon Jan  5 10:00:00 2026\n#\n"
    for name in switches:
        ends = [switch(b if a == name else a) for a, b in cables if name in (a, b)]
        for port, description in enumerate(hosts.get(name, [])):
            ends.append(f'"H-{name.encode().hex()}{port:02x}"[1](b) \t\t# "{description}" lid 9')
        text += f"\nvendid=0x2c9\nSwitch\t65 {switch(name)}\n"
        text += "".join(f"[{port}]\t{end} 4xNDR\n" for port, end in enumerate(ends, 1))
    return text
