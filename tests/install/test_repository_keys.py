"""Keys reach real dnf, zypper and apt by an upgrade of oneapi-ur-release."""

import re
import shutil
import time

import pytest

from support import TOP
from support.clients import MANAGERS, RELEASE, Client
from support.sites import PACKAGE, Keyring, clock_at, pack

# Debian 11's rpm has a Berkeley database, as RHEL 8's does, and sid has rpm 6.
OTHER_SYSTEMS = ["dnf-bullseye", "zypper-bullseye", "dnf-trixie", "apt-trixie", "dnf5-sid"]


def clients(*others):
    names = [f"{manager}-host" for manager in MANAGERS]
    names += [pytest.param(name, marks=pytest.mark.exhaustive) for name in others]
    return pytest.mark.parametrize("client", names, indirect=True)


@pytest.fixture
def client(request, tmp_path):
    yield Client(*request.param.split("-"), tmp_path / "client")
    shutil.rmtree(tmp_path / "client", ignore_errors=True)


@pytest.fixture
def ring(site):
    with Keyring() as site.keyring:
        yield site.keyring


def publish_and_upgrade(site, client, build, *arguments):
    adapter = pack("dist", build, formats=client.kind)
    site.publish_again("dist", *arguments)
    client.upgrade()
    assert client.adapter() == adapter


def install_from(site, client):
    pack("dist", formats=client.kind)
    site.publish("dist")
    client.install_release(site).refresh()
    client("install", PACKAGE)


def assert_refused(client):
    client.forget()
    result = client.refresh(status=None)
    assert result.returncode and re.search("(?i)key|signature", result.stdout + result.stderr)


def thief_takes_over(site, thief, key):
    """Serves a site of the thief's at the same address."""
    shutil.rmtree(site.path)
    site.keyring = thief
    site.publish("dist", keys=[key])


def steal_secrets(ring, thief):
    thief.gpg("--import", input=ring.gpg("--armor", "--export-secret-keys").stdout)


@pytest.mark.slow
@clients(*OTHER_SYSTEMS)
def test_a_change_of_key_and_the_theft_of_the_former_one(client, site, ring):
    old = ring.key = ring.new_key("Old <old@example.org>")
    install_from(site, client)
    address = re.search("(baseurl|URIs).*", client.settings.read_text())[0]
    with Keyring() as thief:
        steal_secrets(ring, thief)
        new = ring.new_key("New <new@example.org>")
        publish_and_upgrade(site, client, 2, "--sign-key", old, "--sign-key", new)
        assert client.trusted_keys(ring).keys() == {old, new}

        ring.revoke(old)
        publish_and_upgrade(site, client, 3)
        assert client.trusted_keys(ring).keys() == {new} and address in client.settings.read_text()
        publish_and_upgrade(site, client, 4)

        thief_takes_over(site, thief, old)
    assert_refused(client)


# Debian 11's dnf cannot use a key whose primary key does not sign.
@pytest.mark.slow
@clients(*OTHER_SYSTEMS[1:])
def test_a_new_subkey_and_the_theft_of_the_former_one(client, site, ring):
    key = ring.key = ring.new_key("Site <site@example.org>", usage="cert")
    old = ring.add_subkey(key)
    install_from(site, client)
    with Keyring() as thief:
        steal_secrets(ring, thief)
        new = ring.add_subkey(key)
        publish_and_upgrade(site, client, 2)

        ring.revoke_first_subkey(key)
        publish_and_upgrade(site, client, 3)
        assert client.trusted_keys(ring).keys() == {key, new}

        thief_takes_over(site, thief, old)
    assert_refused(client)


@pytest.mark.slow
@pytest.mark.parametrize("manager", MANAGERS)
def test_an_extended_key_outlives_its_first_expiry(manager, site, ring, tmp_path):
    day = time.strftime("%F", time.gmtime(time.time() + 60 * 86400))
    ring.key = ring.new_key("Site <site@example.org>", expires=day, extra=ring.LONG_AGO)
    client = Client(manager, "host", tmp_path / "client")
    install_from(site, client)
    idle = Client(manager, "host", tmp_path / "idle").install_release(site)
    ring.gpg("--quick-set-expire", ring.key, "2y")
    publish_and_upgrade(site, client, 2)
    assert client.trusted_keys(ring)[ring.key] > time.time() + 700 * 86400

    client.env = idle.env = {**clock_at(time.time() + 90 * 86400), "FAKETIME_SKIP_CMDS": "sh"}
    client.forget()
    publish_and_upgrade(site, client, 3)
    # The proof that the first expiry has passed. zypper goes on even then.
    if manager != "zypper":
        assert_refused(idle)


@pytest.mark.slow
@pytest.mark.parametrize("manager", MANAGERS)
def test_the_package_never_changes_the_address_that_a_node_uses(manager, site, tmp_path):
    client = Client(manager, "host", tmp_path / "client")
    pack("dist", "1.own", formats=client.kind)
    site.publish("dist")
    client.add(site, "own").install_release()
    settings = client.settings.read_text()
    assert re.search("channels/own/|Suites: own", settings)

    site.url += "/moved"
    site.publish("dist", "--force")
    assert RELEASE in client.upgrade().stdout and client.settings.read_text() == settings

    client("remove", RELEASE)
    assert not client.settings.exists()
    site.url = site.server.url
    client.install_release(site)
    assert client.settings.read_text() == settings


@pytest.mark.exhaustive
@pytest.mark.parametrize("manager", MANAGERS)
def test_a_node_that_missed_a_change_takes_the_keys_by_hand_as_the_docs_say(
    manager, site, ring, tmp_path
):
    client = Client(manager, "host", tmp_path / "client")
    ring.key = ring.new_key_with_subkey("cert")
    install_from(site, client)
    ring.replace_subkey(ring.key)
    site.publish("dist", "--force")
    assert_refused(client)

    docs = (TOP / "docs/publish.md").read_text()
    program, *options, name = re.search(rf"^sudo (.*\.{client.kind})\b", docs, re.M)[1].split()
    shutil.copy(site / name, client.directory)
    client.demand_signatures(False)
    root = [f"--root={client.path}", *["--log=/dev/null"] * (program == "dpkg")]
    for _ in range(2):
        client.sandboxed(program, *root, *options, name)
    client.demand_signatures(True)
    publish_and_upgrade(site, client, 2)


@pytest.mark.slow
@pytest.mark.parametrize("manager", MANAGERS)
@pytest.mark.parametrize(
    "stored", [pytest.param("site-2-signed", marks=pytest.mark.exhaustive), "site-3-signed"]
)
def test_a_client_of_an_earlier_site_needs_no_change(stored, manager, site, ring, tmp_path):
    """urpack wrote these at commits 45fe9fb and d2c93e2. Format 1 is in test_repository_year.py."""
    shutil.copytree(TOP / "tests/fixtures" / stored, site.path)
    ring.gpg("--import", TOP / "tests/fixtures/site-1-year/test-key.asc")
    client = Client(manager, "host", tmp_path / "client")
    client.env = {"http_proxy": site.server.url}
    channel, suffix = ("el9", ".el9") if client.kind == "rpm" else (None, "")
    client.add(site, channel).refresh()
    client("install", PACKAGE)
    settings = client.settings.read_text()
    publish_and_upgrade(site, client, f"2{suffix}")
    assert client.settings.read_text() == settings

    # With the package, it also follows a change of key.
    (old,) = client.install_release().trusted_keys(ring).keys() & site.listing()["keys"].keys()
    new = ring.new_key("New <new@example.org>")
    publish_and_upgrade(site, client, f"3{suffix}", "--sign-key", old, "--sign-key", new)
    publish_and_upgrade(site, client, f"4{suffix}", "--sign-key", new)
    assert client.trusted_keys(ring).keys() == {new}


@pytest.mark.slow
@pytest.mark.parametrize("client", ["apt-trixie"], indirect=True)
def test_a_node_with_an_entry_of_its_own_gets_no_second_one(client, site):
    pack("dist", formats="deb")
    site.publish("dist")
    shutil.copy(site / "key.gpg", client.path / "etc/own.gpg")
    entry = f"deb [signed-by=/etc/own.gpg] {site.url}/ stable main\n"
    client.settings.with_name("own.list").write_text(entry)
    client.refresh()
    said = client("install", RELEASE)
    assert "needs Signed-By" in said.stdout + said.stderr and not client.settings.exists()
    client.refresh()
