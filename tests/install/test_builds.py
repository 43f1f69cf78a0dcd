"""Several builds of one package, and several machines, meet in one oneAPI."""

import shlex

import pytest

from support import run, snapshot, version
from support.placement import (
    FILE,
    LIB,
    NAME,
    SONAME,
    add_view,
    assert_placed,
    intercepted,
    ours_in,
    receipt_in,
)
from support.roots import ONEAPI, ROOTS, runtime_package


@pytest.mark.parametrize("prefix", [False, True])
def test_an_older_installer_goes_back_only_by_force(machine, packed, tmp_path, prefix):
    options = ["-i", machine / ONEAPI, *["--prefix", "prefix"] * prefix]
    libdir = tmp_path / "prefix/lib" if prefix else machine / LIB
    run("sh", packed(10)["sh"], *options)
    assert receipt_in(libdir)["version"] == f"{version('2025.3')}-10"
    before = snapshot(tmp_path)
    for dry_run in [], ["--dry-run"]:
        said = run("sh", packed(2)["sh"], *options, *dry_run).stdout
        assert f"a newer build, {version('2025.3')}-10," in said and "--force" in said
    assert snapshot(tmp_path) == before
    run("sh", packed(2)["sh"], *options, "--force")
    assert_placed(libdir, packed(2))


@pytest.mark.parametrize("placer", ["package", "installer"])
def test_an_older_package_serves_the_newer_build_and_keeps_it(machine, packed, placer):
    newer = packed(3, name=f"{SONAME}.13.0")
    if placer == "installer":
        run("sh", newer["sh"], "-i", machine / ONEAPI)
    else:
        machine.unpack(newer)
        machine.run("sync")
        machine.unpack(packed())
    for action in "sync", "status", "check":
        assert "a newer build" in machine.run(action).stdout
    assert machine.run("sync", "--quiet").stdout == ""

    view = add_view(machine / ONEAPI)
    (view / SONAME).unlink()
    (machine / LIB / SONAME).unlink()
    machine.run("status", status=1)
    machine.run("sync")
    assert (view / SONAME).read_bytes() == newer.content
    assert_placed(machine / LIB, newer)
    assert receipt_in(machine / LIB)["placed_by"] == placer

    machine.run("sync", "--force")
    assert_placed(machine / LIB, packed())


def test_a_damaged_newer_build_gives_way(machine, packed):
    run("sh", packed(2)["sh"], "-i", machine / ONEAPI)
    (machine / LIB / FILE).write_bytes(b"")
    machine.run("sync")
    assert_placed(machine / LIB, packed())


def test_an_older_build_does_not_judge_the_runtime_for_a_newer_one(machine, packed, add_runtime):
    run("sh", packed(2)["sh"], "-i", machine / ONEAPI)
    add_runtime(machine / LIB, tables=("Adapter", "Platform"))
    machine.run("sync", status=1)
    assert_placed(machine / LIB, packed(2))


@pytest.mark.parametrize("kind", ROOTS)
def test_one_nodes_own_upgrade_and_downgrade_spare_a_third_build(kind, packed, tmp_path):
    root = ROOTS[kind](tmp_path / "root")
    root.install(runtime_package(kind, tmp_path), packed(1)[kind])
    elsewhere = packed(10)
    run("cp", "-a", root / "usr/lib" / NAME, "saved")
    run("cp", elsewhere.library, root / "usr/lib" / NAME)
    run(elsewhere.command, "sync", "--root", root.path)
    run("cp", "-a", f"saved/{FILE}", root / "usr/lib" / NAME)
    for step in 2, 1:
        root.install(packed(step)[kind])
        assert_placed(root / LIB, elsewhere)


def remove_package(machine, packed, **variables):
    run("dpkg-deb", "--control", packed()["deb"], "control")
    run("rm", "-r", machine / "usr/lib" / NAME)
    environment = intercepted(DPKG_ROOT=machine.path, **variables)
    return run("sh", "control/postrm", "remove", env=environment).stdout


def test_removal_leaves_a_network_file_system_alone_and_its_advice_works(
    machine, packed, add_runtime
):
    local = add_runtime(machine / "local/lib")
    machine.list_roots("/local\n")
    machine.run("sync")
    said = remove_package(machine, packed, NETWORK=machine / "opt")
    assert f"{SONAME} stays in {machine / LIB}" in said
    assert_placed(machine / LIB, packed())
    assert not ours_in(local)

    command, *arguments = shlex.split(said.split("run '")[1].split("' on one")[0])
    assert command == NAME
    machine.run(*arguments, env=intercepted(NETWORK=machine / "opt"))
    assert not ours_in(machine / LIB)


def test_a_diskless_node_removes_the_adapter_from_its_own_image(machine, packed):
    machine.run("sync")
    assert "removed from" in remove_package(machine, packed, NETWORK=machine.path)
    assert not ours_in(machine / LIB)
