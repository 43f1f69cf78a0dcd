"""A publish that is killed, interrupted, out of space or not alone."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import ENVIRONMENT, faults, run, snapshot, write_json
from support.machine import script
from support.sites import pack


def sweep(site, arguments, most, kinds=faults.FAULTS):
    """Each way in shows the old files or the new ones, and a second run finishes the job."""
    shutil.copytree(site.path, "before") if site.path.exists() else Path("before").mkdir()
    old, old_packages = site.views(), snapshot(site / "packages")
    site.publish(*arguments)
    new = site.views()
    hidden = list(site.path.glob(".withdrawn"))
    assert new != old

    def prepare():
        shutil.rmtree(site.path)
        run("cp", "-a", "before", site.path)

    def check(outcome):
        seen = site.views()
        assert all(seen.get(way) in (old.get(way), new[way]) for way in new)
        if outcome.returncode == 0:
            assert seen == new
        elif not outcome.fault.startswith("SIG"):
            assert outcome.returncode == 1 and "urpack: " in outcome.stderr
        site.publish(*arguments)
        assert site.views() == new and list(site.path.rglob(".*")) == hidden
        for name, content in snapshot(site / "packages").items():
            assert content == old_packages.get(name, content)

    faults.sweep(
        site.command(*arguments), prepare, check, most, kinds, below=site.path, env=site.keyring.env
    )


@pytest.mark.parametrize(
    "most, kinds",
    [
        (8, faults.FAULTS),
        *(
            pytest.param(None, [fault], marks=pytest.mark.exhaustive, id=fault)
            for fault in faults.FAULTS
        ),
    ],
)
def test_faults_in_a_later_publish(site, most, kinds):
    for release in (1, 2):
        pack(str(release), release=release)
        site.publish(str(release))
    listing = site.listing()
    write_json(site / "listing.json", {**listing, "retired": dict.fromkeys(listing["retired"], 0)})
    pack("3", release=3, formats="rpm,deb,sh,tar,whl")
    pack("3", release="4.el9", formats="rpm")
    sweep(site, ["3", "--withdraw", next(Path("1").glob("*.rpm")).name], most, kinds)


@pytest.mark.parametrize("most", [4, pytest.param(100, marks=pytest.mark.exhaustive)])
def test_faults_in_the_first_publish(site, most):
    pack("dist")
    sweep(site, ["dist"], most)


def test_a_killed_publish_is_finished_by_one_that_has_other_packages(site):
    pack("one")
    pack("two", release=2)
    options = {"below": site.path, "env": site.keyring.env}
    point = faults.inject(site.command("one"), **options).calls.index(f"mkdir {site.path}/packages")
    shutil.rmtree(site.path)
    assert faults.inject(site.command("one"), point, "SIGKILL", **options).returncode == -9
    assert (site / "listing.json").exists() and not list(site.path.glob("packages/*"))
    site.publish("two")
    assert len(site.views()["sums"]) == 4


@pytest.mark.parametrize(
    "damage",
    [
        ": > repomd.xml",
        "truncate -s -20 repomd.xml",
        "rm repomd.xml",
        "rm *-other.xml.gz",
        "truncate -s -9 *-primary.xml.gz",
    ],
)
def test_what_createrepo_leaves_unfinished_is_not_signed(site, damage):
    pack("dist", formats="rpm")
    script(
        Path("bin/createrepo_c"), f'{shutil.which("createrepo_c")} "$@" && cd repodata && {damage}'
    )
    site.refuses(
        "dist",
        "left incomplete indexes",
        env={"PATH": f"{Path('bin').resolve()}:{ENVIRONMENT['PATH']}"},
    )


def test_a_file_system_that_cannot_exchange_directories_gets_the_same_site(site):
    pack("dist", formats="rpm")
    options = {"below": site.path, "env": site.keyring.env}
    point = faults.inject(site.command("dist"), **options).calls.index(
        f"renameat2 {site.path}/repodata"
    )
    expected = site.views()
    shutil.rmtree(site.path)
    outcome = faults.inject(site.command("dist"), point, "EINVAL", **options)
    assert (
        outcome.hit.startswith("renameat2") and outcome.returncode == 0 and site.views() == expected
    )


def test_publishes_at_the_same_time_lose_nothing(site):
    directories = [str(release) for release in range(1, 5)]
    for directory in directories:
        pack(directory, release=directory)
    with ThreadPoolExecutor(len(directories)) as executor:
        list(executor.map(site.publish, directories))
    counts = {way: len(files) for way, files in site.views().items()}
    assert counts == {"dnf": 4, "apt": 4, "sums": 8}
    assert not list(site.path.rglob(".*"))
