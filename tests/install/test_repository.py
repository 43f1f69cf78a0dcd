"""Real dnf, zypper and apt against a site on loopback."""

import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import ENVIRONMENT, VERSION, conda_prefix, roots, snapshot
from support.clients import MANAGERS, Client
from support.machine import script
from support.sample import build_sample
from support.sites import PACKAGE, UNVERSIONED, clock_at, pack, pack_for_glibc_2_34
from support.suites import Suite, suites


@pytest.fixture(params=["host", *suites()])
def system(request):
    return request.param


@pytest.fixture(params=MANAGERS)
def client(request, system, tmp_path):
    yield Client(request.param, system, tmp_path / "client")
    if system != "host":
        shutil.rmtree(tmp_path / "client", ignore_errors=True)


def said(result):
    return result.stdout + result.stderr


@pytest.mark.parametrize("system", ["host", *suites(slow=["trixie"])])
def test_install_upgrade_downgrade_and_remove(client, site):
    first = pack("one")
    site.publish("one")
    client.add(site).refresh()
    client("install", PACKAGE)
    assert client.adapter() == first
    # zypper also asks for files that few repositories have.
    assert client.manager == "zypper" or all(status == 200 for status, _ in site.server.log)

    second = pack("two", release=2)
    site.publish("two")
    client.upgrade()
    assert client.adapter() == second

    client(
        *{
            "dnf": ["downgrade", PACKAGE],
            "zypper": ["install", "--oldpackage", f"{PACKAGE}=2025.3.urpack{VERSION}-1"],
            "apt": ["install", "--allow-downgrades", f"{PACKAGE}=2025.3.urpack{VERSION}-1"],
        }[client.manager]
    )
    assert client.adapter() == first

    client("remove", PACKAGE)
    assert client.adapter() is None
    if client.manager == "apt":
        assert any("/by-hash/SHA256/" in path for _, path in site.server.log)


def test_a_changed_package_and_a_changed_index_are_refused(client, site):
    adapter = pack("dist")
    site.publish("dist")
    client.add(site)

    def refused(pattern, change, complaint):
        saved = {path: path.read_bytes() for path in site.path.rglob(pattern)}
        for path, content in saved.items():
            path.write_bytes(change(content))
            assert path.read_bytes() != content
        client.forget()
        results = [client.refresh(status=None), client("install", PACKAGE, status=None)]
        assert saved and results[1].returncode != 0 and client.adapter() is None
        assert re.search(complaint, "".join(map(said, results)), re.I), said(results[0]) + said(
            results[1]
        )
        for path, content in saved.items():
            path.write_bytes(content)

    def flip(content):
        return content[:-30] + bytes([content[-30] ^ 1]) + content[-29:]

    wrong_hash = "checksum|digest|hash sum mismatch"
    refused(f"*.{client.kind}", flip, wrong_hash)
    if client.manager == "apt":
        refused("by-hash/SHA256/*", lambda content: content[::-1] or b"x", wrong_hash)
        refused(
            "InRelease",
            lambda content: content.replace(b"Label: o", b"Label: 0"),
            "signature|not signed",
        )
    else:
        # A byte of gzip's time stamp: the index still unpacks, so only its hash can tell.
        refused("*-primary.xml.gz", lambda content: content[:4] + b"\x55" + content[5:], wrong_hash)
        refused(
            "repomd.xml",
            lambda content: content.replace(b"<revision>", b"<revision>1"),
            "signature",
        )
    client.forget()
    client.refresh()
    client("install", PACKAGE)
    assert client.adapter() == adapter


@pytest.mark.parametrize("system", ["host"])
def test_a_publish_from_a_clock_that_is_behind_reaches_the_client(client, site):
    pack("one", formats=client.kind)
    site.publish("one")
    client.add(site).refresh()
    client("install", PACKAGE)
    second = pack("two", release=2, formats=client.kind)
    site.publish("two", env=clock_at(time.time() - 3 * 86400))
    client.upgrade()
    assert client.adapter() == second


@pytest.mark.parametrize("client", ["dnf", "apt"], indirect=True)
def test_a_publish_between_two_requests_does_no_harm(client, site):
    """The worst timing, made certain. dnf tries again by itself; zypper's user has to."""
    pack("dist")
    site.publish("dist")
    client.add(site).refresh()
    client.forget()
    pack("dist", release=2, formats=client.kind)
    published = []

    def publish_once(path):
        if re.search(r"(repomd\.xml|InRelease)$", path) and not published:
            published.append(site.publish("dist"))

    site.server.after_open = publish_once
    client.refresh()
    client("install", PACKAGE)
    assert client.adapter() and published


@pytest.mark.slow
@pytest.mark.parametrize("system", ["host"])
def test_a_withdrawal_leaves_the_adapter_on_a_node_that_has_it(client, site):
    kept = pack("dist", formats=client.kind)
    pack("dist", formats=client.kind, oneapi="2025.2")
    roots.stub_package(client.kind, "dist", "oneapi-ur")
    site.publish("dist")
    client.add(site).refresh()
    client("install", UNVERSIONED)

    # The node never sees the second of these, and must get past it.
    pack("dist", formats=client.kind, oneapi="2026.1")
    site.publish("dist")
    site.publish("dist", "--withdraw", PACKAGE, "--withdraw", "2026.1")
    assert re.search(rf"{UNVERSIONED}\W+(x86_64 +)?\d{{8}}-3", client.upgrade().stdout)
    if client.manager == "zypper":
        assert PACKAGE not in client("packages", "--unneeded").stdout
    else:
        client("autoremove")
    assert client.adapter() == kept

    client("remove", PACKAGE)
    site.publish("dist", "--restore", PACKAGE)
    client.upgrade()
    assert client.adapter() == kept


@pytest.mark.exhaustive
@pytest.mark.parametrize("client", ["apt"], indirect=True)
def test_apt_never_fails_during_50_publishes(client, site):
    pack("0")
    site.publish("0")
    client.add(site).refresh()
    adapters = [pack(str(number), release=number + 1) for number in range(1, 51)]
    polls = 0
    with ThreadPoolExecutor(1) as executor:
        publisher = executor.submit(lambda: [site.publish(str(number)) for number in range(1, 51)])
        while not publisher.done():
            if polls % 2:
                client.forget()
            client.upgrade() if polls else client("install", PACKAGE)
            polls += 1
        publisher.result()
    client.upgrade()
    assert polls > 1 and client.adapter() == adapters[-1]


@pytest.mark.slow
def test_an_unsigned_site_installs(client, site):
    adapter = pack("dist")
    site.publish("dist", keys=[])
    client.add(site).refresh()
    client("install", PACKAGE)
    assert client.adapter() == adapter


@pytest.fixture(scope="module")
def two_builds(kit, tmp_path_factory):
    """The package directory after a first build, and after a second."""
    top = tmp_path_factory.mktemp("builds")
    # Its C library is older than that of any client.
    compilers = conda_prefix("gcc-7") / "bin/x86_64-conda-linux-gnu"
    env = {"CC": f"{compilers}-cc", "CXX": f"{compilers}-c++"}
    for release in (1, 2):
        formats = "--format=rpm,deb,srpm,dsc"
        build_sample(kit, f"--release={release}", formats, "--debug-symbols", env=env, cwd=top)
        shutil.copytree(top / "dist", top / str(release))
    return top / "1", top / "2"


@pytest.mark.slow
def test_source_and_debug_packages_come_through_the_package_manager(client, site, two_builds):
    for packages in two_builds:
        site.publish(packages)
    client.add(site).refresh()
    client("install", PACKAGE + ("-dbgsym" if client.manager == "apt" else "-debuginfo"))
    assert list(client.path.glob("usr/lib/debug/**/*.debug"))

    site.server.log.clear()
    if client.manager == "apt":
        client("source", "--download-only", PACKAGE)
    elif client.manager == "zypper":
        client("install", "--download-only", "--type=srcpackage", PACKAGE)
    else:
        assert (
            f"{PACKAGE}-0:2025.3.urpack{VERSION}-2.src" in client("repoquery", "--arch=src").stdout
        )
        return
    fetched = {path.rsplit("/")[-1] for status, path in site.server.log if status == 200}
    parts = r"-2\.dsc|-2\.debian\.tar|\.orig\.tar\.xz|\.orig-r2\.tar"
    ends = parts if client.manager == "apt" else r"-2\.src\.rpm"
    wanted = {name for name in snapshot(two_builds[1]) if re.search(ends, name)}
    assert wanted and wanted <= fetched


@pytest.mark.slow
@pytest.mark.parametrize("system", ["host"])
def test_a_site_on_a_shared_file_system(client, site):
    adapter = pack("dist")
    site.path = client.directory / "site"
    site.url = f"file://{site.path}"
    site.publish("dist")
    client.add(site).refresh()
    client("install", PACKAGE)
    assert client.adapter() == adapter


@pytest.mark.parametrize("suite", suites())
def test_each_suites_createrepo_gives_a_whole_site(suite, site, tmp_path):
    root = Suite(suite, ["createrepo-c"], tmp_path / "root").path
    script(
        tmp_path / "bin/createrepo_c",
        f'exec bwrap --bind {root} / --dev /dev --bind {site.path} {site.path} --chdir "$PWD" /usr/bin/createrepo_c "$@"',
    )
    pack("dist", formats="rpm")
    site.publish("dist", env={"PATH": f"{tmp_path}/bin:{ENVIRONMENT['PATH']}"})
    assert [len(files) for files in site.views().values()] == [1, 1]


@pytest.mark.slow
@pytest.mark.parametrize("system", ["host"])
def test_each_distribution_gets_the_build_that_it_can_run(client, site, tmp_path):
    old, new = ("deb11", "deb12") if client.manager == "apt" else ("el8", "el9")
    formats = {"formats": client.kind}
    first = pack("plain", **formats)
    site.publish("plain")
    client.have_glibc("2.28")
    client.add(site).refresh()
    client("install", UNVERSIONED)
    assert client.adapter() == first

    portable = pack("dist", f"2.{old}", **formats)
    demanding = pack_for_glibc_2_34("dist", f"2.{new}", **formats)
    only_new = pack_for_glibc_2_34("dist", f"1.{new}", oneapi="2025.2", **formats)
    site.publish("dist")
    client.install_oneapi("2025.2")
    client.upgrade()
    assert (client.adapter(), client.adapter("2025.2")) == (portable, None)
    client.add(site, old).forget()
    client.upgrade()
    assert (client.adapter(), client.adapter("2025.2")) == (portable, None)

    # The proof that this client can tell, and that one repository for all would not do.
    client.add(site, new).forget()
    client.refresh()
    assert client("install", f"{PACKAGE[:-1]}2", status=None).returncode != 0

    newer = Client(client.manager, "host", tmp_path / "newer")
    newer.install_oneapi("2025.2")
    newer.add(site, new).refresh()
    newer("install", UNVERSIONED)
    assert (newer.adapter(), newer.adapter("2025.2")) == (demanding, only_new)


@pytest.mark.slow
@pytest.mark.parametrize("system", ["host"])
@pytest.mark.parametrize("scheme", ["http", "file"])
def test_an_odd_address_leads_to_a_distributions_packages(client, site, scheme):
    adapter = pack("dist", "1.el9", formats=client.kind)
    if scheme == "file":
        site.path, site.url = client.directory, f"file://{client.directory}"
    site.path /= "repo/@hpc/~a+b&c d"
    site.url += "/repo/@hpc/~a+b&c%20d"
    site.publish("dist")
    client.add(site, "el9").refresh()
    client("install", UNVERSIONED)
    assert client.adapter() == adapter


@pytest.mark.slow
@pytest.mark.parametrize("system, client", [("trixie", "apt")], indirect=["client"])
def test_apt_3_refuses_a_key_bound_by_sha1_until_it_is_cured_as_told(client, site, keyring):
    assert (client.path / "usr/bin/sqv").exists()
    key = keyring.new_key(f"Old {site.url} <old@example.org>", extra=keyring.WITH_SHA1)
    adapter = pack("dist", formats="deb")
    cure = re.search(r"anew: gpg (.*)", site.refuses("dist", "SHA-1", keys=[key]).stderr)[1]
    site.publish("dist", "--force", keys=[key])
    with pytest.raises(AssertionError, match="SHA1 is not considered secure"):
        client.add(site).refresh()

    keyring.gpg(*cure.split())
    assert "SHA-1" not in site.publish("dist", keys=[key]).stderr
    client.add(site).refresh()
    client("install", UNVERSIONED)
    assert client.adapter() == adapter
