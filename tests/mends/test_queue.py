"""The queue's rules, by checks that need no luck and that also run on a GPU."""

import re
from pathlib import Path

import pytest

from support import TOP, run
from support.mended import once

CHECKS = TOP / "tests/gpu/queue_checks.cpp"
ORDERS = ["mixture", "mixture-in-threads", "pauses-in-order", "pauses-out-of-order"]
OLDER = [
    pytest.param(name, marks=pytest.mark.exhaustive) for name in ("2025.2", "2026.0", "2026.1")
]

# What each check must find with an adapter that lacks the mend.
FAULTS = {
    "mixture": "seed 1: a",
    "mixture-in-threads": "seed 1: a",
    "pauses-in-order": "queue's wait during command: a queue's wait does not cover",
    "pauses-out-of-order": "another queue's barrier during queue's wait: a command does not follow",
    "kept-stream": "a queue's wait does not cover",
    "native-events": "complete after a wait: WRONG\n  on the default stream: a command does not",
    "default-stream": "default-stream: WRONG",
    "quiet-exit": "quiet-exit: WRONG",
    "calls": "1 of cuEventCreate",
    "overlap": "overlap: WRONG",
}


def check(mended, name, off=None, library=None, **options):
    library = library or mended.adapter(off) / "lib/libur_adapter_cuda.so.0"
    options = {"UR_ADAPTERS_FORCE_LOAD": library, "MOCK_GPUS": "80,90", **options}
    return mended.run(CHECKS, name, off=off, **options)


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.parametrize("version", ["2025.3", "2026.2", *OLDER])
def test_each_check_passes_with_the_mend(mended_on, version, name):
    result = check(mended_on(version), name)
    assert f"{name}: right" in result.stdout and not result.stderr
    if name.startswith("pauses"):
        assert int(re.search(r"(\d+) orders", result.stdout)[1]) > 2000


@pytest.mark.parametrize("name", FAULTS)
def test_each_check_fails_without_it(mended_on, name):
    assert FAULTS[name] in check(mended_on("2026.2"), name, off="all", status=1).stdout


def test_the_mixture_fails_when_one_wait_is_dropped(mended_on):
    assert "dropped-waits: right" in check(mended_on("2026.2"), "dropped-waits").stdout


@pytest.fixture(scope="module")
def sanitized(mended_on):
    """The options of check() for an adapter that is compiled for ThreadSanitizer."""
    mended = mended_on("2026.2")

    def make(place):
        compiler = place / "g++"
        compiler.write_text('#!/bin/sh\nexec g++ "$@" -fsanitize=thread -O1\n')
        compiler.chmod(0o755)
        # The audit rightly packages no such library, so it is taken from the cache.
        result = mended.build(place, place / "cache", env={"CXX": compiler}, status=1)
        assert "it links libtsan" in result.stderr
        (library,) = place.glob("cache/**/libur_adapter_cuda.so.0.*")
        return library

    return {
        "library": once(mended.directory / "sanitized", make),
        "LD_PRELOAD": Path(run("g++", "-print-file-name=libtsan.so").stdout.strip()).resolve(),
        "TSAN_OPTIONS": "halt_on_error=1",
    }


@pytest.mark.parametrize("name", ORDERS[1:])
def test_thread_sanitizer_finds_no_race(mended_on, sanitized, name):
    result = check(mended_on("2026.2"), name, **sanitized)
    assert f"{name}: right" in result.stdout and not result.stderr


def test_the_locks_of_the_mock_hide_no_race_from_it(mended_on, sanitized):
    result = check(mended_on("2026.2"), "staged-race", status=1, **sanitized)
    assert "ThreadSanitizer: data race" in result.stderr
