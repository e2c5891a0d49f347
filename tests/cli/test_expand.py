import json
import subprocess

import pytest

from tests.support.paths import DATA, PROGRAM, write_files
from tests.support.program import slurmtopo

RECORDED = json.loads((DATA / "hostlists.json").read_text())
# Slurm takes these, and reads other names than were typed.
MANGLED = {
    "n[1-3",
    "n[1-]",
    "n[1, 3]",
    "n[1 - 3]",
    "n[ 1-3]",
    "n[+1-3]",
    "n18446744073709551616",
    "s987654321098765432109",
}
CONFIG = {
    "slurm.conf": "ClusterName=c\nSlurmctldHost=head\nTopologyPlugin=topology/block\n"
    "NodeName=n[9-12] Features=b,c\nNodeName=n[1-4] Features=a\nNodeName=n[5-8] Features=a,c\n"
    "NodeSet=fast Feature=c\nPartitionName=low Nodes=n[1-6]\nPartitionName=high Nodes=fast\n",
    "topology.conf": "BlockName=b1 Nodes=n[1-4]\nBlockName=b2 Nodes=n[5-8]\n"
    "BlockName=b3 Nodes=n[9-12]\n",
}


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case["expression"])
def test_a_hostlist_expands_as_in_slurm(case):
    for recorded in case["results"]:
        expected = recorded["names"]
        for release in {recorded["releases"][0], recorded["releases"][-1]}:
            result = slurmtopo("expand", "--slurm-version", release, "--", case["expression"])
            names = result.out.splitlines()
            if expected is None:
                assert (result.code, names) == (2, [])
            elif case["expression"] in MANGLED:
                assert (result.code, names) == (2, [])
                assert f"as '{','.join(expected)}'" in result.err
            elif isinstance(expected, dict):
                assert {"count": len(names), "first": names[0], "last": names[-1]} == expected
            else:
                assert (result.code, names) == (0, expected)


@pytest.mark.parametrize(
    "arguments, expected",
    [
        (["-f", "n10 n9 n08 n8 n09 n9"], "n[8-9,08-10]"),
        (["-f", "n999", "n1000", "n998", "login"], "login,n[998-1000]"),
        (["-f", "r10n1,r2n2,r2n1"], "r2n[1-2],r10n1"),
        (["-f", "n1-ib,n2-ib", "--slurm-version", "23.11"], "n[1-2]-ib"),
        (["-f", "n1-ib,n2-ib", "--slurm-version", "23.02"], "n1-ib,n2-ib"),
        (["-c", "n[1-3,2-4]"], "6"),
        (["-cf", "n[1-3,2-4]"], "4"),
        (["-f", "n[1-9]", "-i", "n[3-20]", "-x", "n5", "-x", "n9"], "n[3-4,6-8]"),
    ],
)
def test_names_fold_count_and_combine_without_a_config(arguments, expected):
    assert slurmtopo("expand", *arguments).out == expected + "\n"


@pytest.mark.parametrize(
    "arguments, expected",
    [
        (["-p", "low"], "n[1-6]"),
        (["-p", "low,high"], "n[1-12]"),
        (["--nodeset", "fast", "-p", "low"], "n[5-6]"),
        (["n[1-7]", "x1", "--nodeset", "fast"], "n[5-7]"),
        (["block{b[1,3]}"], "n[1-4,9-12]"),
        (["blockwith{n6}", "-x", "n6"], "n[5,7-8]"),
        (["feature{c}", "-x", "block{b3}"], "n[5-8]"),
        (["fast"], "fast"),
        (["--constraint", "a,c"], "n[5-8]"),
        (["--constraint", "a|b&c"], "n[5-12]"),
        (["--constraint", "a|(b&c)"], "n[1-12]"),
        (["--constraint", "c&[a|b]"], "n[5-12]"),
        (["--constraint", "[(a&c)*4&b*1]"], "n[5-12]"),
    ],
)
def test_nodes_are_selected_from_the_config(tmp_path, arguments, expected):
    result = slurmtopo("-C", write_files(tmp_path, CONFIG), "expand", "-f", *arguments)
    assert (result.code, result.out) == (0, expected + "\n")


def test_selected_nodes_come_in_the_order_of_their_names(tmp_path):
    result = slurmtopo("-C", write_files(tmp_path, CONFIG), "expand", "-p", "high")
    assert result.out.split() == [f"n{number}" for number in range(5, 13)]


@pytest.mark.parametrize(
    "arguments, code, complaint",
    [
        (["--constraint", "a|nope"], 2, "no node has the feature 'nope'"),
        (["--constraint", "A"], 2, "did you mean 'a'?"),
        (["--constraint", "(a|(b&c))"], 2, "column 4: expected a feature"),
        (["--constraint", "(" * 100_000], 2, "column 2"),
        (["--constraint", "[a&b]"], 2, "needs a count"),
        (["--constraint", "[a*2|b*1]"], 2, "takes none"),
        (["--constraint", "a*2&b*1"], 2, "needs brackets"),
        (["--constraint", "[a|b]&[a|c]"], 2, "second pair"),
        (["--constraint", "a&b"], 1, "no node matches"),
        (["--constraint", "[b*4&c*5]"], 1, "too few nodes"),
        (["-p", "hihg"], 2, "did you mean 'high'?"),
        (["n1", "block{b9}"], 2, "'block{b9}' names nothing"),
        (["n1", "feature{z}"], 2, "'feature{z}' names nothing"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_selection_that_cannot_work_says_why(tmp_path, arguments, code, complaint):
    result = slurmtopo("-C", write_files(tmp_path, CONFIG), "expand", *arguments)
    assert result.code == code
    assert complaint in result.err
    assert code == 1 or result.out == ""


def test_a_config_that_is_partly_unread_gives_no_partial_answer(tmp_path):
    write_files(tmp_path, {**CONFIG, "slurm.conf": CONFIG["slurm.conf"] + "Include more.conf\n"})
    result = slurmtopo("-C", tmp_path, "expand", "--constraint", "a")
    assert (result.code, result.out) == (2, "")
    assert "slurm.conf:10:9" in result.err
    assert slurmtopo("-C", tmp_path, "expand", "n1").out == "n1\n"


def test_a_list_saved_on_windows_reads_like_a_clean_one():
    assert slurmtopo("expand", "-f", stdin="\ufeffn1\r\n\r\nn2\r\nn[3-4]\r\n").out == "n[1-4]\n"


@pytest.mark.parametrize("text", ["n1\nn2\x1b[2J\n", "n1\nn2\xa0\n"])
def test_an_invisible_character_is_named_and_never_printed(text):
    result = slurmtopo("expand", "-", stdin=text)
    assert (result.code, result.out) == (2, "")
    assert "<stdin>:2" in result.err
    assert result.err.isascii() and "\x1b" not in result.err


def test_a_fault_in_a_later_list_leaves_no_output():
    result = slurmtopo("expand", "n[1-60000]", "m[2-1]")
    assert (result.code, result.out) == (2, "")


def test_a_closed_pipe_ends_the_program_quietly():
    done = subprocess.run(
        ["bash", "-c", '"$0" expand "n[1-60000]x[1-9]" | head -1', PROGRAM], capture_output=True
    )
    assert (done.stdout, done.stderr) == (b"n1x1\n", b"")


def test_a_failed_write_is_exit_2():
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, "expand", "n1"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert b"No space left" in done.stderr
