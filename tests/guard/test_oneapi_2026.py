"""The guarded sample of each release of 2026, with Intel's real libsycl of each version."""

import pytest

from support import PYPI_RUNTIMES, release_of, run
from support.loaders import SONAME, START, libsycl_in, real_runtime, share

RELEASES = sorted({release_of(version) for version in PYPI_RUNTIMES})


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
