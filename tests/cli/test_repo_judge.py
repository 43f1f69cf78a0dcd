"""urpack repo judges before it writes, remembers its settings, and can undo a withdrawal."""

import json
import shutil
from pathlib import Path

import pytest

from support import TOP, run, snapshot, urpack, version, write_json
from support.sites import PACKAGE, UNVERSIONED, pack

FIRST_RPM = f"{PACKAGE}-{version()}-1.x86_64.rpm"


def test_the_site_remembers_its_address_and_a_change_must_be_meant(site):
    pack("dist")
    assert "--base-url" in site.publish_again("dist", "--unsigned", status=2).stderr
    site.publish("dist")
    pack("dist", release=2)
    assert f"Serve it at {site.url}/" in site.publish_again("dist").stdout
    assert len(site.views()["sums"]) == 4

    address, site.url = site.url, f"{site.url}/typo"
    assert "--force" in site.refuses("dist", f"would change from {address}, ").stderr
    site.publish("dist", "--force")
    site.publish_again("dist")
    assert f"baseurl={site.url}/\n" in (site / "oneapi-ur.repo").read_text()


def test_an_unsigned_site_remembers_that_too(site):
    pack("dist", formats="deb")
    site.publish("dist", keys=[])
    assert "0 of them new, unsigned" in site.publish_again("dist").stdout


def test_a_dry_run_tells_what_the_real_one_does_and_changes_nothing(site, keyring):
    pack("dist", formats="deb")
    assert "would add packages/" in site.publish("dist", "--dry-run").stdout
    assert not site.path.exists()
    site.publish("dist")
    pack("dist", formats="deb", oneapi="2025.2")
    before = snapshot(site.path)

    other = keyring.new_key("Other <other@example.org>")
    said = site.publish("dist", "--dry-run", keys=[other], status=1)
    assert "harm: clients could no longer verify" in said.stdout and "--force" in said.stderr
    said = site.publish("dist", "--dry-run", "--json", keys=[other], status=1)
    assert other in json.loads(said.stdout)["harms"][0]["cause"]
    site.publish("dist", "--dry-run", "--force", keys=[other])

    arguments = ["dist", "--withdraw", PACKAGE, "--json"]
    planned = json.loads(site.publish(*arguments, "--dry-run").stdout)
    assert snapshot(site.path) == before
    done = json.loads(site.publish(*arguments).stdout)
    for report in (planned, done):
        report["added"] = [Path(path).name for path in report["added"]]
    assert planned == done and done["withdrawn"] and "Nodes keep" in done["effects"][0]


def test_the_owner_of_the_key_is_the_maintainer_unless_the_manifest_names_one(site):
    def maintainer():
        (*_, last) = [entry for entry in site.listing()["files"] if "brings" in entry]
        return run("dpkg-deb", "--field", site / last["path"], "Maintainer").stdout.strip()

    pack("dist", formats="deb")
    site.publish("dist")
    assert maintainer() == "Example HPC packages <packages@example.org>"
    assert "packages@example.org" in (site / "index.html").read_text()
    pack("dist", formats="deb", oneapi="2025.2")
    write_json(Path("manifest.json"), {"package": {"maintainer": "Desk <desk@example.org>"}})
    site.publish("dist")
    assert maintainer() == "Desk <desk@example.org>"


def test_a_release_is_withdrawn_in_every_format_and_restored_with_the_same_bytes(site):
    pack("dist", formats="rpm,deb,sh,tar,whl")
    pack("dist", oneapi="2025.2")
    pack("dist", "2.el9", formats="rpm")
    site.publish("dist")
    views, before = site.views(), snapshot(site / "packages")
    Path("nothing").mkdir()
    site.refuses("nothing", f"did you mean '{PACKAGE}'", "--withdraw", f"{UNVERSIONED}-225.3")

    site.publish("nothing", "--withdraw", "2025.3")
    assert not list(site.path.rglob("*2025.3*")) and len(site.views()["sums"]) == 2
    assert (site / ".withdrawn").stat().st_mode & 0o777 == 0o700
    assert (
        len(json.loads(site.publish("nothing", "--restore", PACKAGE, "--json").stdout)["restored"])
        == 6
    )
    assert site.views() == views and not (site / ".withdrawn").exists()
    after = snapshot(site / "packages")
    assert all(after[name] == before[name] for name in before if "2025.3" in name)


def test_a_build_that_was_withdrawn_by_its_file_name_is_restored_only_by_that(site):
    for release in (1, 2):
        pack("dist", release, formats="rpm")
    site.publish("dist")
    site.publish("dist", "--withdraw", FIRST_RPM)
    site.refuses("dist", "withdrawn by its file name", "--restore", PACKAGE)
    site.publish("dist", "--withdraw", PACKAGE)
    site.publish("dist", "--restore", PACKAGE)
    assert site.views()["dnf"] == {FIRST_RPM.replace("-1.", "-2.")}
    site.publish("dist", "--restore", FIRST_RPM)
    assert len(site.views()["dnf"]) == 2


def test_without_the_sites_own_copy_a_file_is_restored_from_the_package_directory(site):
    pack("dist")
    site.publish("dist")
    site.publish("dist", "--withdraw", PACKAGE)
    shutil.rmtree(site / ".withdrawn")
    pack("rebuilt", mark="rebuilt")
    site.refuses("rebuilt", "no longer has a copy", "--restore", PACKAGE)
    site.publish("dist", "--restore", PACKAGE)
    assert len(site.views()["sums"]) == 2
    rpm = ["rpmkeys", "--dbpath", Path("database").resolve()]
    run(*rpm, "--import", site / "key.asc")
    assert "signatures OK" in run(*rpm, "--checksig", *site.path.glob("packages/*.rpm")).stdout
    urpack("list", "--manifest", site / "manifest.json")


@pytest.mark.parametrize("stored", ["site-1", "site-2", "site-3"])
def test_a_site_of_an_earlier_format_is_guarded_by_its_address_and_key(site, stored):
    shutil.copytree(TOP / "tests/fixtures" / stored, site.path)
    (key,) = site.listing()["keys"]
    Path("nothing").mkdir()
    for _ in range(2):
        refused = site.refuses("nothing", "://packages.invalid, which clients have")
        assert f"--sign-key {key} --sign-key {site.keyring.key}" in refused.stderr
        (site / "key.gpg").unlink(missing_ok=True)
