"""Real clients of a copy of a site, with the origin gone."""

import shutil
from pathlib import Path

import pytest

from support import need, run
from support.clients import MANAGERS, RELEASE, Client
from support.sites import STORED_URL, UNVERSIONED, Keyring, pack, served_site


@pytest.fixture
def copy(tmp_path, keyring):
    with served_site(tmp_path / "copy", keyring) as made:
        yield made


@pytest.mark.slow
@pytest.mark.parametrize("manager", MANAGERS)
def test_a_node_that_reaches_only_a_mirror_installs_upgrades_and_changes_its_key(
    manager, site, copy, tmp_path
):
    client = Client(manager, "host", tmp_path / "client")
    with Keyring() as site.keyring:
        old, new = (site.keyring.new_key(f"{name} <{name}@example.org>") for name in ("old", "new"))
        for build, keys in enumerate([[old], [old, new], [new], [new]], 1):
            adapter = pack("dist", build, formats=client.kind)
            site.publish("dist", keys=keys)
            copy.mirror(site.path, *(["--key", old] if build == 1 else []))
            if build == 1:
                client.add(copy).install_release()
                client("install", UNVERSIONED)
            else:
                client.upgrade()
            assert client.adapter() == adapter and client.trusted_keys(site.keyring).keys() == set(
                keys
            )
    commands = copy.page_commands(manager)[0]
    assert f"{copy.url}/{client.settings.name}" in commands and commands.endswith(
        f"install {RELEASE}"
    )
    assert site.server.log == [] and copy.url in client.settings.read_text()


def copy_with_rsync(site, copy, client):
    run("rsync", "-r", f"{site.path}/", copy.path)


def copy_with_reposync(site, copy, client):
    # In Debian, dnf's plugins cannot be installed beside zypper.
    packages = ("rpm", "dnf", "dnf-plugins-core", "curl")
    keeper = Client("dnf", "trixie", client.directory.with_name("keeper"), packages).add(
        site, "own"
    )
    options = ["--repoid=oneapi-ur", "--download-metadata", "--norepopath", "--download-path=/copy"]
    keeper.suite.run("dnf", "-y", "--releasever=1", "reposync", *options)
    shutil.copytree(keeper.path / "copy", copy / "channels/own")
    # reposync leaves these out of any repository.
    for name in ("channels/own/repodata/repomd.xml.asc", "key.asc"):
        shutil.copy(site / name, copy / name)


def copy_with_apt_mirror(site, copy, client):
    need("apt-mirror", "wget")
    Path("mirror.list").write_text(
        f"set base_path {Path.cwd()}/spool\nset nthreads 2\nset run_postmirror 0\n"
        f"deb-amd64 {STORED_URL}/ own main\n"
    )
    Path("spool").mkdir()
    # apt-mirror fails on an address with a port, so the server stands in as a proxy.
    run("apt-mirror", "mirror.list", env={"http_proxy": site.url})
    (top,) = Path("spool/mirror").iterdir()
    shutil.copytree(top, copy.path)


def copy_with_aptly(site, copy, client):
    """aptly signs its own indexes, here with the site's key."""
    need("aptly")
    for arguments in (
        ["mirror", "create", f"-keyring={site / 'key.gpg'}", "site", site.url, "own"],
        ["mirror", "update", f"-keyring={site / 'key.gpg'}", "site"],
        ["snapshot", "create", "today", "from", "mirror", "site"],
        ["publish", "snapshot", "-batch", f"-gpg-key={site.keyring.key}", "today"],
    ):
        run("aptly", *arguments, env={"HOME": Path.cwd(), **site.keyring.env})
    shutil.copytree(".aptly/public", copy.path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "manager, tool",
    [
        ("dnf", copy_with_rsync),
        pytest.param("dnf", copy_with_reposync, marks=pytest.mark.exhaustive),
        ("apt", copy_with_apt_mirror),
        ("apt", copy_with_aptly),
    ],
)
def test_another_tools_copy_serves_alone(manager, tool, site, copy, tmp_path):
    client = Client(manager, "host", tmp_path / "client")
    adapter = pack("dist", "1.own", formats=client.kind)
    site.publish("dist")
    tool(site, copy, client)
    client.add(site, "own")
    client.settings.write_text(client.settings.read_text().replace(site.url, copy.url))
    shutil.rmtree(site.path)

    client.install_release()
    client("install", UNVERSIONED)
    assert client.adapter() == adapter and site.url not in client.settings.read_text()
