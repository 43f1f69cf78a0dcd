"""A repository that follows oneAPI by itself: a year of it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support import TOP, libraries, need, run, snapshot, urpack
from support.clients import MANAGERS, Client
from support.sample import copy_sample
from support.sites import UNVERSIONED, Keyring, is_unversioned
from support.upstream import Server, commit_all, git_backend, pinned_manifest

# Written by urpack at commit d12c97d, with adapters for 2025.2 and 2025.3. Its key was made for
# this test alone, and has a signing subkey.
STORED = TOP / "tests/fixtures/site-1-year"
GIT = ("git", "-c", "user.name=urpack tests", "-c", "user.email=tests@urpack.invalid")
NEW_RELEASE = "2026.3"


@pytest.fixture
def tag_upstream(tmp_path, kit):
    """Writes a manifest that pins the sample on a git server. tag_upstream(TAG) changes the source."""
    need("git")
    source = copy_sample(tmp_path / "upstream/llvm")

    def tag(name):
        with open(source / "unified-runtime/source/common/pool.cpp", "a") as file:
            file.write(f'#include <cstdio>\nstatic int said_{name[1::2]} = puts("{name}");\n')
        run(*GIT, "-C", source, "commit", "-qam", name)
        run(*GIT, "-C", source, "tag", name)

    with Server(fallback=git_backend(source.parent)) as server:
        pinned_manifest(server, kit, {"commit": commit_all(source), "git": f"{server.url}/llvm"})
        yield tag


def adapter_in(deb):
    run("dpkg-deb", "--extract", deb, deb.stem)
    (library,) = Path(deb.stem).glob("usr/lib/*/libur_adapter_cuda.so.*")
    return library.read_bytes()


class Year:
    def __init__(self, site, clients, kit):
        self.site, self.clients, self.kit = site, clients, kit
        self.adapters = {}  # release -> the bytes that each client must have in place
        self.expect(site.path.glob("packages/*.deb"))

    def expect(self, debs):
        for deb in debs:
            if deb.name.startswith(f"{UNVERSIONED}-"):
                self.adapters[deb.name.split("_")[0].rsplit("-")[-1]] = adapter_in(deb)

    def weekly_job(self, *update, publish=()):
        """Gives the names of the new files, but for the packages that the site makes itself."""
        shutil.rmtree("dist", ignore_errors=True)
        urpack("update", *update)
        urpack("build", "--site", self.site.path, "--cuda", self.kit / "cuda", "--cache", "cache")
        self.expect(Path("dist").glob("*.deb"))
        self.published = json.loads(self.site.publish_again("dist", "--json", *publish).stdout)
        return {Path(path).name for path in self.published["added"] if not is_unversioned(path)}

    def check(self, client):
        assert {release: client.adapter(release) for release in self.adapters} == self.adapters

    def upgrade(self):
        for client in self.clients:
            client.upgrade()
            self.check(client)


@pytest.mark.slow
@pytest.mark.parametrize(
    "system, managers",
    [
        pytest.param("host", MANAGERS, id="host"),
        pytest.param("trixie", MANAGERS, id="trixie", marks=pytest.mark.exhaustive),
        pytest.param("sid", ["dnf5"], id="sid-dnf5", marks=pytest.mark.exhaustive),
    ],
)
def test_a_year(system, managers, site, tag_upstream, kit, tmp_path):
    def new_client(manager, name):
        client = Client(manager, system, tmp_path / name)
        client.env = {"http_proxy": site.server.url}
        client.install_oneapi("2025.2")
        client.add(site).refresh()
        return client

    shutil.copytree(STORED / "site", site.path)
    with Keyring() as site.keyring:
        site.keyring.gpg("--import", STORED / "test-key.asc")
        (key,) = site.listing()["keys"]

        # The clients are set up from the stored site, and never again.
        clients = [new_client(manager, manager) for manager in managers]
        year = Year(site, clients, kit)
        for client in clients:
            client("install", f"{UNVERSIONED}-2025.3")
            assert client.adapter() == year.adapters["2025.3"]

        # Install once. This machine's builds may need a newer glibc than the stored ones.
        year.weekly_job(publish=["--force"])
        assert all("needs glibc" in harm["cause"] for harm in year.published["harms"])
        for client in clients:
            client.upgrade()
            client("install", UNVERSIONED)
            year.check(client)
            assert list(client.path.glob("usr/*bin/oneapi-ur"))

        # Intel's patch update.
        for client in clients:
            client.install_oneapi("2025.3", patch=1)
            year.check(client)

        # A new upstream tag.
        before = dict(year.adapters)
        tag_upstream("v0.1.1")
        assert len(year.weekly_job()) == 2 and year.adapters["2025.3"] != before["2025.3"]
        year.upgrade()

        # Intel's new release, before its adapter and after.
        for client in clients:
            told = client.install_oneapi(NEW_RELEASE, tables=libraries.tables_of("2025.3"))
            (line,) = re.findall(r".*no adapter.*", told.stdout + told.stderr)
            assert line.endswith(f"install {UNVERSIONED}-{NEW_RELEASE}")
        year.upgrade()
        assert not any(client.adapter(NEW_RELEASE) for client in clients)
        tag_upstream("v0.2.0")
        added = year.weekly_job("--oneapi", NEW_RELEASE, "--tag", "v0.2.0")
        assert len(added) == 2 and all(NEW_RELEASE in name for name in added)
        assert len(year.adapters) == 3
        year.upgrade()

        # A quiet week.
        before = snapshot(site.path)
        assert not year.weekly_job() and snapshot(site.path) == before
        year.upgrade()

        # The subkey expires, and the maintainer adds another. A build follows.
        assert year.published["signed_with"] != [key]
        site.keyring.replace_subkey(key)
        tag_upstream("v0.2.1")
        assert len(year.weekly_job()) == 2 and year.published["signed_again"]
        year.upgrade()

        # A withdrawal. Newcomers can still install, and get all that is served.
        year.weekly_job(publish=["--withdraw", f"{UNVERSIONED}-2025.2"])
    del year.adapters["2025.2"]
    year.upgrade()
    for manager in managers:
        client = new_client(manager, f"new-{manager}")
        client.install_oneapi(NEW_RELEASE, tables=libraries.tables_of("2025.3"))
        client("install", UNVERSIONED)
        year.check(client)
        assert client.adapter("2025.2") is None
        for directory in (client.directory, tmp_path / manager):
            shutil.rmtree(directory, ignore_errors=True)
