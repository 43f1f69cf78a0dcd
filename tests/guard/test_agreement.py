"""One table of cases, on which the audit, doctor, sync and Intel's sycl-ls must agree."""

import json
import shutil

import pytest

from support import URPACK, conda_prefix, run, urpack
from support.loaders import SONAME, START, real_runtime, remove_signature, rewrite, share
from support.machine import ASAN_OPTIONS

OF_FIT = {"tables", "slots", "adapter-release", "adapter-slots", "adapter-unknown"}
UNMEASURED = {"name": "unmeasured", "manifest": {"releases": {"2025.3": {"slots": []}}}}


def loader_with(old, new):
    return lambda libdir: rewrite(libdir / "libur_loader.so.0", old, new)


def signed_as_the_next_release(libdir):
    for name in "libur_loader.so.0", "libsycl.so.8":
        rewrite(libdir / name, b"Compiler 2025.3", b"Compiler 2026.0")


# The adapter, the runtime and what is done to it; then the verdict from files, and with the loader
# loaded. "in part" is a misfit whose device still works.
CASES = {
    "its own release": ({}, "2025.3", None, "fits", "fits"),
    "no signature": ({}, "2025.3", remove_signature, "fits", "fits"),
    "an earlier release": ({}, "2025.2", None, "misfit", "misfit"),
    "a later release": ({"release": "2025.2"}, "2025.3", None, "misfit", "misfit"),
    "the earlier release's own": ({"release": "2025.2"}, "2025.2", None, "fits", "fits"),
    "equal tables, another signature": (
        {},
        "2025.3",
        signed_as_the_next_release,
        "misfit",
        "misfit",
    ),
    "another core function": (
        {},
        "2025.3",
        loader_with(b"\0urSamplerRetain\0", b"\0urSamplerRemain\0"),
        "misfit",
        "misfit",
    ),
    "another experimental function": (
        {},
        "2025.3",
        loader_with(b"\0urUSMPoolTrimToExp\0", b"\0urUSMPoolTramToExp\0"),
        "in part",
        "in part",
    ),
    "slots unknown to the build": (UNMEASURED, "2025.3", None, "unknown", "in part"),
}
QUICK = ["its own release", "an earlier release"]


def verdict_of(findings):
    """The audit fails a misfit in part, which doctor only warns of."""
    for finding in findings:
        if finding["check"] not in OF_FIT:
            continue
        if "leave that table empty" in finding["cause"]:
            return "in part"
        return "misfit" if finding["severity"] == "failure" else "unknown"
    return "fits"


@pytest.mark.parametrize(
    "case", [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in CASES]
)
def test_every_tool_gives_the_same_answer(bench, tmp_path, case):
    adapter, release, change, from_files, loaded = CASES[case]
    built, image = bench.adapter(**adapter), tmp_path / "image"
    prefix = image / "opt/intel/oneapi/redist"
    libdir = real_runtime(prefix, release)
    if change:
        change(libdir)
    for other in "2025.2", "2025.3":
        for path in (conda_prefix(f"oneapi-{other}") / "lib").glob("libumf.so.*"):
            share(path, tmp_path / "umf" / path.name)
    environment = bench.environment(libdir, tmp_path / "umf", bench.driver)
    program = shutil.copy(conda_prefix("oneapi-2025.3") / "bin/sycl-ls", tmp_path)
    before = run(*START, program, env=environment).stdout.splitlines()

    shutil.copytree(built.files / "usr/lib", image / "usr/lib")
    refused = from_files == "misfit"
    synced = run(built.command, "sync", "--root", image, status=int(refused))
    assert (libdir / SONAME).exists() != refused
    assert ("skipped" in synced.stderr) == refused, synced.stderr

    # Whatever sync says, a runtime may change under an adapter that was placed.
    if refused:
        share(built.library, libdir / SONAME)
    listed = run(*START, program, env=environment)
    gpus = [line for line in listed.stdout.splitlines() if line not in before]
    assert len(gpus) == (loaded != "misfit") and set(before) <= set(listed.stdout.splitlines())
    if loaded == "fits":
        assert "oneapi-ur" not in listed.stderr

    def doctor(*arguments):
        variables = {**environment, "ASAN_OPTIONS": ASAN_OPTIONS}
        result = run(URPACK, "doctor", "--json", *arguments, env=variables, status=None)
        return json.loads(result.stdout)["run"]

    assert verdict_of(doctor("--root", image)["findings"]) == from_files
    assert verdict_of(doctor("--static", "--oneapi-root", prefix)["findings"]) == from_files
    answer = doctor("--oneapi-root", prefix)
    assert verdict_of(answer["findings"]) == loaded
    assert (answer["answer"] == "yes") == bool(gpus), answer

    # The audit is for the release that the runtime says it is.
    said = "2026.0" if change is signed_as_the_next_release else release
    audited = urpack(
        "audit", built.library, "--oneapi", said, "--oneapi-root", prefix, "--json", status=None
    )
    assert verdict_of(json.loads(audited.stdout)["findings"]) == loaded
