"""Trees that other users can write, and runs that meet in one tree."""

import hashlib
import os
import shlex
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import ENVIRONMENT, faults, libraries, need, run, snapshot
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


@pytest.mark.parametrize("most", [3, pytest.param(None, marks=pytest.mark.exhaustive)])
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


def lock_of(machine, scope, process, age=0):
    workspace = machine / LIB / f".oneapi-ur-cuda.run.{scope}.{process}.abcdef"
    workspace.mkdir()
    os.utime(workspace, (0, time.time() - age))
    return workspace


def our_scope():
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()[:8]
    return f"{socket.gethostname()}-{boot}-{os.stat('/proc/self/ns/pid').st_ino}"


@pytest.mark.parametrize("scope", [our_scope(), "another-node"], ids=["here", "elsewhere"])
def test_waits_for_a_live_run_and_never_takes_its_lock(machine, packed, scope):
    workspace = lock_of(machine, scope, os.getpid())
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(machine.run, "sync", "--force", status=1)
        time.sleep(0.5)
        assert not waiting.done()
        os.utime(workspace, (0, time.time() - 120))
        said = waiting.result().stderr
    assert f"process {os.getpid()} of {scope} holds" in said and f"remove {workspace}\n" in said
    assert ours_in(machine / LIB) == {workspace.name}
    workspace.rmdir()
    machine.run("sync")
    assert_placed(machine / LIB, packed())
    # It stops only those who have something to change.
    lock_of(machine, scope, os.getpid(), age=120)
    assert "already in place" in machine.run("sync").stdout


def test_clears_the_locks_of_runs_that_have_ended(machine, packed):
    with subprocess.Popen(["true"]) as gone, subprocess.Popen(["true"]) as zombie:
        gone.wait()
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        lock_of(machine, our_scope(), gone.pid)
        lock_of(machine, our_scope(), zombie.pid)
        uptime = float(Path("/proc/uptime").read_text().split()[0])
        lock_of(machine, f"{socket.gethostname()}-0badb007-1", os.getpid(), age=uptime + 100)
        machine.run("sync")
    assert_placed(machine / LIB, packed())


def test_a_run_keeps_its_lock_when_its_first_process_is_killed(machine, packed, tmp_path):
    gate = tmp_path / "gate"
    stalling = intercept(tmp_path, "chmod", f'while [ ! -e "{gate}" ]; do sleep 0.1; done')
    with subprocess.Popen(machine.argv("sync"), env=stalling, stdout=subprocess.PIPE) as first:
        try:
            while first.poll() is None and (tmp_path / "bin/chmod").exists():
                time.sleep(0.02)
            first.kill()
            first.wait()
            (workspace,) = (machine / LIB).glob(".*.run.*")
            os.utime(workspace, (0, time.time() - 120))
            assert "holds the lock" in machine.run("sync", status=1).stderr
        finally:
            gate.touch()
        assert b"placed" in first.stdout.read()
    assert_placed(machine / LIB, packed())


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """A library that leaves a file behind, in the current directory, when it is loaded."""
    code = """#include <fcntl.h>
        __attribute__((constructor)) static void run(void) { creat("ran", 0644); }"""
    return libraries.library(tmp_path_factory.mktemp("planted") / "libplanted.so", code=code)


@pytest.mark.parametrize(
    "shell, variables",
    [
        ("dash", {"PATH": ":/usr/bin:/bin:"}),
        ("bash", {"PATH": ".:../lib:/usr/bin:/bin"}),
        ("dash", {"LD_LIBRARY_PATH": "/nowhere:", "LD_PRELOAD": "libplanted.so"}),
        ("bash", {"LD_LIBRARY_PATH": "/nowhere;../lib", "LD_AUDIT": "libplanted.so"}),
        ("dash", {"LD_PRELOAD": "libm.so.6 ./libplanted.so"}),
        ("dash", {"LD_LIBRARY_PATH": "{libdir}"}),
    ],
)
def test_nothing_in_the_libdir_is_run_or_loaded(machine, packed, planted, shell, variables):
    libdir, machine.shell = machine / LIB, SHELLS[shell]
    # GNU's grep and stat need these, and no shell does.
    for name in planted.name, "libpcre2-8.so.0", "libpcre.so.3", "libselinux.so.1":
        shutil.copy(planted, libdir / name)
    for tool in "stat", "grep", "tr", "od", "mktemp", "tar", "rm":
        (libdir / tool).write_text(f'#!/bin/sh\n: >ran\nexec {shutil.which(tool)} "$@"\n')
        (libdir / tool).chmod(0o755)
    environment = {name: value.format(libdir=libdir) for name, value in variables.items()}
    machine.run("sync", env=environment)
    assert_placed(libdir, packed())
    machine.run("remove", env=environment)
    assert not list(Path().rglob("ran"))


def test_containers_with_one_host_name_take_turns(machine, packed, tmp_path):
    """Each has the same process id, and cannot see the other's."""
    need("unshare")
    container = [*AS_ROOT, "unshare", "--pid", "--fork", "--mount-proc", *machine.argv("sync")]
    gate = tmp_path / "gate"
    stalling = intercept(tmp_path, "chmod", f'while [ ! -e "{gate}" ]; do sleep 0.1; done')
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(run, *container, env=stalling)
        try:
            while not first.done() and not list((machine / LIB).glob(f".*.run.*/{FILE}")):
                time.sleep(0.05)
            second = pool.submit(run, *container)
            time.sleep(1)
            assert not second.done()
        finally:
            gate.touch()
        assert "placed" in first.result().stdout and "already" in second.result().stdout
    assert_placed(machine / LIB, packed())


def intercept(directory, tool, commands):
    """An environment in which the first call of a tool runs some commands before it."""
    script = directory / "bin" / tool
    script.parent.mkdir()
    script.write_text(f'#!/bin/sh\nrm "$0"\n{commands}\nexec {shutil.which(tool)} "$@"\n')
    script.chmod(0o755)
    return {"PATH": f"{script.parent}:{ENVIRONMENT['PATH']}"}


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
    result = machine.run(
        *words, env=intercept(tmp_path, "head", f"{removal} >/dev/null"), status=status
    )
    assert answer in result.stdout + result.stderr and "damaged" not in result.stderr


@pytest.mark.parametrize("shell", ["dash", "busybox"])
@pytest.mark.parametrize("closed", ["opt", ONEAPI, f"{ONEAPI}/compiler", LIB, VIEW])
def test_a_squashed_root_names_the_directory_that_it_cannot_enter(machine, packed, closed, shell):
    machine.shell = SHELLS[shell]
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
