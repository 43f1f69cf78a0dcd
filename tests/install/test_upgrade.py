"""Packages that an earlier urpack wrote must give way to today's.

tests/fixtures/packages-N has those of urpack's Nth release. The first and the third were built from
tests/sample, and the second is of a mock adapter. Never make them anew: add another directory when
the hooks or the layout change.
"""

import shutil

import pytest

from support import TOP, run, snapshot, urpack
from support.clients import MANAGERS, Client
from support.libraries import adapter
from support.packages import KINDS, NAME, pack
from support.placement import LIB, SONAME, assert_placed
from support.roots import ONEAPI, ROOTS, runtime_package

RELEASED = {
    "first": ("packages-1/hooks", "packages-1/installer"),
    "second": ("packages-2",),
    "third": ("packages-3",),
}


def released(name, suffix):
    (path,) = (
        path
        for each in RELEASED[name]
        for path in (TOP / "tests/fixtures" / each).glob(f"*.{suffix}")
    )
    return path


def leftovers(top):
    return [path for part in ("usr", "opt") for path in (top / part).rglob("*cuda*")]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("old, new", [("hooks", "hooks"), ("hooks", "owned"), ("owned", "hooks")])
def test_upgrade_from_the_first_release(kind, old, new):
    root, library = ROOTS[kind]("root"), adapter("built")
    root.install(runtime_package(kind, "."))
    before = snapshot(root / LIB)
    root.install(*(TOP / "tests/fixtures/packages-1" / old).glob(f"*.{kind}"))
    assert (root / LIB / SONAME).read_bytes() != library.read_bytes()
    root.install(pack(library, "--release", "2", "--layout", new)[kind])
    assert (root / LIB / SONAME).read_bytes() == library.read_bytes()
    root.verify()
    root.remove(NAME)
    assert snapshot(root / LIB) == before


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", RELEASED)
def test_upgrade_and_back(kind, name, packed):
    root, old = ROOTS[kind]("root"), released(name, kind)
    root.install(runtime_package(kind, "."))
    before = snapshot(root / LIB)
    root.install(old)
    theirs = snapshot(root / LIB)
    root.install(runtime_package(kind, ".", release="2025.2"))
    root.install(packed(2)[kind])
    assert_placed(root / LIB, packed(2))
    root.install(old)
    assert snapshot(root / LIB) == theirs and not list((root / "usr").rglob("*remover"))
    root.install(packed(2)[kind])
    root.verify()
    root.remove(NAME)
    assert snapshot(root / LIB) == before and not leftovers(root.path)


@pytest.mark.parametrize("manager", MANAGERS)
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.slow if name == "third" else pytest.mark.exhaustive)
        for name in RELEASED
    ],
)
def test_the_package_managers_upgrade_downgrade_and_remove(manager, name, packed, tmp_path):
    client = Client(manager, "host", tmp_path)
    before = snapshot(client.path / LIB)

    def install(package):
        anyhow = {
            "dnf": [],
            "zypper": ["--allow-unsigned-rpm", "--oldpackage"],
            "apt": ["--allow-downgrades"],
        }
        client("install", *anyhow[manager], shutil.copy(package, tmp_path / f"new-{package.name}"))

    install(released(name, client.kind))
    assert client.adapter()
    for step in packed(2), packed(1):
        install(step[client.kind])
        assert_placed(client.path / LIB, step)
    client("remove", NAME)
    assert snapshot(client.path / LIB) == before and not leftovers(client.path)


@pytest.mark.parametrize("name", RELEASED)
@pytest.mark.parametrize("prefix", [False, True])
@pytest.mark.parametrize("step", ["upgrade", "installer", "urpack"])
def test_what_a_released_installer_placed_is_upgraded_or_removed(
    machine, packed, tmp_path, name, prefix, step
):
    options = ["--oneapi-root", machine / ONEAPI, *["--prefix", "prefix"] * prefix]
    before = snapshot(tmp_path)
    run("sh", released(name, "sh"), *options)
    assert snapshot(tmp_path) != before
    if step == "upgrade":
        run("sh", packed()["sh"], *options)
        assert_placed(tmp_path / "prefix/lib" if prefix else machine / LIB, packed())
    if step == "urpack":
        urpack("uninstall", *options)
    else:
        run("sh", packed()["sh"], *options, "--uninstall")
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_package_or_installer_leaves_a_newer_build_alone(machine, name):
    """As on shared storage, where one node still has the old package."""
    machine.run("sync")
    run("dpkg-deb", "--extract", released(name, "deb"), machine.path)
    before = snapshot(machine / LIB)
    for action in "sync", "remove":
        run(machine / "usr/sbin" / NAME, action, "--root", machine.path, status=1)
    run("sh", released(name, "sh"), "--oneapi-root", machine / ONEAPI, status=1)
    assert snapshot(machine / LIB) == before
