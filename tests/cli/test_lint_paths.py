"""What lint takes a path for, alone and from a commit hook."""

import pytest

from tests.support.paths import SHARED, write_files
from tests.support.program import slurmtopo
from tests.support.racks import HEAD, NODES, PARTITION, PLUGIN, SLURM_CONF, blocks, config

INCLUDING = HEAD + PLUGIN + "Include conf.d/nodes.conf\nInclude ../common.conf\n" + PARTITION


@pytest.fixture
def repo(tmp_path):
    (tmp_path / ".git").mkdir()
    for name, version in [("east", "25.05"), ("west", "24.11")]:
        config(tmp_path / name, {"slurm.conf": INCLUDING, "conf.d/nodes.conf": NODES})
        (tmp_path / name / "slurmtopo.toml").write_text(f'slurm_version = "{version}"\n')
    others = {"common.conf": "KillWait=5\n", "README": "hi\n", "k8s/topology.yaml": "---\na: 1\n"}
    return write_files(tmp_path, others)


def linted(repo, *arguments):
    report = slurmtopo("lint", "--format", "json", *arguments, cwd=repo).json()
    return [(one["path"].rstrip("/"), one["slurm_version"]) for one in report["configs"]]


EAST, WEST = ("east", "25.05"), ("west", "24.11")


def test_files_stand_for_their_directory_once(repo):
    paths = ["east/slurm.conf", "west/conf.d/nodes.conf", "./east/", "east/slurmtopo.toml"]
    assert linted(repo, *paths) == [EAST, WEST]


def test_a_directory_without_a_config_stands_for_those_below(repo):
    assert linted(repo, ".") == [EAST, WEST]


@pytest.mark.parametrize("path", ["east/slrum.conf", "nowhere", ".git"])
def test_a_path_that_gives_nothing_is_refused(repo, path):
    result = slurmtopo("lint", path, cwd=repo)
    assert result.code == 2 and path in result.err


@pytest.mark.parametrize(
    "paths, expected",
    [
        ([], []),
        (["README", "k8s/topology.yaml", "gone/away.c"], []),
        (["east/conf.d/nodes.conf", "east/slurm.conf"], [EAST]),
        (["common.conf"], [EAST, WEST]),
        (["./west/gres.conf"], [WEST]),
    ],
)
def test_changed_files_lint_the_configs_that_they_bear_on(repo, paths, expected):
    assert linted(repo, "--changed-files", *paths) == expected


def test_a_deleted_include_fails_its_config(repo):
    (repo / "west/conf.d/nodes.conf").unlink()
    (repo / "west/conf.d").rmdir()
    result = slurmtopo("lint", "--changed-files", "west/conf.d/nodes.conf", cwd=repo)
    assert result.code == 1 and "[broken-include]" in result.out and "east" not in result.out


def test_a_draft_beside_a_config_is_linted_alone_under_its_own_name(tmp_path):
    config(tmp_path, {"next": blocks().replace("r2", "r1")})
    report = slurmtopo("lint", "next", "--format", "json", cwd=tmp_path).json()
    assert [(one["file"], one["rule"]) for one in report["findings"]] == [
        ("next", "duplicate-block")
    ]
    assert "slurm.conf" in report["configs"][0]["not_checked"]


def test_with_a_config_dir_a_lone_topology_is_checked_against_it(tmp_path):
    short = blocks({"r1": "n[01-04]"}, "4")
    assert slurmtopo("lint", "-", stdin=short).code == 0
    assert "[uncovered-node]" in slurmtopo("lint", "-C", config(tmp_path), "-", stdin=short).out


@pytest.mark.parametrize("text", [NODES, "PartitionName=a Nodes=x[1-4]\n", PLUGIN, SLURM_CONF,
                                  "Include nodes.conf\n" + PARTITION])  # fmt: skip
def test_a_pasted_fragment_lacks_nothing(text):
    result = slurmtopo("lint", "-", stdin=text)
    assert result.code == 0 and "Not checked: missing keys" in result.out


def test_a_pasted_fragment_still_gets_its_findings():
    result = slurmtopo("lint", "-", stdin="NodeName=n1 Wieght=2\n")
    assert result.code == 1 and result.out.startswith("<stdin>:1:13: fatal: ")


@pytest.mark.parametrize(
    "line, language",
    [
        ("{% for node in nodes %}\nNodeName={{ node }}\n{% endfor %}\n", "Jinja"),
        ("NodeName=<%= @nodes %> CPUs=<%= @cpus %>\n", "ERB"),
    ],
)
def test_a_template_gets_one_message(tmp_path, line, language):
    config(tmp_path, {"slurm.conf": HEAD + line + PARTITION})
    (finding,) = slurmtopo("lint", tmp_path, "--format", "json").json()["findings"]
    assert finding["level"] == "fatal" and f"unrendered {language} template" in finding["message"]


def test_a_tag_in_a_comment_is_no_template(tmp_path):
    config(tmp_path, {"slurm.conf": "# {{ ansible_managed }}\n" + SLURM_CONF})
    assert slurmtopo("lint", tmp_path, "--fail-on", "warning").code == 0


@pytest.mark.skipif(not SHARED.exists(), reason="the captures are not here")
def test_real_topology_files_are_read_alone():
    for path in (SHARED / "captures/topology-files").glob("*.conf"):
        result = slurmtopo("lint", path)
        assert result.code <= 1 and "Not checked: TopologyPlugin" in result.out
