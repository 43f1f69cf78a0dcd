"""Keys, packages and a static web server for the tests of urpack repo."""

import gzip
import hashlib
import html
import http.server
import json
import re
import shutil
import tempfile
import threading
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from support import ENVIRONMENT, URPACK, libraries, need, run, snapshot, urpack

UNVERSIONED = "oneapi-ur-cuda"
PACKAGE = f"{UNVERSIONED}-2025.3"
STORED_URL = "http://packages.invalid"
# What pack() has made. Most tests ask for the same few packages.
PACKED = {}


def is_unversioned(path):
    """Whether the file is one of the packages that a site makes itself."""
    return bool(re.search(r"[-_]\d{8}-\d+[^/]*\.(rpm|deb)$", str(path)))


def clock_at(moment):
    """The environment of a program whose clock starts at that time. gpg keeps the true one."""
    need("faketime")
    preload = run("faketime", "-f", "+0", "printenv", "LD_PRELOAD").stdout.strip()
    return {
        "LD_PRELOAD": preload,
        "FAKETIME": f"{int(moment - time.time()):+}",
        "FAKETIME_SKIP_CMDS": "gpg,gpg-agent,gpgconf",
        "NO_FAKE_STAT": 1,
        "ASAN_OPTIONS": f"{ENVIRONMENT['ASAN_OPTIONS']}:verify_asan_link_order=0",
    }


class Keyring:
    """A GnuPG home with an agent of its own. Its path is short, as a socket's must be."""

    LONG_AGO = ("--faked-system-time=20250101T000000!",)
    WITH_SHA1 = (*LONG_AGO, "--cert-digest-algo=SHA1", "--allow-weak-key-signatures")

    def __enter__(self):
        need("gpg", "gpgv", "gpgconf")
        self.home = Path(tempfile.mkdtemp(prefix="gnupg"))
        self.env = {"GNUPGHOME": self.home}
        # The default count is tuned to take a tenth of a second for each signature.
        (self.home / "gpg-agent.conf").write_text("s2k-count 65536\n")
        return self

    def __exit__(self, *failure):
        self.stop_agent()
        shutil.rmtree(self.home, ignore_errors=True)

    def stop_agent(self):
        run("gpgconf", "--kill", "all", env=self.env)

    def gpg(self, *arguments, passphrase="", **options):
        return run(
            "gpg",
            "--batch",
            "--pinentry-mode=loopback",
            f"--passphrase={passphrase}",
            *arguments,
            env=self.env,
            **options,
        )

    def new_key(
        self, user, algorithm="rsa2048", usage="sign", expires="never", extra=(), **options
    ):
        arguments = [
            "--status-fd=1",
            *extra,
            "--quick-generate-key",
            user,
            algorithm,
            usage,
            expires,
        ]
        made = self.gpg(*arguments, status=None, **options)
        # GnuPG 2.2.40 has been seen, rarely, to fail on a key that it has just protected.
        if "Corrupted protection" in made.stderr:
            made = self.gpg(*arguments, **options)
        assert made.returncode == 0, made.stderr
        return re.search(r"KEY_CREATED . (\w+)", made.stdout)[1]

    def add_subkey(self, key, algorithm="rsa2048", expires="never", extra=()):
        arguments = ["--status-fd=1", *extra, "--quick-add-key", key, algorithm, "sign", expires]
        return re.search(r"KEY_CREATED . (\w+)", self.gpg(*arguments).stdout)[1]

    def revoke(self, key):
        certificate = (self.home / f"openpgp-revocs.d/{key}.rev").read_text()
        self.gpg("--import", input=certificate.replace(":-----BEGIN", "-----BEGIN"))

    def revoke_first_subkey(self, key):
        self.gpg("--command-fd=0", "--edit-key", key, input="key 1\nrevkey\ny\n1\n\ny\nsave\n")

    def new_key_with_subkey(self, usage):
        """A key of some age. `usage` is that of the primary key: "sign" or "cert"."""
        key = self.new_key("Aged <aged@example.org>", usage=usage, extra=self.LONG_AGO)
        self.add_subkey(key, extra=self.LONG_AGO)
        return key

    def replace_subkey(self, key):
        """Lets the subkeys of an aged key have expired, and gives a new one."""
        self.gpg("--faked-system-time=20251001T000000", "--quick-set-expire", key, "1d", "*")
        return self.add_subkey(key)


@pytest.fixture(scope="module")
def keyring():
    with Keyring() as ring:
        ring.key = ring.new_key("Example HPC packages <packages@example.org>")
        yield ring


def pack(
    directory,
    release=1,
    formats="rpm,deb",
    backend="cuda",
    oneapi="2025.3",
    mark="",
    extra=(),
    **changes,
):
    """Adds packages of a small adapter to `directory`, and gives the adapter's bytes."""
    options = [f"--backend={backend}", f"--oneapi={oneapi}", f"--release={release}"]
    options += [f"--format={formats}", "--no-node-program", *extra]
    # With these two, the packages depend on more than the arguments.
    is_shared = not extra and not Path("manifest.json").exists()
    key = repr((options, mark, changes))
    if is_shared and key in PACKED:
        adapter, files = PACKED[key]
    else:
        with tempfile.TemporaryDirectory() as scratch:
            library = libraries.adapter(
                scratch, backend, oneapi, mark=f"{release}{mark}", **changes
            )
            urpack("pack", "--library", library, "--output", f"{scratch}/dist", *options)
            adapter, files = library.read_bytes(), snapshot(f"{scratch}/dist")
    if is_shared:
        PACKED[key] = adapter, files
    Path(directory).mkdir(parents=True, exist_ok=True)
    for name, (mode, content) in files.items():
        Path(directory, name).write_bytes(content)
        Path(directory, name).chmod(mode)
    return adapter


def pack_for_glibc_2_34(directory, release, **options):
    """As pack(), for an adapter that RHEL 9 can run and RHEL 8 cannot."""
    code = f'#include <dlfcn.h>\nvoid *mark(void) {{ return dlopen("{release}", 0); }}\n'
    return pack(directory, release, code=code, **options)


def other_wheel(directory, name, version, *headers):
    """Writes an empty wheel of some other project, and gives its name."""
    Path(directory).mkdir(exist_ok=True)
    path = Path(directory, f"{name}-{version}-py3-none-any.whl")
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers]
    with zipfile.ZipFile(path, "w") as archive:
        info = f"{name}-{version}.dist-info"
        archive.writestr(f"{info}/METADATA", "\n".join(metadata) + "\n\nRequires-Python: <1\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    return path.name


class Server(http.server.ThreadingHTTPServer):
    """Serves a directory on loopback, with nothing that a static host would lack."""

    def __init__(self, directory):
        self.log = []  # of (status, path)
        self.after_open = lambda path: None  # runs before the client sees the file
        server = self

        class Handler(http.server.SimpleHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def __init__(self, *arguments):
                super().__init__(*arguments, directory=str(directory))

            def send_head(self):
                # It counts whole seconds, and tests publish faster than that.
                del self.headers["If-Modified-Since"]
                # As a proxy, it stands in for the address that a stored site was written for.
                self.path = self.path.removeprefix(STORED_URL)
                return super().send_head()

            def send_response(self, status, message=None):
                server.log.append((int(status), self.path))
                server.after_open(self.path)
                super().send_response(status, message)

            def log_message(self, *arguments):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, address):
        """Package managers hang up on connections that they kept open."""

    def __exit__(self, *failure):
        self.shutdown()
        self.server_close()


class Site:
    def __init__(self, path, keyring, url):
        need("createrepo_c")
        self.path, self.keyring, self.url = Path(path), keyring, url

    def __truediv__(self, relative):
        return self.path / relative

    def command(self, packages, *arguments, keys=None):
        keys = [self.keyring.key] if keys is None else keys
        signing = [word for key in keys for word in ("--sign-key", key)] or ["--unsigned"]
        return [
            URPACK,
            "repo",
            packages,
            "--output",
            self.path,
            "--base-url",
            self.url,
            *signing,
            *arguments,
        ]

    def publish(self, packages, *arguments, keys=None, env=None, **options):
        return run(
            *self.command(packages, *arguments, keys=keys),
            env={**self.keyring.env, **(env or {})},
            **options,
        )

    def publish_again(self, packages, *arguments, env=None, **options):
        """As the weekly job does, with the address and the keys that the site remembers."""
        env = {**self.keyring.env, **(env or {})}
        return urpack("repo", packages, "--output", self.path, *arguments, env=env, **options)

    def mirror(self, source, *arguments, **options):
        """Makes this site a copy of `source`, with no GnuPG home and so no secret key."""
        return urpack("mirror", source, self.path, "--base-url", self.url, *arguments, **options)

    def refuses(self, packages, complaint, *arguments, status=1, **options):
        """Asserts that the publish fails for that cause, and that the site stays as it was."""
        before = snapshot(self.path)
        result = self.publish(packages, *arguments, status=status, **options)
        assert complaint in result.stderr and "fix: " in result.stderr, result.stderr
        assert snapshot(self.path) == before
        return result

    def listing(self):
        return json.loads((self / "listing.json").read_text())

    def page_commands(self, section):
        """The command blocks of "dnf", "apt-deb12", "installer", "prefix", "verify" and so on.

        Those that only show the key or set oneAPI's environment are left out, so the first is a
        package manager's set-up. They come from the page's data, or an older site's HTML.
        """
        page = (self / "index.html").read_text()
        found = re.search(
            f'(?:<tbody id|<section data-system)="{section}">(.*?)</(?:section|tbody)>', page, re.S
        )
        if found:
            blocks = map(html.unescape, re.findall(r"<pre><code>(.*?)</code>", found[1], re.S))
        else:
            data = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])
            steps = {route["id"]: route["steps"] for route in data["routes"]}
            steps["verify"] = data["verify"]
            blocks = [step["commands"] for step in steps[section] if "commands" in step]
        return [block for block in blocks if not block.endswith(("--show-keys", "setvars.sh"))]

    def verified(self, *files):
        """What gpgv finds signed by a key of the site's key.gpg."""
        output = ["--output=-"] if len(files) == 1 else []
        return run("gpgv", "--keyring", (self / "key.gpg").resolve(), *output, *files).stdout

    def checked(self, relative, sha256):
        content = (self / relative).read_bytes()
        assert hashlib.sha256(content).hexdigest() == sha256, relative
        return content

    def rpms(self, top):
        self.verified(self / top / "repodata/repomd.xml.asc", self / top / "repodata/repomd.xml")
        indexes = {
            data.get("type"): self.checked(
                Path(top, data.find("{*}location").get("href")), data.find("{*}checksum").text
            )
            for data in ElementTree.parse(self / top / "repodata/repomd.xml").findall("{*}data")
        }
        lists = {
            kind: ElementTree.fromstring(gzip.decompress(index)) for kind, index in indexes.items()
        }
        assert len(lists["primary"]) == len(lists["filelists"]) == len(lists["other"])
        for package in lists["primary"]:
            location = package.find("{*}location")
            assert list(location.keys()) == ["href"]
            yield Path(top, location.get("href")), package.find("{*}checksum").text

    def debs(self, suite="stable"):
        release = self.verified(self / "dists" / suite / "InRelease")
        for sha256, path in re.findall(r"^ (\w{64}) \d+ (\S+)$", release, re.M):
            index = self.checked(
                Path("dists", suite, path).parent / "by-hash/SHA256" / sha256, sha256
            )
            yield from re.findall(
                r"Filename: (.*)\nSize: .*\nSHA256: (.*)", index.decode("latin-1")
            )

    def wheels(self):
        for project in re.findall('href="(.*?)"', (self / "simple/index.html").read_text()):
            page = (self / "simple" / project / "index.html").read_text()
            for path, sha256 in re.findall(r'href="\.\./\.\./(.*?)#sha256=(\w+)', page):
                yield unquote(path), sha256

    def views(self, unversioned=False):
        """For each way in that exists, the files it leads to, with every signature and hash checked.

        The packages that the site makes itself are checked too, but named only on request.
        """
        found = {}
        if (self / "repodata/repomd.xml").exists():
            found["dnf"] = self.rpms("")
        for repomd in self.path.glob("channels/*/repodata/repomd.xml"):
            channel = repomd.parents[1]
            found[f"dnf-{channel.name}"] = self.rpms(channel.relative_to(self.path))
        for release in self.path.glob("dists/*/InRelease"):
            suite = release.parent.name
            found["apt" if suite == "stable" else f"apt-{suite}"] = self.debs(suite)
        if (self / "simple/index.html").exists():
            found["pip"] = self.wheels()
        if (self / "SHA256SUMS.asc").exists():
            found["sums"] = (
                line.split()[::-1]
                for line in self.verified(self / "SHA256SUMS.asc").splitlines()
                if line
            )
        return {
            way: {
                Path(path).name
                for path, sha256 in files
                if self.checked(path, sha256) and (unversioned or not is_unversioned(path))
            }
            for way, files in found.items()
        }


@contextmanager
def served_site(path, keyring):
    with Server(path) as server:
        made = Site(path, keyring, server.url)
        made.server = server
        yield made


@pytest.fixture
def site(tmp_path, keyring):
    """A site that is yet to be published, and its server."""
    with served_site(tmp_path / "site", keyring) as made:
        yield made
