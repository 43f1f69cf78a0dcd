"""The guarded sample of each release of 2026, with Intel's real libsycl of each version."""

import json
from pathlib import Path

import pytest

from support import PYPI_RUNTIMES, oneapi_prefix, release_of, run, urpack_json
from support.loaders import SONAME, START, libsycl_in, real_runtime, share
from support.sample import real_tables

RELEASES = sorted({release_of(version) for version in PYPI_RUNTIMES})


def slot_lister(bench):
    def make(directory):
        run("gcc", "-o", directory / "program", Path(__file__).with_name("list_slots.c"), "-ldl")
        return directory / "program"

    return bench.once("slot lister", make)


def list_devices(bench, libdir, **variables):
    environment = bench.environment(libdir, bench.driver, **variables)
    result = run(*START, bench.program, libsycl_in(libdir), "local", env=environment)
    return sorted(result.stdout.splitlines()), result.stderr.splitlines()


@pytest.mark.parametrize("alone", [False, True], ids=["beside OpenCL", "alone"])
@pytest.mark.parametrize("version", PYPI_RUNTIMES)
@pytest.mark.parametrize("release", RELEASES)
def test_each_adapter_serves_its_own_release_and_declines_the_others(
    bench, tmp_path, release, version, alone
):
    libdir = real_runtime(tmp_path, version)
    share(bench.adapter(release).library, libdir / SONAME)
    variables = {"ONEAPI_DEVICE_SELECTOR": "cuda:*"} if alone else {}
    others = [] if alone else ["opencl 1"]
    listed, said = list_devices(bench, libdir, **variables)
    if release == release_of(version):
        assert (listed, said) == (["cuda 1", *others], [])
    else:
        assert listed == others and len(said) == 1
        assert f"is for oneAPI {release}, and " in said[0]
        assert f"is of oneAPI {release_of(version)}" in said[0]


@pytest.mark.parametrize("version", PYPI_RUNTIMES)
def test_a_build_with_no_oneapi_in_sight_is_known_to_fit(bench, version):
    release = release_of(version)
    for runtime in [], ["--oneapi-root", oneapi_prefix(version)]:
        report = urpack_json("audit", bench.adapter(release).library, "--oneapi", release, *runtime)
        assert report["provenance"]["library"]["layout"]["verified"]
        assert not {"tables", "slots"} & {finding["check"] for finding in report["findings"]}


@pytest.mark.parametrize("version", ["2026.1.0", "2026.1.2"])
@pytest.mark.parametrize("source", ["2026.1.0", "2026.1.2"])
def test_each_function_gets_the_slot_that_the_patch_release_has_for_it(bench, source, version):
    """Five functions came in 2026.1.1, and two of them in the middle of a table."""
    tables = real_tables(source)
    built = bench.adapter("2026.1")
    if source == "2026.1.0":
        built = bench.adapter("2026.1", "first of 2026.1", tables, umf="2026.1")
    theirs = {name: slots for name, slots in real_tables(version).items() if name.endswith("Exp")}
    libdir = oneapi_prefix(version) / "lib"
    environment = bench.environment(libdir, bench.driver, UR_ADAPTERS_FORCE_LOAD=built.library)
    arguments = [f"{name}={len(slots)}" for name, slots in theirs.items()]
    result = run(slot_lister(bench), libdir / "libur_loader.so.0", *arguments, env=environment)
    assert result.stderr == ""
    assert json.loads(result.stdout) == {
        name: [tables[name].index(slot) if slot in tables[name] else -1 for slot in slots]
        for name, slots in theirs.items()
    }
