"""gen refuses bad input with its place and cause, and writes files with care."""

import gzip
import json
import os
import subprocess

import pytest

from tests.support.inventories import (
    crusoe, gen, gen_onto, lines, nodes, racks_of, refusal, slurm_conf, table, units,
)
from tests.support.paths import PROGRAM, write_files
from tests.support.program import slurmtopo

TWO = crusoe(racks_of(4, "a", "b"))
VM = '{"name": "n1", "pod_id": "p"}'


@pytest.mark.parametrize(
    "inventory, message",
    [
        ("", "<stdin> is empty"),
        (" \n", "<stdin> is empty"),
        ("[]", "lists no machines"),
        ('{"error": "denied"}', "lists no machines"),
        ("[1, 2]", "lists no machines"),
        ("null", "not in an inventory format that gen knows"),
        ("<html>502 Bad Gateway</html>", "not in an inventory format that gen knows"),
        ("Error: 401 Unauthorized", "not in an inventory format that gen knows"),
        ("502 Bad Gateway", "not in an inventory format that gen knows"),
        ("error404 not found", "not in an inventory format that gen knows"),
        (f"A new version is out.\n[{VM}]", "other text comes before the JSON on line 2"),
        (table("n[1-2] and spare,a"), "cannot be a node name"),
        ('[{"name": "n1"}]', "no machine in the inventory has an NVLink domain"),
        ('[{"pod_id": "p"}]', "<stdin>:1: no machine in the inventory has a name"),
        (f"[{VM},\n  {VM[:-1]}", "<stdin>:2:31: broken JSON: it ends too early"),
        (f"[{VM},\n\n ]", "<stdin>:3:2: broken JSON: expected a value, not ']'"),
        (f"[{VM}\n{VM}]", "<stdin>:2:1: broken JSON: expected ',' or ']', not '{'"),
        ('[{"é": "ü"  "b": 1}]', "<stdin>:1:13: broken JSON: expected ',' or '}'"),
        ('[{"a"\n 1}]', "<stdin>:2:2: broken JSON: expected ':'"),
        ("[{'a': 1}]", "<stdin>:1:3: broken JSON"),
        ('[{"a": 1,}]', "<stdin>:1:10: broken JSON: expected a key"),
        ('[{"a": tru}]', "<stdin>:1:8: broken JSON: expected a value"),
        ('[{"a": "\\x"}]', "<stdin>:1:9: broken JSON"),
        ('[{"a": "line\nbreak"}]', "<stdin>:1:13: broken JSON"),
        ('[{"name": "\\ud800"}]', "half of a surrogate pair"),
        (f"[{VM}] [{VM}]", "<stdin>:1:33: broken JSON: expected the end"),
        ("[" * 100000, "nested more than 64 deep"),
        ('{"a":' * 100000, "nested more than 64 deep"),
        (b'[{"name": "\xff"}]', "expected UTF-8 text"),
        (gzip.compress(b"[]", mtime=0), "is not text"),
        (table('"n1,a', "n2,a"), "<stdin>:2: a quote is never closed"),
        (table("n[1,3],a"), "<stdin>:2: the row has 3 cells"),
        (table("n[1-65536]x[1-65536],a"), "<stdin>:2"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_unusable_input_is_refused_and_the_old_file_stays(tmp_path, inventory, message):
    old = write_files(tmp_path, {"topology.conf": "BlockName=b Nodes=n1\n"}) / "topology.conf"
    assert message in refusal(gen(inventory, "-o", old))
    assert old.read_text() == "BlockName=b Nodes=n1\n" and os.listdir(tmp_path) == [old.name]


@pytest.mark.parametrize("key", ["next_page_token", "nextPageToken", "NextToken", "opc-next-page"])
def test_a_page_token_is_an_error_unless_it_is_empty(key):
    assert "page token" in refusal(gen(f'{{"items": [{VM}], "{key}": "abc"}}'))
    for nothing in '""', "null":
        assert gen(f'{{"{key}": {nothing}, "items": [{VM}], "prev_page_token": "x"}}').code == 0


def test_one_name_in_two_domains_is_refused_and_a_plain_repeat_is_not():
    message = refusal(gen(crusoe({"a": ["n1"], "b": ["n1"]})))
    assert "<stdin>:7: node 'n1' has two domains: 'b' here and 'a' at <stdin>:3" in message
    assert units(gen(crusoe({"a": ["n1", "n1"]})).out) == {"block01": ["n1"]}


@pytest.mark.parametrize(
    "name",
    ["n1\nInclude /etc/shadow", "a b", "a,b", "n[1-9]", "a#b", "a\\", "\x1b[2J", "n" + "9" * 20]
)
def test_a_name_that_could_break_out_is_refused(name):
    result = gen(crusoe({"a": ["n1", name]}))
    assert "cannot be a node name" in refusal(result) and "\x1b" not in result.err


@pytest.mark.parametrize("file", ["topology.conf", "topology.yaml"])
def test_any_domain_id_stays_in_its_comment_and_is_read_back(tmp_path, file):
    odd = ["x\nBlockName=evil", "100% é #\\", "%41", "A"]
    assert gen(crusoe(racks_of(1, *odd)), "-o", tmp_path / file).code == 0
    first = (tmp_path / file).read_text()
    assert first.isascii() and "\nBlockName=evil" not in first
    # With every node renamed, only the ids can match the blocks.
    renamed = {rack: [names[0].replace("n", "m")] for rack, names in racks_of(1, *odd).items()}
    assert gen(crusoe(renamed), "--prune", "-o", tmp_path / file).code == 0
    assert (tmp_path / file).read_text() == first.replace("=n0", "=m0").replace(": n0", ": m0")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [TWO, table("n1,é", "n2,é")], ids=["json", "csv"])
def test_files_from_windows_read_like_any_other(text, encoding):
    result = gen(text.replace("\n", "\r\n").encode(encoding))
    assert (result.code, result.out) == (0, gen(text).out)


def test_json_is_read_the_same_wherever_a_read_ends():
    record = '{"na\\u006de": "n\\u0031", "x": [-1.5e3, true, null, "é\\"😀"], "pod_id": "p"}'
    for shift in range(len(record.encode()) + 2):
        text = '[{"pad": "' + "x" * (65536 - 13 - shift) + '"},' + record + "]"
        assert units(gen(text).out) == {"block01": ["n1"]}


def test_a_fault_far_into_a_stream_has_its_line_and_column():
    text = json.dumps([{"name": f"n{at}", "pod_id": "p"} for at in range(9000)], indent=2)
    assert "<stdin>:36002:1: broken JSON" in refusal(gen(text[:-1] + "}"))


def test_nested_records_do_not_lend_their_keys():
    vm = {"disks": [{"name": "disk", "pod_id": "x"}], "name": "n1", "net": {"name": "eth"}}
    assert units(gen(json.dumps([{**vm, "pod_id": "p"}])).out) == {"block01": ["n1"]}


def test_an_unreadable_input_is_named(tmp_path):
    assert "No such file" in refusal(gen("", tmp_path / "none.json"))
    assert "Is a directory" in refusal(gen("", tmp_path))
    assert "is not text" in refusal(gen("", "/dev/zero"))


def test_output_goes_through_a_link_and_keeps_the_mode(tmp_path):
    real = write_files(tmp_path, {"real": "old"}) / "real"
    real.chmod(0o640)
    (tmp_path / "link").symlink_to(real)
    assert gen(TWO, "-o", tmp_path / "link").out == ""
    assert real.read_text() == gen(TWO).out and real.stat().st_mode & 0o777 == 0o640
    inode = real.stat().st_ino
    assert gen(TWO, "-o", real).code == 0 and real.stat().st_ino == inode


def test_output_to_standard_output_appends_like_any_other(tmp_path):
    log = write_files(tmp_path, {"log": "before\n"}) / "log"
    with log.open("a") as out:
        command = [PROGRAM, "gen", "-C", tmp_path, "-o", "/dev/stdout"]
        subprocess.run(command, input=TWO, text=True, stdout=out, check=True)
    assert log.read_text() == "before\n" + gen(TWO).out


def test_output_never_replaces_the_inventory_or_another_config_file(tmp_path):
    files = {"vms.json": TWO, "slurm.conf": slurm_conf("n[01-08]", "Include nodes.conf")}
    files |= {"nodes.conf": "NodeName=login\n", "slurmdbd.conf": "DbdHost=db\n"}
    write_files(tmp_path, files)
    for name in files:
        assert "-o would replace" in refusal(slurmtopo("gen", "vms.json", "-o", name, cwd=tmp_path))
        assert (tmp_path / name).read_text() == files[name]


def test_only_what_the_topology_causes_stops_gen(tmp_path):
    broken = slurm_conf("n[01-08]", "NoSuchKey=1", "TopologyPlugin=topology/tree")
    assert len(lines(gen_onto(tmp_path, {"slurm.conf": broken}, TWO))) == 3
    needs_other = slurm_conf("n[01-08]", "PartitionName=p Nodes=ALL Topology=other")
    files = {"slurm.conf": needs_other}
    assert "would not start with this topology" in refusal(gen_onto(tmp_path, files, TWO))
    assert lines(gen_onto(tmp_path, files, TWO, "--format=yaml"))[1] == "- topology: other"


def test_a_deployed_file_that_cannot_be_read_whole_is_not_rewritten(tmp_path):
    files = {"topology.conf": "BlockName=a Nodes=n[01-04]\nBlokName=b Nodes=n[05-08]\n"}
    assert "--fresh" in refusal(gen_onto(tmp_path, files, TWO))
    assert units(gen_onto(tmp_path, files, TWO, "--fresh").out)["block02"] == nodes(5, 8)
