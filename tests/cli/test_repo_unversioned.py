"""The unversioned packages that a site makes, and the builds that each distribution is shown."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support import TOP, VERSION, libraries, need, roots, run, snapshot, urpack, write_json
from support.sites import PACKAGE, UNVERSIONED, Site, pack, pack_for_glibc_2_34

OLDER = f"{UNVERSIONED}-2025.2"


def unversioned(site, kind="deb"):
    """(name, release, what it requires) of each that is served, as rpm and dpkg read them."""
    need("rpm", "dpkg-deb")
    found = []
    for entry in site.listing()["files"]:
        if entry["kind"] != kind or entry.get("withdrawn") or "brings" not in entry:
            continue
        path = site / entry["path"]
        if kind == "deb":
            required = run("dpkg-deb", "--field", path, "Depends").stdout.strip().split(", ")
            assert run("dpkg-deb", "--contents", path).stdout.count("\n") <= 1
        else:
            required = re.findall(r"^(?!rpmlib)\S+", run("rpm", "-qpR", path).stdout, re.M)
            assert "contains no files" in run("rpm", "-qpl", path).stdout
        found.append((entry["name"], entry["version"].split("-")[1], required))
    return found


@pytest.mark.parametrize("kind", ["rpm", "deb"])
def test_it_follows_the_releases_that_are_served(site, kind):
    def publish(*arguments):
        site.publish("dist", *arguments, keys=[])
        return [(name, required) for name, _, required in unversioned(site, kind)]

    pack("dist", formats=kind)
    pack("dist", formats=kind, backend="hip")
    one, hip = (UNVERSIONED, [PACKAGE]), ("oneapi-ur-hip", ["oneapi-ur-hip-2025.3"])
    assert publish() == [one, hip]
    pack("dist", formats=kind, release=2)
    assert publish() == [one, hip]
    pack("dist", formats=f"{kind},sh", oneapi="2025.2")
    assert publish() == [one, hip, (UNVERSIONED, [OLDER, PACKAGE])]
    site.refuses("dist", "makes oneapi-ur-cuda itself", "--withdraw", UNVERSIONED, keys=[])

    # A later version again, for the clients that have the one which requires both.
    assert publish("--withdraw", OLDER) == [one, hip, one]
    assert not list(site.path.rglob("*2025.2*"))
    assert publish("--withdraw", PACKAGE) == [hip]


def test_its_version_never_goes_back(site):
    pack("dist", formats="deb")
    site.publish("dist", keys=[])
    listing = site.listing()
    next(entry for entry in listing["files"] if "brings" in entry)["version"] = "29990101-7"
    write_json(site / "listing.json", listing)
    pack("dist", formats="deb", oneapi="2025.2")
    (_, added) = json.loads(site.publish("dist", "--json", keys=[]).stdout)["added"]
    assert Path(added).name == f"{UNVERSIONED}_29990101-8_amd64.deb"


def test_the_maintainers_own_package_of_that_name_is_left_in_charge(site):
    pack("dist", formats="deb")
    roots.stub_package("deb", "dist", UNVERSIONED)
    assert f"not making {UNVERSIONED}" in site.publish("dist", keys=[]).stderr
    assert unversioned(site) == []


def test_a_site_made_from_anothers_packages_makes_its_own(site, tmp_path):
    pack("dist", formats="deb")
    site.publish("dist", keys=[])
    pack(site / "packages", formats="deb", oneapi="2025.2")
    copy = Site(tmp_path / "copy", site.keyring, site.url)
    copy.publish(site / "packages", keys=[])
    assert unversioned(copy) == [(UNVERSIONED, "1", [OLDER, PACKAGE])]


def build_in(file_name):
    """Its oneAPI release and build number, as in 2025.3-1.el8."""
    name = file_name.replace(f".urpack{VERSION}", "")
    return re.search(r"(20\d\d\.\d-\d+(\.[a-z]+\d*)?)[._][xa]", name)[1]


def builds(site):
    """For each way in, the adapters' versions."""
    return {
        way: sorted(build_in(name) for name in names)
        for way, names in site.views().items()
        if way != "sums"
    }


def test_a_distribution_sees_its_own_builds_and_else_those_that_it_can_run(site):
    pack("dist", "1.el8", formats="rpm")
    pack("dist", "4.el8", formats="rpm", oneapi="2025.2")
    pack_for_glibc_2_34("dist", "1.el9", formats="rpm")
    assert site.publish("dist").stderr == ""
    for_el8 = ["2025.2-4.el8", "2025.3-1.el8"]
    assert builds(site) == {
        "dnf": for_el8,
        "dnf-el8": for_el8,
        "dnf-el9": ["2025.2-4.el8", "2025.3-1.el9"],
    }
    assert f"baseurl={site.url}/channels/el9/\n" in (site / "oneapi-ur-el9.repo").read_text()

    warnings = site.publish(
        "dist", "--withdraw", f"{PACKAGE}-2025.3.urpack{VERSION}-1.el8.x86_64.rpm"
    ).stderr
    assert f"clients of oneapi-ur-el8.repo get no {PACKAGE}, since it needs glibc 2.34" in warnings
    assert [(release.partition(".")[2], len(r)) for _, release, r in unversioned(site, "rpm")] == [
        ("el9", 2),
        ("", 1),
        ("el8", 1),
    ]


def test_a_distribution_of_any_name_is_judged_by_its_builds(site):
    pack("dist", "1.login", formats="deb")
    pack_for_glibc_2_34("dist", "1.compute", formats="deb")
    pack_for_glibc_2_34("dist", "1", formats="deb", oneapi="2025.2")
    assert "oneapi-ur-login.sources get no" in site.publish("dist").stderr
    assert builds(site) == {
        "apt": ["2025.2-1", "2025.3-1.login"],
        "apt-login": ["2025.3-1.login"],
        "apt-compute": ["2025.2-1", "2025.3-1.compute"],
    }
    assert "\nSuites: login\n" in (site / "oneapi-ur-login.sources").read_text()


def test_the_catalogue_names_the_installer_that_runs_on_the_most_systems(site):
    pack("dist", "1.el8", formats="sh")
    pack_for_glibc_2_34("dist", "1.el9", formats="sh")
    site.publish("dist", keys=[])
    (item,) = json.loads((site / "manifest.json").read_text())["items"]
    assert item["filename"].endswith(".el8.sh")


def test_a_build_that_would_stop_a_clients_upgrades_is_refused(site):
    pack("dist", formats="rpm")
    site.publish("dist")
    pack_for_glibc_2_34("dist", "2.el8", formats="rpm")
    refused = site.refuses("dist", "clients of oneapi-ur-el8.repo could not upgrade")
    assert "it needs glibc 2.34" in refused.stderr
    site.publish("dist", "--force")
    assert builds(site) == {
        "dnf": ["2025.3-1"],
        "dnf-el8": ["2025.3-1"],
    }
    pack_for_glibc_2_34("dist", "3", formats="rpm")
    assert re.search("fail on .*RHEL 8", site.refuses("dist", "upgrades would fail").stderr)

    # Having once withdrawn such a build does not make the next one harmless.
    site.publish("dist", "--force")
    site.publish("dist", "--withdraw", f"{PACKAGE}-2025.3.urpack{VERSION}-3.x86_64.rpm")
    pack_for_glibc_2_34("dist", "4", formats="rpm")
    site.refuses("dist", "upgrades would fail")


def test_the_program_for_nodes_is_shown_only_where_it_runs(site):
    urpack("pack", "--library", libraries.adapter("lib"), "--oneapi=2025.3", "--format=rpm")
    pack("dist", "2.el8", formats="rpm")
    site.publish("dist")
    (node,) = [entry for entry in site.listing()["files"] if entry["name"] == "oneapi-ur"]
    runs_on_el8 = int(node["glibc"].split(".")[1]) <= 28
    views, name = site.views(), Path(node["path"]).name
    assert name in views["dnf"] and (name in views["dnf-el8"]) == runs_on_el8


def test_a_stored_site_with_channels_is_opened_and_kept(site):
    shutil.copytree(TOP / "tests/fixtures/site-2", site.path)
    before = snapshot(site / "packages")
    Path("nothing").mkdir()
    # The secret of its key is gone, and with another key each rpm is signed again.
    site.publish("nothing", "--force")
    after = snapshot(site / "packages")
    assert all(after[name] == before[name] for name in before if name.endswith(".deb"))
    assert (site / "mirrorlist-el9").read_text() == f"{site.url}/channels/el9/\n"
    assert builds(site) == {
        "dnf": ["2025.3-1.el8"],
        "dnf-el8": ["2025.3-1.el8"],
        "dnf-el9": ["2025.3-1.el9"],
        "apt": ["2025.3-1"],
    }
