"""urpack mirror: a verified copy of a site for another address."""

import json
import shutil
import time
from pathlib import Path

import pytest

from support import TOP, faults, run, snapshot, urpack
from support.sites import PACKAGE, Keyring, Site, clock_at, pack


@pytest.fixture
def copy(tmp_path, keyring):
    return Site(tmp_path / "copy", keyring, "https://inside.example.org/gpu")


def served(site):
    return {name: file for name, file in snapshot(site.path).items() if not name.startswith(".")}


def refuses(copy, source, complaint, *arguments, status=1):
    before = served(copy)
    result = copy.mirror(source, *arguments, status=status)
    assert complaint in result.stderr and "fix: " in result.stderr, result.stderr
    assert served(copy) == before


def test_the_copy_is_whole_and_names_only_its_own_address(site, copy, tmp_path):
    pack("dist", formats="rpm,deb,sh,tar,whl")
    pack("dist", "2.el9")
    site.publish("dist")
    result = copy.mirror(site.url, "--key", site.keyring.key, "--json", umask=0o077)

    report, count = json.loads(result.stdout), len(site.listing()["files"])
    assert (report["verified_by"], report["files"]) == (site.keyring.key, count)
    assert f"copying {count} of {count}: " in result.stderr
    assert copy.views(unversioned=True) == site.views(unversioned=True)
    # The package that would add the origin is not offered for download by hand.
    by_hand = {"oneapi-ur-release.rpm", "oneapi-ur-release.deb"}
    assert set(snapshot(copy.path)) == set(snapshot(site.path)) - by_hand
    assert all(path.stat().st_mode & 0o4 for path in copy.path.rglob("*"))
    naming = run("grep", "-rlF", site.url, ".", cwd=copy.path).stdout.split()
    assert sorted(naming) in (["./listing.json"], ["./listing.json", "./listing.json.gpg"])
    for pattern in ("*.repo", "*.sources", "index.html", "easybuild/*", "spack/**/package.py"):
        files = list(copy.path.glob(pattern))
        assert files and all(copy.url in file.read_text() for file in files)
    assert "packages@example.org" in (copy / "index.html").read_text()

    # Carried across an air gap, a copy is itself a source.
    inner = Site(tmp_path / "inner", site.keyring, "http://inner")
    inner.mirror(copy.path, "--key", site / "key.gpg")
    assert inner.views() == site.views()
    copy.refuses("dist", "is a mirror of")
    refuses(site, copy.path, "a site of its own", "--key", site.keyring.key)


def test_a_later_run_takes_only_what_changed_and_drops_what_was_withdrawn(site, copy):
    pack("one")
    site.publish("one")
    copy.mirror(site.url, "--key", site / "key.asc")
    before = snapshot(copy.path)
    site.server.log.clear()
    urpack("mirror", site.url, copy.path)
    assert site.server.log == [(200, "/listing.json.gpg")] and snapshot(copy.path) == before

    pack("two", oneapi="2025.2")
    added = json.loads(site.publish("two", "--withdraw", PACKAGE, "--json").stdout)["added"]
    assert json.loads(copy.mirror(site.url, "--json").stdout)["copied"] == added
    assert copy.views() == site.views() and not list(copy.path.rglob("*2025.3*"))
    assert not list(copy.path.glob(".*"))

    (copy / added[0]).write_text("rotten")
    assert json.loads(copy.mirror(site.url, "--json").stdout)["copied"] == added[:1]
    copy.url += "/typo"
    refuses(copy, site.url, "the address would change")


@pytest.mark.parametrize("way", ["url", "path"])
def test_an_altered_file_is_named_and_the_copy_stays_as_it_was(site, copy, way):
    source = getattr(site, way)
    pack("one")
    site.publish("one")
    copy.mirror(source, "--key", site.keyring.key)
    pack("two", release=2)
    site.publish("two")
    for pattern in (
        "listing.json.gpg",
        "repodata/repomd.xml",
        "dists/*/InRelease",
        "packages/*-2_*",
    ):
        (path,) = site.path.glob(pattern)
        content = path.read_bytes()
        path.write_bytes(content[:99] + bytes([content[99] ^ 1]) + content[100:])
        refuses(copy, source, path.name)
        path.write_bytes(content)
    copy.mirror(source)
    assert copy.views() == site.views()


def test_a_broken_run_serves_nothing_and_the_next_goes_on_from_there(site, copy):
    pack("dist")
    site.publish("dist")
    *_, last = site.listing()["files"]
    (site / last["path"]).rename("away")
    refuses(copy, site.url, last["path"], "--key", site.keyring.key)
    assert served(copy) == {}

    Path("away").rename(site / last["path"])
    site.server.log.clear()
    copy.mirror(site.url, "--key", site.keyring.key)
    assert [path for _, path in site.server.log if "/packages/" in path] == [f"/{last['path']}"]
    assert copy.views() == site.views()


@pytest.mark.parametrize("most", [6, pytest.param(300, marks=pytest.mark.exhaustive)])
def test_after_a_fault_each_client_has_the_old_copy_or_the_new(site, copy, most):
    pack("one")
    site.publish("one")
    copy.mirror(site.path, "--key", site / "key.gpg")
    shutil.copytree(copy.path, "before")
    pack("two", release=2)
    site.publish("two")
    old, new = copy.views(), site.views()

    def prepare():
        shutil.rmtree(copy.path)
        shutil.copytree("before", copy.path)

    def check(outcome):
        seen = copy.views()
        assert all(seen[way] in (old[way], new[way]) for way in new)
        assert outcome.returncode or seen == new
        copy.mirror(site.path)
        assert copy.views() == new and not list(copy.path.rglob(".*"))

    command = [site.command("")[0], "mirror", site.path, copy.path]
    faults.sweep(command, prepare, check, most, faults.FAULTS, below=copy.path)


def test_only_the_named_key_counts_and_later_ones_are_followed(site, copy, tmp_path):
    pack("dist")
    with Keyring() as site.keyring:
        old, new = (site.keyring.new_key(f"{name} <{name}@example.org>") for name in ("old", "new"))
        site.publish("dist", keys=[old])
        Path("new.asc").write_text(site.keyring.gpg("--armor", "--export", new).stdout)
        refuses(copy, site.url, "needs the key", status=2)
        refuses(copy, site.url, "neither a file nor a fingerprint", "--key", old[-16:], status=2)
        refuses(copy, site.url, "no public key", "--key", site / "index.html")
        refuses(copy, site.url, "it must be verified", "--unsigned")
        for key in (new, "new.asc"):
            refuses(copy, site.url, "not signed by the key", "--key", key)
        copy.mirror(site.url, "--key", old)
        late = Site(shutil.copytree(copy.path, tmp_path / "late"), site.keyring, copy.url)
        refuses(copy, site.url, "a mirror of a signed site", "--unsigned")

        for keys in ([old, new], [new]):
            site.publish("dist", keys=keys)
            copy.mirror(site.url)
    assert copy.views() == site.views() and len(list(copy.path.glob("packages/*.rpm"))) == 1

    # A mirror that missed the announcement would strand its nodes.
    refuses(late, site.url, "not signed by a key that the mirror knows")
    refuses(late, site.url, "could no longer verify", "--key", new)
    late.mirror(site.url, "--key", new, "--force")
    assert late.views() == site.views()


def test_a_source_that_is_older_than_the_copy_is_refused(site, copy):
    pack("one", formats="deb")
    site.publish("one", env=clock_at(time.time() - 600))
    shutil.copytree(site.path, "stale")
    pack("two", formats="deb", release=2)
    site.publish("two")
    copy.mirror(site.url, "--key", site.keyring.key)
    refuses(copy, "stale", "older than the mirror")


def test_an_unsigned_site_is_copied_on_request_and_cannot_name_other_files(site, copy):
    pack("dist")
    site.publish("dist", keys=[])
    refuses(copy, site.url, "--unsigned", "--key", TOP / "tests/fixtures/site-1/key.asc")
    copy.mirror(site.url, "--unsigned")
    assert snapshot(copy / "packages") == snapshot(site / "packages")

    listing = (site / "listing.json").read_text()
    (site / "listing.json").write_text(listing.replace('"dists/stable/Release"', '"dists/../../x"'))
    refuses(copy, site.url, "a file that no site has")


def test_a_site_of_an_earlier_urpack_and_a_missing_directory_are_explained(copy):
    stored = TOP / "tests/fixtures/site-3"
    refuses(copy, stored, "published once more", "--key", stored / "key.asc")
    assert "needs a SITE and a DIR" in urpack("mirror", stored, status=2).stderr
