"""The formats of lint, and that text from an input stays text."""

import re

import pytest

from tests.support.program import slurmtopo
from tests.support.racks import SLURM_CONF, blocks, config

FORMATS = ["text", "json", "sarif", "github"]
DUPLICATE = {"topology.conf": blocks().replace("r2", "r1")}
PINNED = ("--slurm-version", "24.11")


def test_a_diagnostic_shows_its_lines(tmp_path):
    assert slurmtopo("lint", ".", "-q", *PINNED, cwd=config(tmp_path, DUPLICATE)).out == (
        "topology.conf:2:11: fatal: block 'r1' is defined twice [duplicate-block]\n"
        "  1 | BlockName=r1 Nodes=n[01-04]\n"
        "    |           -- first defined here\n"
        "  2 | BlockName=r1 Nodes=n[05-08]\n"
        "    |           ^^\n"
        "  Slurm 24.11: slurmctld will not start\n"
        "  help: rename one block, or join their nodes if they are one rack\n"
    )


@pytest.mark.parametrize("before", [0, 30, 45, 2000])
@pytest.mark.parametrize("after", [1, 2000])
def test_a_long_line_is_trimmed_around_its_carets(before, after):
    line = f"NodeName=n1\tFeatures=a{'é' * before} Wieght=1 Reason={'x' * after}\n"
    lines = slurmtopo("lint", "-", *PINNED, stdin=line).out.splitlines()
    assert lines[1].index("Wieght") == lines[2].index("^") and lines[2].count("^") == 6
    assert max(map(len, lines[1:])) <= 80


def test_sarif_gives_rule_level_and_place(tmp_path):
    config(tmp_path / "my cluster", DUPLICATE)
    (run,) = slurmtopo("lint", "my cluster", "--format", "sarif", cwd=tmp_path).json()["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "duplicate-block"
    assert (result["level"], result["properties"]) == ("error", {"level": "fatal"})
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20cluster/topology.conf"},
        "region": {"startLine": 2, "startColumn": 11, "endLine": 2, "endColumn": 13},
    }


def test_a_github_annotation_is_one_line_whatever_its_file_is_called(tmp_path):
    config(tmp_path / "a,b:%\n::error::", DUPLICATE)
    (line,) = slurmtopo("lint", ".", "--format", "github", *PINNED, cwd=tmp_path).out.splitlines()
    assert line.startswith(
        "::error file=a%2Cb%3A%25\\x0A%3A%3Aerror%3A%3A/topology.conf,line=2,col=11,endColumn=12,"
        "title=fatal [duplicate-block]::block 'r1' is defined twice%0ASlurm 24.11: "
    )


def outputs(tmp_path, before, after):
    old = config(tmp_path / "old", {"slurm.conf": SLURM_CONF + before})
    new = config(tmp_path / "new", {"slurm.conf": SLURM_CONF + after})
    commands = [["lint", new, "--format", name] for name in FORMATS]
    commands += [["lint", new, "--fix", "--unsafe", "--dry-run", "--color", "always"]]
    commands += [["diff", old, new, "--format", name] for name in ["text", "json"]]
    commands += [["diff", old, new, "--format", "patch", "--color", "always"]]
    results = [slurmtopo(*command, *PINNED) for command in commands]
    assert all(result.code <= 1 for result in results)
    return re.sub(r"\x1b\[\d+m", "", "".join(result.out + result.err for result in results))


def test_control_characters_are_spelt_out(tmp_path):
    evil = "\x1b]0;x\x07\x9b\u202e\udcff"
    text = outputs(tmp_path, "", f"NodeName={evil} Features={evil} Wieght=1\n{evil}\n")
    assert "\\x1B]0;x\\x07" in text and not set(evil.replace("]0;x", "")) & set(text)


def test_what_is_no_secret_is_shown(tmp_path):
    lines = ["AccountingStoragePort=6819", "JobCompHost=db", "Licenses=a@srv:5,b@srv:2",
             "AuthAltParameters=max_token_lifespan=60,jwt_key=/etc/key"]  # fmt: skip
    text = outputs(tmp_path, "", "#AccountingStoragePass=\n" + "\n".join(lines) + "\n")
    assert "***" not in text and all(line in text for line in lines)


def test_explain_lists_the_rules_and_explains_each():
    listing = slurmtopo("explain").out
    rules = re.findall(r"^[a-z-]+", listing, re.M)
    text = slurmtopo("explain", *rules).out
    assert "duplicate-block" in rules and max(map(len, listing.splitlines())) <= 80
    for heading in ("Releases: ", "Bad (", "Good:"):
        assert text.count(f"\n{heading}") == len(rules)


def test_explain_suggests_a_rule():
    result = slurmtopo("explain", "duplicate-blok")
    assert result.code == 2 and "did you mean 'duplicate-block'?" in result.err
