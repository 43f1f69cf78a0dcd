"""Packages that an earlier urpack wrote must give way to today's.

tests/fixtures/packages-1 has those of urpack's first release, built from tests/sample, and
packages-2 those of its second, of a mock adapter. Never make them anew: add another directory when
the hooks or the layout change.
"""

import pytest

from support import TOP, run, snapshot
from support.libraries import adapter
from support.packages import KINDS, NAME, pack
from support.placement import LIB, SONAME, assert_placed
from support.roots import ONEAPI, ROOTS, runtime_package

SECOND = TOP / "tests/fixtures/packages-2"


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
def test_upgrade_from_the_second_release_and_back(kind, packed):
    root, (old,) = ROOTS[kind]("root"), SECOND.glob(f"*.{kind}")
    root.install(runtime_package(kind, "."))
    before = snapshot(root / LIB)
    root.install(old)
    root.install(runtime_package(kind, ".", release="2025.2"))
    root.install(packed(2)[kind])
    assert_placed(root / LIB, packed(2))
    root.install(old)
    assert (root / LIB / SONAME).read_bytes() != packed(2).content
    root.install(packed(2)[kind])
    root.verify()
    root.remove(NAME)
    assert snapshot(root / LIB) == before


@pytest.mark.parametrize("prefix", [False, True])
def test_the_installer_succeeds_that_of_the_second_release(machine, packed, tmp_path, prefix):
    options = ["-i", machine / ONEAPI, *["--prefix", "prefix"] * prefix]
    before = snapshot(tmp_path)
    run("sh", *SECOND.glob("*.sh"), *options)
    run("sh", packed(2)["sh"], *options)
    assert_placed(tmp_path / "prefix/lib" if prefix else machine / LIB, packed(2))
    run("sh", packed(2)["sh"], *options, "--uninstall")
    assert snapshot(tmp_path) == before
