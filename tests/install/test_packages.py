"""Mistakes that other package builders have made, each checked with the real package manager."""

import re
from pathlib import Path

import pytest

from support import VERSION, need, run
from support.libraries import adapter
from support.packages import (
    FILE,
    KINDS,
    NAME,
    archive_of,
    files_of,
    pack,
    rpm_query,
    rpm_tag,
    rpm_tags,
)
from support.roots import ONEAPI, ROOTS, runtime_package
from support.sites import Keyring
from support.suites import Suite, suites

PLACED = f"{ONEAPI}/compiler/2025.3/lib/libur_adapter_cuda.so.0"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return adapter(tmp_path_factory.mktemp("library"))


def check_digests(package, **options):
    return run(
        "rpm", "--dbpath", Path("keys").resolve(), "--checksig", "--verbose", package, **options
    ).stdout


def test_every_rpm_digest_is_sha256(library):
    package = pack(library)["rpm"]
    assert re.findall(r"(\w+ \w+) digest: OK", check_digests(package)) == [
        "Header SHA256",
        "Payload SHA256",
    ]
    assert rpm_tag(package, "FILEDIGESTALGO") == "8"
    assert {len(digest) for digest in rpm_tags(package, "FILEDIGESTS")} == {0, 64}
    assert rpm_tag(package, "SIGMD5") == rpm_tag(package, "SHA1HEADER") == "(none)"


@pytest.mark.parametrize(
    "part, place", [("Header", lambda data: data.index(b"adapter for")), ("Payload", lambda _: -20)]
)
def test_a_changed_rpm_is_noticed(library, part, place):
    package = pack(library)["rpm"]
    data = bytearray(package.read_bytes())
    data[place(data)] ^= 1
    package.write_bytes(data)
    assert f"{part} SHA256 digest: BAD" in check_digests(package, status=1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("compression", ["gzip", "xz"])
def test_installs_verifies_and_leaves_nothing(library, kind, compression):
    root = ROOTS[kind]("root")
    root.install(pack(library, "--compression", compression)[kind])
    root.verify()
    with open(root / f"usr/lib/{NAME}/{FILE}", "r+b") as payload:
        payload.write(b"x")
    assert re.search(rf"5.*/{FILE}", root.manager(*root.VERIFY, status=None).stdout)
    root.remove(NAME)
    assert not [path for path in (root / "usr").rglob("*oneapi*")]


def test_a_repository_indexes_it_as_a_binary_package(library):
    need("createrepo_c")
    package = pack(library)["rpm"]
    assert rpm_tag(package, "SOURCERPM") == f"{NAME}-2025.3.urpack{VERSION}-1.src.rpm"
    run("createrepo_c", "--compress-type", "gz", "dist")
    index = run("zcat", *Path("dist/repodata").glob("*primary.xml.gz")).stdout
    assert "<arch>x86_64</arch>" in index


@pytest.mark.parametrize("layout", ["hooks", "owned"])
def test_an_rpm_owns_only_its_own_directories(library, layout):
    files = files_of(pack(library, "--layout", layout)["rpm"])
    assert {path for path in files if files[path] is None} == {
        f"usr/lib/{NAME}",
        f"usr/share/licenses/{NAME}",
    }


@pytest.mark.parametrize("layout", ["hooks", "owned"])
def test_a_deb_has_every_parent_first_and_all_is_roots(library, layout):
    seen = {"."}
    with archive_of(pack(library, "--layout", layout)["deb"]) as archive:
        for member in archive:
            assert (member.name.rpartition("/")[0] or ".") in seen
            assert (member.uid, member.gid, member.uname) == (0, 0, "root")
            assert member.issym() or member.mode in (0o644, 0o755)
            seen.add(member.name)
    assert len(seen) > 10


@pytest.mark.parametrize("flags, suffix", [([], "gz"), (["--compression", "xz"], "xz")])
def test_compression_is_one_that_old_systems_read(library, flags, suffix):
    made = pack(library, *flags)
    assert run("ar", "t", made["deb"]).stdout.split() == [
        "debian-binary",
        f"control.tar.{suffix}",
        f"data.tar.{suffix}",
    ]
    assert rpm_tag(made["rpm"], "PAYLOADCOMPRESSOR") == {"gz": "gzip", "xz": "xz"}[suffix]
    assert ("PayloadIsXz" in rpm_query(made["rpm"], "--requires")) == (suffix == "xz")


@pytest.mark.parametrize("kind", KINDS)
def test_the_release_replaces_its_candidate_and_keeps_its_files(library, kind):
    candidate = {"releases": {"2025.3": {"source": {"tag": "v6.3.0-rc1"}}}}
    root = ROOTS[kind]("root")
    root.install(
        runtime_package(kind, "."),
        pack(adapter("rc", mark="rc"), "--release", "9", manifest=candidate)[kind],
    )
    # Neither command would go back to an older version.
    upgrade = {"rpm": ["--upgrade"], "deb": ["--refuse-downgrade", "--install"]}[kind]
    root.manager(*upgrade, pack(library)[kind])
    assert (root / PLACED).read_bytes() == library.read_bytes()
    root.verify()


def test_survives_rpmsign(library):
    need("rpmsign")
    package = pack(library)["rpm"]
    with Keyring() as keyring:
        key = keyring.new_key("test")
        keyring.gpg("--armor", "--output", "key.asc", "--export")
        run(
            "rpmsign",
            "--define=__gpg /usr/bin/gpg",
            f"--key-id={key}",
            "--addsign",
            package,
            env=keyring.env,
        )
    root = ROOTS["rpm"]("root")
    strict = "--define=_pkgverify_level all"
    assert "NOKEY" in root.manager(strict, "--install", package, status=1).stderr
    root.manager("--import", Path("key.asc").resolve())
    root.manager(strict, "--install", package)
    root.verify()


@pytest.mark.slow
@pytest.mark.parametrize("suite", suites(slow=["trixie"]))
def test_other_versions_of_rpm_and_dpkg(library, suite):
    system = Suite(suite, ["rpm"], "system")

    def inside(*argv):
        return system.run(*argv, binds={Path.cwd(): "/mnt"}, directory="/mnt").stdout

    install = {
        "rpm": ["rpm", "--upgrade", "--nodeps", "--nosignature"],
        "deb": ["dpkg", "--install"],
    }
    verify = {"rpm": ["rpm", "--verify", "--nodeps", NAME], "deb": ["dpkg", "--verify", NAME]}
    steps = [
        ["--compression", "gzip"],
        ["--compression", "xz", "--layout", "owned"],
        ["--compression", "xz"],
    ]
    for kind in KINDS:
        runtime = runtime_package(kind, ".")
        inside(*install[kind], runtime)
        for release, flags in enumerate(steps, 1):
            inside(
                *install[kind],
                pack(library, "--release", release, *flags)[kind].relative_to(Path.cwd()),
            )
            assert not inside(*verify[kind])
            assert (system.path / PLACED).read_bytes() == library.read_bytes()
        inside(*{"rpm": ["rpm", "--erase", "--nodeps"], "deb": ["dpkg", "--purge"]}[kind], NAME)
        assert not list((system.path / ONEAPI).rglob("*cuda*"))
