"""A kill, an interrupt, a full disk and a refusal at each writing system call of each change."""

import shutil

import pytest

from support import faults, run, snapshot
from support.placement import (
    FILE,
    LIB,
    RECEIPT,
    SHELLS,
    SONAME,
    VIEW,
    add_foreign,
    add_view,
    intercepted,
    ours_in,
)
from support.roots import ONEAPI

EVERY_POINT = pytest.param(None, marks=pytest.mark.exhaustive)


def loaded_from(directory):
    """What the loader would get."""
    return (directory / SONAME).read_bytes() if (directory / SONAME).exists() else None


def sweep(top, argv, undo, directories, most):
    """After any fault the loader gets the old adapter or the new, and the next run ends the job.

    That next run is the same command or, every other time, the one that undoes it.
    """
    saved = top.with_name("saved")
    shutil.copytree(top, saved, symlinks=True)
    old = [loaded_from(directory) for directory in directories]
    run(*argv)
    new, done = [loaded_from(directory) for directory in directories], snapshot(top)
    run(*undo)
    undone = snapshot(top)
    assert old != new and done != undone
    runs = 0

    def prepare():
        shutil.rmtree(top)
        shutil.copytree(saved, top, symlinks=True)

    def check(outcome):
        nonlocal runs
        now = [loaded_from(directory) for directory in directories]
        assert all(state in pair for state, pair in zip(now, zip(old, new)))
        assert now == new or outcome.returncode != 0
        assert outcome.returncode == 0 or outcome.stderr or outcome.fault.startswith("SIG")
        # Shifted at each point, so that each fault meets both.
        command, expected = [(argv, done), (undo, undone)][(runs + runs // 4) % 2]
        runs += 1
        run(*command)
        assert snapshot(top) == expected

    faults.sweep(argv, prepare, check, most, below=top)


def first_install(machine, packed):
    return ["sync"], ["remove"]


def upgrade(machine, packed):
    machine.run("sync")
    machine.unpack(packed(2))
    return ["sync"], ["remove"]


def upgrade_to_another_name(machine, packed):
    machine.run("sync")
    machine.unpack(packed(3, name=f"{SONAME}.13.0"))
    return ["sync"], ["remove"]


def removal(machine, packed):
    machine.run("sync")
    return ["remove"], ["sync"]


def forcing(machine, packed):
    add_foreign(machine / LIB, dot="./")
    return ["sync", "--force"], ["remove"]


def removal_after_forcing(machine, packed):
    add_foreign(machine / LIB, dot="./")
    machine.run("sync", "--force")
    return ["remove"], ["sync", "--force"]


@pytest.mark.parametrize("most", [12, EVERY_POINT])
@pytest.mark.parametrize(
    "scene",
    [first_install, upgrade, upgrade_to_another_name, removal, forcing, removal_after_forcing],
)
def test_command(machine, packed, scene, most):
    add_view(machine / ONEAPI)
    words, undo = scene(machine, packed)
    sweep(
        machine / ONEAPI,
        machine.argv(*words),
        machine.argv(*undo),
        [machine / LIB, machine / VIEW],
        most,
    )


@pytest.mark.parametrize(
    "shell, most", [("busybox", 4), pytest.param("dash", None, marks=pytest.mark.exhaustive)]
)
@pytest.mark.parametrize("scene", ["upgrade", "prefix", "prefix upgrade", "prefix removal"])
def test_installer(machine, packed, tmp_path, scene, shell, most):
    top, lib, options = machine / ONEAPI, machine / LIB, ["-i", machine / ONEAPI]
    if "prefix" in scene:
        top, lib = tmp_path / "home", tmp_path / "home/prefix/lib"
        top.mkdir()
        options += ["--prefix", lib.parent]
    if scene != "prefix":
        run("sh", packed(1)["sh"], *options)
    install = [*SHELLS[shell], packed(2)["sh"], *options]
    commands = [install, [*install, "--uninstall"]]
    sweep(top, *commands[:: -1 if "removal" in scene else 1], [lib], most)


@pytest.mark.exhaustive
@pytest.mark.parametrize("removing", [False, True])
def test_installer_with_oneapi_ur(machine, packed, removing):
    (machine / LIB).with_name("bin").mkdir()
    install = ["sh", packed(node_program=True)["sh"], "-i", machine / ONEAPI]
    commands = [install, [*install, "--uninstall"]]
    if removing:
        run(*install)
    sweep(machine / ONEAPI, *commands[:: -1 if removing else 1], [machine / LIB], None)


@pytest.mark.parametrize("name", [FILE, RECEIPT, "libsycl.so.8", "libur_loader.so.0.12.0"])
def test_a_file_that_cannot_be_read_does_not_cost_the_adapter(machine, name):
    """As when memory runs out, or a file server stumbles."""
    machine.run("sync")
    before = snapshot(machine / LIB)
    result = machine.run("sync", env=intercepted(UNREADABLE=name), status=1)
    assert "Input/output error" in result.stderr
    assert snapshot(machine / LIB) == before and ours_in(machine / LIB)
