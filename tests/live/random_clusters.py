"""Seeded random clusters, each with the jobs to ask about."""

from dataclasses import dataclass, field
from random import Random


@dataclass
class Case:
    files: dict[str, str]
    down: list[str]
    racks: list[list[str]]
    # Nodes, and the segment size or 0.
    jobs: list[tuple[int, int]] = field(default_factory=list)


def name(number: int) -> str:
    return f"n{number:03}"


def cut(sizes: list[int]) -> list[list[str]]:
    numbers = iter(range(1, sum(sizes) + 1))
    return [[name(next(numbers)) for _ in range(size)] for size in sizes]


def node_lines(random: Random, racks: list[list[str]]) -> str:
    """Equal weights, or a weight for each rack, or for each node."""
    style = random.choice(["equal", "equal", "equal", "rack", "node"])
    cpus = random.choice([4, 4, 4, 1])
    lines = []
    for rack in racks:
        weight = 1 if style == "equal" else random.choice([1, 5, 9])
        for node in rack:
            own = random.choice([1, 5, 9]) if style == "node" else weight
            lines.append(f"NodeName={node} CPUs={cpus} Weight={own}\n")
    return "".join(lines)


def finish(random: Random, racks: list[list[str]], settings: str, topology: str) -> Case:
    """Adds nodes outside the topology, a partition, and nodes that are down."""
    count = sum(map(len, racks))
    outside = [name(count + extra) for extra in range(1, random.choice([0, 0, 0, 3]) + 1)]
    nodes = [node for rack in racks for node in rack] + outside
    members = random.choice(
        [nodes] * 4
        + [[node for node in nodes if random.random() < 0.8] or nodes]
        + [nodes[random.randrange(len(nodes)):]]
    )
    limits = random.choice([""] * 8 + [f"MaxNodes={random.randint(1, count)}", "MinNodes=3"])
    down = random.choice(
        [[], [], random.sample(nodes, min(len(nodes), random.randint(1, 4))), random.choice(racks)]
    )
    slurm_conf = (
        f"ClusterName=c\nSlurmctldHost=localhost\nMessageTimeout=100\n{settings}"
        + node_lines(random, [*racks, outside])
        + f"PartitionName=p Nodes={','.join(members)} Default=YES {limits}\n"
    )
    case = Case({"slurm.conf": slurm_conf, "topology.conf": topology}, down, racks)
    sizes = range(1, len(members) + 2)
    case.jobs = [(size, 0) for size in random.sample(sizes, min(len(sizes), 9))]
    return case


def block_case(random: Random, release: str) -> Case:
    base = random.choice([2, 3, 4, 4, 5, 6])
    choices = [base] * random.choice([2, 6, 20]) + [base + 1]
    if release >= "25.05":
        choices += [base - 1, base - 1, max(1, base - 2), 0]
    racks = cut([base] + [random.choice(choices) for _ in range(random.randint(1, 13))])
    lines = [
        f"BlockName=b{index} {'Nodes=' if rack else ''}{','.join(rack)}\n"
        for index, rack in enumerate(racks)
    ]
    if random.random() < 0.85:
        levels = [1] + [level for level in (2, 4, 8, 16) if random.random() < 0.4]
        lines.append(f"BlockSizes={','.join(str(base * level) for level in levels)}\n")
    settings = "TopologyPlugin=topology/block\nSelectType=select/cons_tres\n"
    case = finish(random, racks, settings, "".join(lines))
    for _ in range(5):
        segment = random.randint(1, base * random.choice([1, 1, 3]))
        most = max(1, sum(map(len, racks)) // segment)
        case.jobs.append((segment * random.randint((most + 1) // 2, most), segment))
    case.jobs.append((random.randint(1, 2 * base), random.randint(1, base)))
    return case


def tree_case(random: Random, release: str) -> Case:
    racks = cut([random.randint(1, 6) for _ in range(random.randint(1, 8))])
    leaves = [list(rack) for rack in racks]
    if random.random() < 0.15:
        random.choice(leaves).append(name(1))
    lines = [f"SwitchName=l{index} Nodes={','.join(leaf)}\n" for index, leaf in enumerate(leaves)]
    tops = [f"l{index}" for index in range(len(racks))]
    for index in range(random.randint(0, 4)):
        children = random.sample(tops, random.randint(1, len(tops)))
        lines.append(f"SwitchName=s{index} Switches={','.join(children)}\n")
        shares_children = random.random() < 0.15
        tops = [top for top in tops if shares_children or top not in children] + [f"s{index}"]
    if random.random() < 0.3:
        random.shuffle(lines)
    settings = "TopologyPlugin=topology/tree\n" + random.choice(
        ["SelectType=select/cons_tres\n"] * 6
        + ["SelectType=select/linear\n"] * (release < "24.05")
        + ["SelectType=select/cons_tres\nTopologyParam=TopoOptional\n"]
        + ["SelectType=select/cons_tres\nTopologyParam=Dragonfly\n"]
        + ["SelectType=select/cons_tres\nSelectTypeParameters=CR_Core,CR_LLN\n"]
    )
    return finish(random, racks, settings, "".join(lines))


def random_case(seed: int, release: str) -> Case:
    random = Random(seed)
    has_blocks = release >= "24.05" and seed % 3 != 0
    return block_case(random, release) if has_blocks else tree_case(random, release)
