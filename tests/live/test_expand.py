"""Seeded hostlists and constraints, against scontrol and real allocations."""

import os
import random
import shlex

from tests.live.harness import Slurm

ROUNDS = int(os.environ.get("SLURMTOPO_TEST_CASES", "40"))
SEED = int(os.environ.get("SLURMTOPO_TEST_SEED", "1"))
FEATURES = "abcd"
# One node for each choice of features.
NODES = {f"n{mask}": [f for bit, f in enumerate(FEATURES) if mask >> bit & 1] for mask in range(16)}
CONFIG = (
    "ClusterName=c\nSlurmctldHost=localhost\nSelectType=select/cons_tres\nMessageTimeout=100\n"
    + "".join(f"NodeName={n} Features={','.join(['x', *has])}\n" for n, has in NODES.items())
    + "PartitionName=p Nodes=ALL Default=YES\n"
)


def random_hostlist(dice):
    def bracket():
        lows = [dice.choice([0, 1, 8, 9, 98, 999]) for _ in range(dice.randint(1, 2))]
        ranges = [f"{low:0{dice.randint(1, 4)}}-{low + dice.randint(0, 2)}" for low in lows]
        return f"[{','.join(ranges)}]"

    def token():
        parts = (dice.choice(["n", "r-", "0", ""]) + bracket() for _ in range(dice.randint(1, 4)))
        return "".join(parts) + dice.choice(["", "", "-ib", "7"])

    return dice.choice([",", " "]).join(token() for _ in range(dice.randint(1, 2)))


def random_constraint(dice, release):
    def chain(part, most):
        parts = [part() for _ in range(dice.randint(1, most))]
        return "".join(part + dice.choice("&|,|") for part in parts)[:-1]

    def feature():
        return dice.choice(FEATURES)

    def term():
        return f"({chain(feature, 3)})" if dice.random() < 0.3 else feature()

    if dice.random() < 0.6:
        return chain(term, 4)
    # 22.05 misreads parentheses inside brackets.
    inner = feature if release == "22.05" else term
    choice = f"[{'|'.join(inner() for _ in range(dice.randint(1, 3)))}]"
    return dice.choice([choice, f"{term()}&{choice}", f"{choice}&{term()}", f"[{chain(inner, 3)}]"])


def test_hostlists_expand_and_fold_as_slurm_reads_them(install):
    dice = random.Random(SEED)
    with Slurm(install, {"slurm.conf": CONFIG}) as slurm:
        for _ in range(ROUNDS):
            hostlist = shlex.quote(random_hostlist(dice))
            names = slurm.run(f"scontrol show hostnames {hostlist} 2>/dev/null").out.split()
            ours = slurm.run(f"slurmtopo expand {hostlist}")
            if ours.code != 0:
                assert names == [] or names[0] == "Invalid", hostlist
                continue
            assert ours.out.split() == names, hostlist
            folded = slurm.check(f"slurmtopo expand --fold {hostlist}").strip()
            assert sorted(slurm.hostnames(folded)) == sorted(set(names)), hostlist


def test_a_constraint_lists_the_nodes_that_real_jobs_get(install):
    dice = random.Random(SEED)
    with Slurm(install, {"slurm.conf": CONFIG}) as slurm:
        slurm.start(idle=True)
        for _ in range(ROUNDS // 2):
            constraint = shlex.quote(random_constraint(dice, install.release))
            given = set()
            while node := slurm.allocate(f"-N1 -C {constraint}"):
                given.add(node)
            slurm.cancel_jobs()
            ours = slurm.run(f"slurmtopo expand --constraint {constraint}").out.split()
            assert set(ours) == given, constraint


def test_counts_can_be_met_exactly_where_a_real_job_starts(install):
    with Slurm(install, {"slurm.conf": CONFIG}) as slurm:
        slurm.start(idle=True)
        for constraint, nodes in [
            ("a*8", 8),
            ("a*9", 9),
            ("[(a&b&c)*2&d*4]", 6),
            ("[(a&b&c)*3&d*1]", 4),
            ("[(a&b&c)*2&(a&b)*2]", 4),
            ("[(a&b&c)*2&(a&b)*3]", 5),
            ("[a*2|b*1]", 3),
            ("a*2&b*1", 3),
        ]:
            starts = slurm.allocate(f"-N{nodes} -C '{constraint}'") is not None
            slurm.cancel_jobs()
            ours = slurm.run(f"slurmtopo expand --constraint '{constraint}'")
            assert (ours.code == 0) == starts, constraint
