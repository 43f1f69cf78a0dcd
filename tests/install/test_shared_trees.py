"""Trees that other users can write, and runs that meet in one tree."""

import hashlib
import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import ENVIRONMENT, faults, libraries, run, snapshot
from support.placement import (
    FILE,
    LIB,
    LINK_NAME,
    NAME,
    RECEIPT,
    SHELLS,
    SONAME,
    VIEW,
    add_foreign,
    add_view,
    assert_placed,
    intercepted,
    ours_in,
)
from support.roots import AS_ROOT, ONEAPI

OPEN_TO_OTHERS = [0o775, 0o757]


def move_behind_link(machine, path):
    (machine / path).rename(machine / "elsewhere")
    (machine / path).symlink_to("/elsewhere")


@pytest.mark.parametrize("mode", OPEN_TO_OTHERS)
@pytest.mark.parametrize("path", [LIB, f"{ONEAPI}/compiler/2025.3", f"{ONEAPI}/compiler"])
def test_no_link_out_of_a_directory_that_others_can_write(machine, path, mode):
    move_behind_link(machine, path)
    (machine / path).parent.chmod(mode)
    before = snapshot(machine.path)
    assert "a link that another user can change" in machine.run("sync", status=1).stderr
    assert snapshot(machine.path) == before


@pytest.mark.parametrize("path", [LIB, ONEAPI])
def test_the_administrators_own_link_is_followed(machine, packed, path):
    move_behind_link(machine, path)
    (machine / path).parent.chmod(0o755)
    machine.run("sync")
    assert_placed(machine / LIB.replace(path, "elsewhere"), packed())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_users_link_leads_only_to_a_root_of_theirs(machine, packed):
    move_behind_link(machine, ONEAPI)
    for path in (machine / "opt/intel", machine / ONEAPI):
        os.lchown(path, 65534, -1)
    assert "a link that another user can change" in machine.run("sync", status=1).stderr
    os.lchown(machine / "elsewhere", 65534, -1)
    machine.run("sync")
    assert_placed(machine / "elsewhere/compiler/2025.3/lib", packed())


def test_no_link_out_of_the_view(machine):
    add_view(machine / ONEAPI)
    move_behind_link(machine, VIEW)
    (machine / VIEW).parent.chmod(0o777)
    assert "a link that another user can change" in machine.run("sync", status=None).stderr
    assert not ours_in(machine / "elsewhere")


@pytest.mark.parametrize("target", ["precious", "precious/file"])
@pytest.mark.parametrize(
    "name",
    [
        FILE,
        SONAME,
        LINK_NAME,
        RECEIPT,
        f".oneapi-ur-cuda.aside.{FILE}",
        ".oneapi-ur-cuda.run.a.1.b",
        ".oneapi-ur-cuda.lock",
    ],
)
def test_nothing_is_written_through_a_link_with_one_of_our_names(machine, tmp_path, name, target):
    precious = tmp_path / "precious"
    precious.mkdir()
    for each in ("file", FILE):
        (precious / each).write_text("precious")
    before = snapshot(precious)
    (machine / LIB / name).symlink_to(tmp_path / target)
    os.utime(machine / LIB / name, (0, 0), follow_symlinks=False)
    machine.run("sync", "--force")
    assert (machine / LIB / SONAME).read_bytes().startswith(b"\x7fELF")
    machine.run("remove")
    assert snapshot(precious) == before


@pytest.mark.parametrize("most", [8, pytest.param(None, marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("swapped", [LIB, VIEW, f"{LIB}/.oneapi-ur-cuda.run.*"])
def test_a_directory_that_becomes_a_link_during_the_run_is_not_followed(
    machine, tmp_path, swapped, most
):
    add_view(machine / ONEAPI)
    add_foreign(machine / LIB)
    add_foreign(tmp_path / "precious")
    before = snapshot(tmp_path / "precious")
    shutil.copytree(machine / ONEAPI, "saved", symlinks=True)

    def prepare():
        shutil.rmtree(machine / ONEAPI)
        shutil.copytree("saved", machine / ONEAPI, symlinks=True)

    def swap():
        for directory in list(machine.path.glob(swapped)):
            directory.rename(directory.with_name("moved"))
            directory.symlink_to(tmp_path / "precious")

    def check(_):
        assert snapshot(tmp_path / "precious") == before

    faults.sweep(machine.argv("sync", "--force"), prepare, check, most, faults=[swap])


@pytest.mark.parametrize("key", ["file", "previous"])
@pytest.mark.parametrize(
    "path",
    [
        "libur_loader.so.0.12.0",
        "../../../../../../etc/passwd",
        "{machine}/etc/passwd",
        f"{SONAME}.d/../libur_loader.so.0.12.0",
        "*",
        f"{SONAME}.*",
        "$(touch ran)",
    ],
)
def test_a_receipt_cannot_claim_other_files(machine, key, path):
    loader = (machine / LIB / "libur_loader.so.0").read_bytes()
    (machine / "etc").mkdir()
    (machine / LIB / f"{SONAME}.d").mkdir()
    for copy in ("etc/passwd", f"{LIB}/{SONAME}.11.0"):
        (machine / copy).write_bytes(loader)
    before = snapshot(machine.path)
    digest, path = hashlib.sha256(loader).hexdigest(), path.format(machine=machine.path)
    claim = f"file={path}\nsha256={digest}" if key == "file" else f"previous={digest}:{path}"
    (machine / LIB / RECEIPT).write_text(f"format=1\npackage={NAME}\nplaced_by=package\n{claim}\n")
    machine.run("remove")
    assert snapshot(machine.path) == before


def test_a_program_with_the_adapter_loaded_survives_upgrade_and_removal(machine, packed):
    """It maps the file as the dynamic linker does, and would see any write into it."""
    machine.run("sync")
    watcher = (
        "import mmap, sys; file = open(sys.argv[1]); image = mmap.mmap(file.fileno(), 0, prot=1);"
        "print(flush=True); input(); sys.stdout.buffer.write(image[:])"
    )
    with subprocess.Popen(
        ["python3", "-c", watcher, machine / LIB / SONAME],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=ENVIRONMENT,
        bufsize=0,
    ) as program:
        program.stdout.readline()
        machine.unpack(packed(2))
        machine.run("sync")
        assert_placed(machine / LIB, packed(2))
        machine.run("remove")
        assert program.communicate(b"\n")[0] == packed().content


@pytest.mark.parametrize("rounds", [1, pytest.param(15, marks=pytest.mark.exhaustive)])
def test_runs_of_different_versions_share_a_tree(machine, packed, rounds):
    versions = [packed(1), packed(2), packed(3, name=f"{SONAME}.13.0")]
    add_view(machine / ONEAPI)
    before = snapshot(machine / ONEAPI)
    commands = [["sh", version["sh"], "-i", machine / ONEAPI] for version in versions]
    for _ in range(rounds):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda argv: run(*argv), (commands + [commands[0] + ["-u"]]) * 2))
        if ours_in(machine / LIB):
            loaded = (machine / VIEW / SONAME).read_bytes()
            assert_placed(machine / LIB, next(each for each in versions if each.content == loaded))
        run(*commands[0], "-u")
        assert snapshot(machine / ONEAPI) == before


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A library that creates the file $RAN when it is loaded."""
    code = """#include <fcntl.h>
        #include <stdlib.h>
        __attribute__((constructor)) static void run(void) { creat(getenv("RAN"), 0644); }"""
    return libraries.library(tmp_path_factory.mktemp("planted") / "libplanted.so", code=code)


@pytest.mark.parametrize(
    "shell, variables",
    [
        ("dash", {"PATH": ":/usr/bin:/bin:"}),
        ("bash", {"PATH": ".:../lib:/usr/bin:/bin"}),
        ("dash", {"LD_LIBRARY_PATH": "/nowhere:", "LD_PRELOAD": "libplanted.so"}),
        ("bash", {"LD_LIBRARY_PATH": "/nowhere;../lib", "LD_AUDIT": "libplanted.so"}),
        ("dash", {"LD_PRELOAD": "libm.so.6 ./libplanted.so"}),
        ("dash", {"LD_LIBRARY_PATH": "{libdir}", "PATH": "{libdir}:/usr/bin:/bin"}),
    ],
)
def test_nothing_in_the_libdir_is_run_or_loaded(machine, packed, planted, shell, variables):
    libdir = machine / LIB
    # GNU's grep and stat need these, and no shell does.
    for name in planted.name, "libpcre2-8.so.0", "libpcre.so.3", "libselinux.so.1":
        shutil.copy(planted, libdir / name)
    for tool in "stat", "grep", "tr", "od", "mktemp", "tar", "rm":
        (libdir / tool).write_text(
            f'#!/bin/sh\n: >"{libdir}/ran"\nexec {shutil.which(tool)} "$@"\n'
        )
        (libdir / tool).chmod(0o755)
    environment = {name: value.format(libdir=libdir) for name, value in variables.items()}
    environment["RAN"] = libdir / "ran"
    machine.run("sync", env=environment)
    assert_placed(libdir, packed())
    machine.run("remove", env=environment)
    run(*SHELLS[shell], packed()["sh"], "-i", machine / ONEAPI, env=environment)
    assert_placed(libdir, packed())
    assert not list(Path().rglob("ran"))


@pytest.mark.parametrize(
    "words, status, answer",
    [
        (["sync"], 0, "placed"),
        (["sync", "--dry-run"], 0, "would place"),
        (["status"], 1, "missing"),
        (["remove"], 0, "nothing to remove"),
    ],
)
def test_a_receipt_that_goes_while_it_is_read(machine, tmp_path, words, status, answer):
    machine.run("sync")
    removal = shlex.join(map(str, machine.argv("remove")))
    staged = intercepted(BEFORE_OPENING=RECEIPT, BEFORE=f"{removal} >/dev/null")
    result = machine.run(*words, env=staged, status=status)
    assert answer in result.stdout + result.stderr and "damaged" not in result.stderr


@pytest.mark.parametrize("closed", ["opt", ONEAPI, f"{ONEAPI}/compiler", LIB, VIEW])
def test_a_squashed_root_names_the_directory_that_it_cannot_enter(machine, packed, closed):
    add_view(machine / ONEAPI)
    machine.run("sync")
    squashed = [] if AS_ROOT else ["setpriv", "--bounding-set=-all"]
    (machine / closed).chmod(0)
    results = [run(*squashed, *machine.argv(word), status=1) for word in ("remove", "status")]
    (machine / closed).chmod(0o755)
    for result in results:
        assert f"cannot enter {machine / closed};" in result.stderr and not result.stdout
    assert_placed(machine / LIB, packed())


def test_what_is_in_place_needs_no_write_access(machine):
    """As on the client of a read-only share."""
    machine.run("sync")
    outcome = faults.inject(machine.argv("sync"))
    assert (outcome.returncode, outcome.calls) == (0, [])
