"""Runs take turns in a library directory, and a lock ends with its holder."""

import os
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support import ENVIRONMENT, need, run
from support.placement import LIB, RECEIPT, assert_placed, intercepted, ours_in
from support.roots import AS_ROOT

CONTAINER = [*AS_ROOT, "unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--uts"]


@contextmanager
def stalled_sync(machine, tmp_path, before=(), **variables):
    """A sync that has the lock, and waits until the block ends."""
    reached, gate = tmp_path / "reached", tmp_path / "gate"
    wait = f': >"{reached}"; while [ ! -e "{gate}" ]; do sleep 0.05; done'
    environment = intercepted(BEFORE_OPENING=RECEIPT, BEFORE=wait, **variables)
    with subprocess.Popen(
        [*before, *machine.argv("sync")],
        env={**ENVIRONMENT, **environment},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            while not reached.exists():
                assert process.poll() is None
                time.sleep(0.02)
            yield process
        finally:
            gate.touch()
            process.said = process.stdout.read()


def workspace_of(machine, name, age=0):
    workspace = machine / LIB / f".oneapi-ur-cuda.run.{name}"
    workspace.mkdir()
    os.utime(workspace, (0, time.time() - age))
    return workspace


@pytest.mark.parametrize("setting", ["one machine", "two containers", "no locks"])
def test_a_live_run_keeps_its_lock(machine, packed, tmp_path, setting):
    """Each container has the same process id, and cannot see the other's."""
    need("unshare")
    before = CONTAINER if setting == "two containers" else []
    variables = {"NO_LOCKS": "1"} if setting == "no locks" else {}
    with ThreadPoolExecutor(1) as pool:
        with stalled_sync(machine, tmp_path, before, **variables) as first:
            if not variables:
                (workspace,) = (machine / LIB).glob(".*.run.*")
                os.utime(workspace, (0, time.time() - 3600))
            second = pool.submit(run, *before, *machine.argv("sync"), env=intercepted(**variables))
            time.sleep(0.5)
            assert not second.done()
        assert "placed" in first.said and "already" in second.result().stdout
    assert_placed(machine / LIB, packed())


@pytest.mark.parametrize("action", ["sync", "remove"])
def test_the_lock_of_a_killed_container_is_free_at_once(machine, packed, tmp_path, action):
    need("unshare")
    renamed = [*CONTAINER, "sh", "-c", 'busybox hostname elsewhere && exec "$@"', "sh"]
    with stalled_sync(machine, tmp_path, renamed) as first:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()
    assert list((machine / LIB).glob(".*.run.elsewhere.*"))
    assert machine.run(action).stderr == ""
    if action == "sync":
        assert_placed(machine / LIB, packed())
    else:
        assert not ours_in(machine / LIB)


@pytest.mark.parametrize(
    "name",
    [f"{socket.gethostname()}-0badb007-1.77.abcdef", "another-node.77.locked-1"],
    ids=["of urpack 0.2", "of a node whose locks may be its own"],
)
def test_a_workspace_that_no_lock_vouches_for_counts_until_it_is_old(machine, packed, name):
    workspace = workspace_of(machine, name)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(machine.run, "sync", env=intercepted(NETWORK=machine / "opt"))
        time.sleep(0.5)
        assert not waiting.done() and not (machine / LIB / RECEIPT).exists()
        os.utime(workspace, (0, time.time() - 120))
        waiting.result()
    assert_placed(machine / LIB, packed())


@pytest.mark.exhaustive
def test_a_run_that_waits_in_vain_fails_only_if_it_had_a_change_to_make(machine, packed):
    machine.run("sync")
    workspace_of(machine, "another-node.77.abcdef", age=-3600)
    with ThreadPoolExecutor(2) as pool:
        removal = pool.submit(machine.run, "remove", env={"ONEAPI_UR_HOOK": 1}, status=1)
        assert "already in place" in machine.run("sync").stdout
    said = removal.result().stderr
    assert "holds the lock" in said and "libur_adapter_cuda.so.0 may still be there" in said
