"""urpack repo: what a site holds, and what publishing again does to it."""

import hashlib
import json
import re
import shutil
import time
from email.utils import parsedate_to_datetime
from pathlib import Path

import pytest

from support import (
    BUILT_IN,
    TOP,
    VERSION,
    libraries,
    need,
    roots,
    run,
    snapshot,
    urpack,
    urpack_json,
    write_json,
)
from support.sites import PACKAGE, STORED_URL, Keyring, Site, clock_at, is_unversioned, pack

RPM = f"{PACKAGE}-2025.3.urpack{VERSION}-1.x86_64.rpm"
DEB = f"{PACKAGE}_2025.3.urpack{VERSION}-1_amd64.deb"
INSTALLER = "oneapi-ur-cuda-linux-x86_64-2025.3.sh"
APT_RELEASE = ("InRelease", "Release", "Release.gpg")
REPOMD = ("repomd.xml", "repomd.xml.asc", "repomd.xml.key")


def catalogue(site):
    return json.loads((site / "manifest.json").read_text())


def test_every_format_is_published_and_the_input_is_left_alone(site):
    pack("dist", formats="rpm,deb,sh,tar")
    Path("dist/build.log").write_text("not a package")
    before = snapshot("dist")
    result = site.publish("dist", "--json", umask=0o077)

    names = set(before) - {"build.log"}
    assert site.views() == {"dnf": {RPM}, "apt": {DEB}, "sums": names}
    assert snapshot("dist") == before and "leaving out dist/build.log" in result.stderr
    report = json.loads(result.stdout)
    added = report.pop("added")
    assert {Path(path).name for path in added if not is_unversioned(path)} == names
    assert report == {
        "site": str(site.path),
        "base_url": site.url,
        "keys": [site.keyring.key],
        "signed_with": [site.keyring.key],
        "withdrawn": [],
        "signed_again": [],
        "restored": [],
        "effects": [],
        "harms": [],
        "files": 8,
    }
    run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=site.path)
    for path in [site.path, *site.path.rglob("*")]:
        assert not path.name.startswith(".") and not path.is_symlink()
        assert path.stat().st_mode & 0o777 == (0o755 if path.is_dir() else 0o644)
    given = [entry for entry in site.listing()["files"] if not is_unversioned(entry["path"])]
    assert {(entry["backend"], entry["oneapi"]) for entry in given} == {("cuda", "2025.3")}


def test_the_catalogue_names_the_newest_installer_and_is_a_manifest(site):
    site.url = "https://example.github.io/adapters/"
    pack("one", formats="rpm,sh,tar")
    pack("one", backend="opencl", oneapi="2025.2", formats="deb", release=10)
    pack("two", formats="sh,tar", release=2)
    pack("two", backend="opencl", oneapi="2025.2", formats="deb", release=9)
    site.publish("one")
    site.publish("two")

    found = catalogue(site)
    cuda, opencl = sorted(found.pop("items"), key=lambda item: item["backend"])
    assert found == {"owner": "example", "repo": "adapters"}
    sha256 = hashlib.sha256(Path("two", INSTALLER).read_bytes()).hexdigest()
    assert cuda == {
        "vendor": "nvidia",
        "backend": "cuda",
        "oneapi_version": "2025.3",
        "os": "linux",
        "arch": "x86_64",
        "tag": "v2025.3",
        "filename": f"packages/{sha256[:12]}/{INSTALLER}",
        "sha256": sha256,
    }
    assert (
        site.checked(opencl["filename"], opencl["sha256"])
        and f"2025.2.urpack{VERSION}-10_" in opencl["filename"]
    )
    assert len(list(site.path.rglob(INSTALLER))) == 2
    urpack("list", "--manifest", site / "manifest.json")


def test_a_catalogue_with_a_release_of_the_users_own_loads(site):
    write_json(Path("manifest.json"), {"releases": {"2031.4": BUILT_IN["releases"]["2025.3"]}})
    urpack("pack", "--library", libraries.adapter("lib"), "--oneapi", "2031.4", "--format", "deb")
    site.publish("dist")
    releases = urpack_json("list", "--manifest", site / "manifest.json")["releases"]
    assert (
        catalogue(site)["items"][0]["oneapi_version"] == releases[-1]["oneapi_version"] == "2031.4"
    )


def test_publishing_again_keeps_every_byte_and_refuses_other_bytes(site):
    pack("one")
    site.publish("one")
    published = snapshot(site / "packages")
    for same in ("one", site / "packages"):
        assert json.loads(site.publish(same, "--json").stdout)["added"] == []
    pack("two", release=2)
    site.publish("two")
    assert (
        published.items() < snapshot(site / "packages").items() and len(site.views()["sums"]) == 4
    )

    for name, kind in ((RPM, "rpm"), (DEB, "deb")):
        pack(kind, formats=kind, mark="rebuilt")
        pack(kind, release=3, oneapi="2025.2")
        assert (
            "--release"
            in site.refuses(kind, f"{name}: that name was published with other bytes").stderr
        )
        Path(kind, name).rename(Path(kind, f"renamed.{kind}"))
        site.refuses(kind, f"{name} and renamed.{kind} are both {PACKAGE} 2025.3.urpack{VERSION}-1")


def test_after_a_refusal_a_higher_release_in_the_same_directory_is_published(site):
    pack("dist")
    site.publish("dist")
    published = snapshot(site / "packages")
    pack("again", mark="rebuilt")
    site.refuses("again", "published with other bytes")
    pack("again", release=2)
    for _ in range(2):
        assert f"leaving out again/{RPM}" in site.publish("again").stderr
    assert published.items() < snapshot(site / "packages").items()
    assert len(site.views()["sums"]) == 4


def test_with_nothing_new_no_file_changes_and_a_new_package_changes_only_its_indexes(site):
    def state():
        return {name: kept[1] for name, kept in snapshot(site.path).items()}

    pack("dist")
    site.publish("dist")
    Path("nothing").mkdir()
    # A checkout gives every file a new time, and the indexes hold the time in seconds.
    run("find", site.path, "-exec", "touch", "-d2020-01-01", "{}", "+")
    before = state()
    time.sleep(1)
    for packages in ("dist", "nothing"):
        assert "0 of them new" in site.publish(packages).stdout
        assert state() == before

    pack("two", release=2, formats="deb")
    site.publish("two")
    changed = {name.split("/")[0] for name, _ in state().items() - before.items()}
    sums = {"SHA256SUMS", "SHA256SUMS.asc"}
    assert changed == {"packages", "dists", "index.html", "listing.json", "listing.json.gpg", *sums}

    views = site.views()
    for lost in ("repodata/repomd.xml.asc", "SHA256SUMS.asc"):
        (site / lost).unlink()
    (site / "dists/stable/InRelease").write_text("damaged")
    site.publish("nothing")
    assert site.views() == views


def test_a_published_file_that_changed_is_not_signed_anew(site):
    pack("dist")
    site.publish("dist")
    with open(site / "packages" / DEB, "ab") as package:
        package.write(b"\n")
    site.refuses("dist", f"{DEB} has changed")
    (site / "packages" / DEB).unlink()
    site.refuses("dist", f"--withdraw {DEB}")
    site.publish("dist", "--withdraw", DEB)
    assert site.views()["apt"] == set()


def test_a_withdrawn_file_goes_and_its_name_stays_taken(site):
    pack("dist", formats="rpm,sh")
    pack("dist", formats="rpm", release=2)
    site.publish("dist")
    site.refuses("dist", f"did you mean '{RPM}'", "--withdraw", RPM[:-1])
    site.publish("dist", "--withdraw", RPM, "--withdraw", INSTALLER)
    assert "which was withdrawn" in site.publish("dist").stderr
    kept = RPM.replace("-1.", "-2.")
    files = [path for path in site.path.glob("packages/**/*") if path.is_file()]
    assert [path.name for path in files if not is_unversioned(path)] == [kept]
    assert site.views() == {"dnf": {kept}, "sums": {kept}}
    assert RPM not in (site / "index.html").read_text()
    pack("rebuilt", formats="rpm", mark="rebuilt")
    site.refuses("rebuilt", "published with other bytes")


def test_replaced_indexes_stay_for_a_week(site):
    pack("one")
    site.publish("one")
    first = {str(path.relative_to(site.path)) for path in site.path.rglob("*") if path.is_file()}
    (site / "repodata/notes.txt").write_text("the maintainer's own")
    pack("two", release=2)

    def publish_after(days):
        listing = site.listing()
        listing["retired"] = dict.fromkeys(listing["retired"], int(time.time() - days * 86400))
        write_json(site / "listing.json", listing)
        site.publish("two")
        return {path for path in first if not (site / path).exists()}

    assert publish_after(0) == publish_after(6.9) == set()
    gone = publish_after(7.1)
    assert {path.split("/")[0] for path in gone} == {"dists", "repodata"}
    assert all(any(path.iterdir()) for path in site.path.rglob("*") if path.is_dir())
    assert len(site.views()) == 3 and (site / "repodata/notes.txt").exists()


def test_the_upload_that_the_docs_give_shows_the_old_site_and_then_the_new(site, tmp_path):
    need("rsync")
    passes = re.findall(r"^rsync .*", (TOP / "docs/publish.md").read_text(), re.M)
    host = Site(tmp_path / "host", site.keyring, site.url)
    for release in (1, 2):
        pack(str(release), release=release, formats="rpm,deb,tar,whl")
        pack(str(release), release=f"{release}.el9", formats="rpm")
        site.publish(str(release))
        old = host.views()
        run("sh", "-c", passes[0], env={"TARGET": host.path})
        assert release == 1 or host.views() == old
        # The second pass adds nothing that another file leads to, so its order does not matter.
        late = {
            path.name
            for path in site.path.rglob("*")
            if not (host / path.relative_to(site.path)).exists()
            and path.relative_to(site.path).parts[0] not in ("easybuild", "spack")
        }
        assert late <= {"listing.json", "listing.json.gpg", "index.html", *APT_RELEASE, *REPOMD}
        assert not (host / f"easybuild/oneapi-ur-cuda-2025.3-{release}.eb").exists()
        run("sh", "-c", passes[1], env={"TARGET": host.path})
        assert host.views() == site.views() != old


def test_mirror_tools_find_a_release_file_signed_by_every_key(site, keyring):
    pack("dist", formats="deb")
    keys = [keyring.key, keyring.new_key("Next <next@example.org>", "ed25519")]
    site.publish("dist", keys=keys)
    inline, release, signature = (site / "dists/stable" / name for name in APT_RELEASE)
    assert site.verified(inline) == release.read_text()
    checked = run("gpgv", "--keyring", site / "key.gpg", signature, release).stderr
    assert all(key in checked for key in keys)
    for sha256, path in re.findall(r"^ (\w{64}) \d+ (\S+)$", release.read_text(), re.M):
        site.checked(f"dists/stable/{path}", sha256)


def index_dates(site):
    """Those of apt and of dnf, in seconds."""
    release = (site / "dists/stable/InRelease").read_text()
    dates = [parsedate_to_datetime(re.search("Date: (.*)", release)[1]).timestamp()]
    repomd = (site / "repodata/repomd.xml").read_text()
    return [*dates, *map(int, re.findall(r"<(?:timestamp|revision)>(\d+)", repomd))]


@pytest.mark.parametrize("stored", ["site-1", "site-2", "site-3"])
def test_a_clock_that_is_behind_takes_no_date_back(site, stored):
    """Formats 1 and 2 have no date in the listing, so it is read from their indexes."""
    shutil.copytree(TOP / "tests/fixtures" / stored, site.path)
    before, served = max(index_dates(site)), snapshot(site / "packages")
    pack("dist", release=9)
    # The secrets of these sites' keys are gone, and with another key each rpm is signed again.
    served = {name: file for name, file in served.items() if not name.endswith(".rpm")}
    result = site.publish("dist", "--force", env=clock_at(before - 9 * 86400))
    assert "minutes behind" in result.stderr and "--reset-date" in result.stderr
    listing = site.listing()
    assert listing["format"] == 4 and set(index_dates(site)) == {listing["date"]}
    assert before < listing["date"] < before + 60
    assert min(listing["retired"].values()) >= before - 60
    for path in ("dists/stable/InRelease", "mirrorlist", "repodata/repomd.xml"):
        assert (site / path).stat().st_mtime > before
    assert served.items() < snapshot(site / "packages").items()
    assert DEB.replace("-1_", "-9_") in site.views()["apt"]
    site.verified(*(site / "dists/stable" / name for name in ("Release.gpg", "Release")))


def test_a_date_from_a_clock_that_was_ahead_can_be_reset(site):
    pack("dist")
    site.publish("dist", env=clock_at(time.time() + 365 * 86400))
    assert "--reset-date" in site.publish("dist").stderr
    assert site.publish("dist", "--reset-date").stderr == ""
    assert max(index_dates(site)) <= time.time() and site.publish("dist").stderr == ""


def test_nothing_of_the_users_is_overwritten(site):
    pack("dist")
    site.path.mkdir()
    (site / "CNAME").write_text("example.org")
    (site / "index.html").write_text("a page of our own")
    site.refuses("dist", "its index.html would be overwritten")
    (site / "index.html").unlink()
    site.publish("dist")
    assert (site / "CNAME").read_text() == "example.org"

    pack("two", release=2)
    (site / "packages" / DEB.replace("-1_", "-2_")).write_text("put here by hand")
    site.refuses("two", "that urpack did not publish")
    (site / "listing.json").unlink()
    site.refuses("dist", "has no listing.json")


@pytest.mark.parametrize(
    "change, complaint",
    [
        (lambda text: text[:200], "is damaged: line"),
        (lambda text: text.replace('"format": 4', '"format": 5'), "upgrade urpack"),
        (
            lambda text: text.replace('"packages/', '"packages/../../'),
            "its path cannot be published",
        ),
        (lambda text: text.replace('"oneapi-ur"', '"../x"'), "is not the listing of a site"),
        (lambda text: text.replace('"control"', '"lost"'), "is damaged: files[0]"),
    ],
)
def test_a_damaged_listing_stops_the_publish(site, change, complaint):
    pack("dist", formats="deb")
    site.publish("dist", keys=[])
    (site / "listing.json").write_text(change((site / "listing.json").read_text()))
    site.refuses("dist", complaint, keys=[])


def test_unsigned_must_be_asked_for_and_is_never_mixed(site, tmp_path):
    pack("dist")
    result = urpack("repo", "dist", "--output", site.path, "--base-url", site.url, status=2)
    assert "--unsigned" in result.stderr and not site.path.exists()
    site.refuses("dist", "does not go with", "--unsigned", status=2)

    site.publish("dist", keys=[])
    assert not [path for path in site.path.rglob("*") if path.suffix in (".asc", ".gpg", ".key")]
    assert "gpgcheck=0" in (site / "oneapi-ur.repo").read_text()
    assert "This site is not signed" in (site / "index.html").read_text()
    site.refuses("dist", "is unsigned")

    signed = Site(tmp_path / "signed", site.keyring, site.url)
    signed.publish(site / "packages")
    signed.refuses("dist", "is signed", keys=[])


def test_missing_input_and_tools_are_named(site):
    Path("dist").mkdir()
    site.refuses("dist", "there is no package in dist")
    pack("dist")
    site.refuses("dist", "createrepo_c is not installed", keys=[], env={"PATH": "/nonexistent"})


def test_a_password_in_the_address_reaches_no_file_and_no_message(site):
    pack("dist", formats="rpm,deb,sh")
    for url, status in [
        ("https://deploy:hunter2@example.org/gpu?token=hunter2", 0),
        ("https://deploy:hunter2/#x@example.org/gpu", 0),
        ("https://deploy:hunter2@example.org/g pu", 2),
        ("deploy:hunter2@example.org/gpu", 2),
    ]:
        site.url = url
        result = site.publish("dist", "--json", status=status)
        assert "hunter2" not in result.stdout + result.stderr
        assert "baseurl=https://example.org/gpu/\n" in (site / "oneapi-ur.repo").read_text()
    files = [path for path in site.path.rglob("*") if path.is_file()]
    assert "hunter2" not in run("gzip", "-cdf", *files).stdout


@pytest.mark.parametrize(
    "url",
    [
        "",
        "example.org",
        "ftp://example.org",
        "https://",
        "https://example.org/a b",
        "https://example.org/$(id)",
        "https://example.org/\ngpgcheck=0",
        "https://example.org/<b>",
        'https://example.org/"',
        "https://exämple.org",
        "https://example.org/a,b",
        pytest.param("https://example.org/" + "a" * 2000, id="long"),
    ],
)
def test_an_address_that_a_client_would_misread_is_refused(site, url):
    site.url = url
    assert "--base-url" in site.publish(".", keys=[], status=2).stderr


@pytest.mark.parametrize(
    "url",
    [
        "https://nexus.example.org:8443/repo/@hpc/x",
        "http://[fd00::1]:8080/~hpc",
        "https://example.org/a%20b/c+d",
    ],
)
def test_clients_are_sent_to_the_address_as_given(site, url):
    pack("dist")
    site.url = url + "/"
    assert site.publish("dist", keys=[]).stderr == ""
    assert f"\nbaseurl={url}/\n" in (site / "oneapi-ur.repo").read_text()
    assert f"\nURIs: {url}/\n" in (site / "oneapi-ur.sources").read_text()


def test_a_file_address_gives_the_same_site(site):
    pack("dist")
    site.url = f"file://{site.path}"
    site.publish("dist")
    assert f"baseurl={site.url}/\n" in (site / "oneapi-ur.repo").read_text()
    assert set(site.views()) == {"dnf", "apt", "sums"}
    urpack("list", "--manifest", site / "manifest.json")


def test_other_programs_packages_are_served_too(site):
    for kind in ("rpm", "deb"):
        roots.stub_package(kind, "dist", "tool", "1.0")
    site.publish("dist")
    assert site.views()["dnf"] == {"tool-1.0.rpm"} and site.views()["apt"] == {"tool-1.0.deb"}
    urpack("list", "--manifest", site / "manifest.json")


def test_a_site_of_the_first_release_is_opened_and_kept(site):
    need("rpmkeys")
    stored = TOP / "tests/fixtures/site-1-year"
    shutil.copytree(stored / "site", site.path)
    before, key, served = snapshot(site / "packages"), (site / "key.asc").read_text(), site.views()
    pack("dist", release=2)
    with Keyring() as site.keyring:
        site.keyring.gpg("--import", stored / "test-key.asc")
        assert f"Serve it at {STORED_URL}/" in site.publish_again("dist").stdout

    assert before.items() < snapshot(site / "packages").items()
    assert all(served[way] < files for way, files in site.views().items())
    assert (site / "key.asc").read_text() == key
    rpm = ["rpmkeys", "--dbpath", Path("database").resolve()]
    run(*rpm, "--import", site / "key.asc")
    packages = list(site.path.glob("packages/**/*.rpm"))
    assert run(*rpm, "--checksig", *packages).stdout.count("digests signatures OK") == len(packages)


def test_a_site_of_this_format_is_opened_and_kept(site):
    shutil.copytree(TOP / "tests/fixtures/site-4", site.path)
    before, served = snapshot(site / "packages"), site.views()
    Path("nothing").mkdir()
    with Keyring() as site.keyring:
        site.keyring.gpg("--import", TOP / "tests/fixtures/site-1-year/test-key.asc")
        site.publish_again("nothing", "--restore", "2025.2")
    assert all(
        snapshot(site / "packages")[name] == before[name]
        for name in before
        if not is_unversioned(name) and "." in name
    )
    assert set(served) == {"dnf", "dnf-el9", "apt", "sums"}
    assert all(served[way] < files for way, files in site.views().items())


def test_publishing_a_sites_packages_anew_takes_its_installers_in_their_order(site, tmp_path):
    for release in (1, 2, 3):
        pack(str(release), release=release, formats="deb,sh")
        site.publish(str(release), keys=[])
    Path("3/debug").mkdir()
    assert "leaving out 3/debug, which is a directory" in site.publish("3", keys=[]).stderr
    anew = Site(tmp_path / "anew", site.keyring, "https://example.org")
    anew.publish(site / "packages", keys=[])
    assert len(list(anew.path.rglob(INSTALLER))) == 3
    assert catalogue(anew)["items"] == catalogue(site)["items"]
    run("dpkg-deb", "--extract", anew / "oneapi-ur-release.deb", "release")
    assert "URIs: https://example.org/" in next(Path("release").rglob("*.sources")).read_text()


def test_no_rpm_is_served_with_a_plus_sign_in_its_path(site):
    """zypper does not encode it, and S3 reads it as a space."""
    roots.stub_package("rpm", "dist", "tool", "1+2")
    site.publish("dist")
    assert site.views()["dnf"] == {"tool-1_2.rpm"}

    # As an earlier urpack named it.
    former = site / "packages/tool-1+2.rpm"
    (site / "packages/tool-1_2.rpm").rename(former)
    (site / "listing.json").write_text((site / "listing.json").read_text().replace("1_2", "1+2"))
    assert "0 of them new" in site.publish("dist").stdout
    assert site.views()["dnf"] == {"tool-1_2.rpm"} and former.exists()
    site.publish("dist", "--withdraw", former.name, env=clock_at(time.time() + 8 * 86400))
    assert site.views()["dnf"] == set() and not former.exists()
