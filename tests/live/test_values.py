"""What show, diff --live and an upgrade plan say of values, beside real controllers."""

import re
import runpy
import shutil

import pytest

from tests.live.harness import Slurm, installs
from tests.support.paths import SHARED, write_files
from tests.support.program import slurmtopo
from tests.support.racks import HEAD, NODES, PARTITION

PLAIN = "ClusterName=c\nSlurmctldHost=localhost\nMessageTimeout=20\n" + NODES + PARTITION
# Their values depend on the build or the host.
OF_THE_HOST = {"plugindir", "mailprog", "slurmctldpidfile", "slurmdpidfile", "slurmctldlogfile"}
OF_THE_HOST |= {"cgroupplugin", "jobcomploc"}
UNSET = {"", "(null)", "(null type)", "none", "unknown", "flat", "default", "global"}
NODE_NAMES = {"cputot": "cpus", "availablefeatures": "features"}


def plain(value):
    """Enough to compare what scontrol prints with what slurm.conf would say."""
    value = re.sub(r"(\.0)?%| ?(sec|min|usec|ms|MB|nodes/min|percent)$|\(\d+\)$", "", value or "")
    words = value.lower().replace("infinite", "unlimited").replace("n/a", "").split(",")
    return {word.split("/")[-1] for word in words} - UNSET


def printed_config(slurm):
    pairs = re.findall(r"(?m)^(\w+) += (.*)", slurm.check("scontrol show config"))
    return {key.lower(): value.strip() for key, value in pairs}


def printed_items(slurm, what):
    for line in re.findall(r"(?m)^\w+Name=.*", slurm.check(f"scontrol -a -o show {what}")):
        pairs = [(key.lower(), value) for key, value in re.findall(r"(\w+)=(\S*)", line)]
        yield pairs[0][1], {NODE_NAMES.get(key, key): value for key, value in reversed(pairs)}


def disagreements(slurm, words, printed, passed_over=()):
    version = ("--slurm-version", slurm.install.version)
    shown = slurmtopo("show", *words, "-C", slurm.config, "--format", "json", *version).json()
    compared = [each for each in shown["values"] if each["key"].lower() in printed]
    assert compared
    return [
        (*words, each["key"], each["value"], printed[each["key"].lower()])
        for each in compared
        if each["key"].lower() not in {*OF_THE_HOST, *passed_over}
        and plain(each["value"]) != plain(printed[each["key"].lower()])
    ]


@pytest.mark.skipif(not SHARED.exists(), reason="the configs of other sites are not here")
def test_real_sites_have_the_values_that_their_controller_has(install, tmp_path):
    wrong, started = [], 0
    tool = runpy.run_path(str(SHARED / "tools/ask-slurm"))
    for site in sorted(path for path in (SHARED / "sites").iterdir() if path.is_dir()):
        copy = shutil.copytree(site, tmp_path / site.name)
        tool["drop_site_settings"](copy)
        files = {path.name: path.read_text(errors="replace") for path in copy.iterdir()}
        with Slurm(install, files, hostname=tool["controller_names"](copy)[0]) as slurm:
            if not slurm.try_start():
                continue
            started += 1
            wrong += disagreements(slurm, ["config"], printed_config(slurm))
            for name, printed in printed_items(slurm, "partition"):
                if "totalnodes" in printed:
                    printed["nodes"] = slurmtopo("expand", "-f", printed["nodes"]).out.strip()
                wrong += disagreements(slurm, ["partition", name], printed)
            nodes = [item for item in printed_items(slurm, "node") if "cpus" in item[1]]
            for name, printed in nodes[:2] + nodes[-2:]:
                wrong += disagreements(slurm, ["node", name], printed, ["state", "reason"])
    assert started > 5
    assert not wrong, "\n".join(map(str, wrong))


def test_the_defaults_that_an_upgrade_changes_are_those_that_scontrol_shows(install):
    oldest = min(installs(), key=lambda each: each.version)
    if oldest == install:
        pytest.skip("it is the oldest release here")
    shown = []
    for each in (oldest, install):
        with Slurm(each, {"slurm.conf": PLAIN}) as slurm:
            slurm.start()
            shown.append(printed_config(slurm))
            versions = ("--slurm-version", oldest.version, "--upgrade-to", install.version)
            plan = slurmtopo("lint", slurm.config, *versions, "--format", "json").json()
    old, new = shown
    passing = {"boot_time", "slurm_version", *OF_THE_HOST}
    changed = {key for key in old.keys() & new.keys() if plain(old[key]) != plain(new[key])}
    said = {each["key"].lower(): each["after"] for each in plan["defaults"]}
    assert (said.keys() & old.keys()) - passing == changed - passing
    assert all(plain(said[key]) == plain(new[key]) for key in changed - passing)


def test_what_scontrol_changes_is_drift_but_a_nodes_state_is_not(install):
    with Slurm(install, {"slurm.conf": HEAD + NODES + PARTITION}) as slurm:
        slurm.start()
        slurm.check("scontrol update nodename=n01 state=drain reason=fan comment=x")
        assert slurm.run("slurmtopo diff --live").code == 0
        slurm.check("scontrol update partition=all maxtime=60")
        slurm.check("scontrol update nodename=n[02-03] weight=9")
        slurm.check("scontrol create partitionname=extra nodes=n04")
        write_files(slurm.config, {"slurm.conf": HEAD + NODES + PARTITION + "KillWait=5\n"})
        result = slurm.run("slurmtopo diff --live --format json")
        drift = result.json()
        assert result.code == 1
        assert drift["settings"] == [{"key": "KillWait", "before": "30", "after": "5"}]
        weight = {"nodes": "n[02-03]", "key": "Weight", "before": "9", "after": "1"}
        assert drift["nodes"] == [weight]
        kept, made = drift["partitions"]
        assert [value["key"] for value in kept["values"]] == ["MaxTime"]
        assert (made["name"], made["change"]) == ("extra", "removed")


def test_a_configless_host_is_read_by_its_copy_which_is_never_edited(install):
    with Slurm(install) as slurm:
        write_files(slurm.work, {"conf/slurm.conf": HEAD + NODES + PARTITION + "KillWait=5\n"})
        slurm.check("mkdir -p /run/slurm; ln -s /mnt/conf /run/slurm/conf")
        assert "KillWait=5" in slurm.check("unset SLURM_CONF; slurmtopo show config KillWait")
        result = slurm.run("unset SLURM_CONF; slurmtopo apply --yes conf")
        assert result.code == 2 and "controller's host" in result.err
