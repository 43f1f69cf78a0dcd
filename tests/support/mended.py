"""The working sample adapter, built by urpack, under Intel's real libsycl on the mock driver."""

import fcntl
import json
import os
import shutil
from pathlib import Path

import pytest

from sample.assemble import ADAPTER, assemble  # noqa: F401
from support import TOP, conda_prefix, need, oneapi_prefix, release_of, run, urpack
from support.loaders import START, libsycl_in, real_runtime
from support.mock_cuda import build_libcuda, build_nvml
from support.sample import real_header, real_tables


def write_source(directory, version):
    return assemble(directory, real_header(version, "ur_api.h"), real_tables(version))


def once(directory, make):
    """Has one of pytest's workers fill the directory, while the others wait. Gives make's path."""
    with open(f"{directory}.lock", "a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        lock.seek(0)
        if made := lock.read():
            return Path(made)
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        made = make(directory)
        lock.write(str(made))
        return made


def write_driver(directory):
    build_nvml(directory / "libnvidia-ml.so.1")
    return build_libcuda(directory / "libcuda.so.1")


class Mended:
    """One runtime. Each adapter and program is built once, for all of pytest's workers."""

    def __init__(self, directory, version):
        self.directory, self.version = directory, version
        self.prefix = oneapi_prefix(version)
        self.libdir = once(directory / "oneapi", lambda place: real_runtime(place, version))
        self.driver = once(directory / "driver", write_driver)
        self.source = once(
            directory / "source", lambda place: write_source(place / "tree", version)
        )

    def build(self, place, cache, *arguments, **options):
        return urpack(
            *("build", "--oneapi", release_of(self.version), "--source", self.source),
            *("--cuda", conda_prefix("cuda-12.4"), "--umf", self.prefix, "--tracing", "off"),
            *("--cache", cache, "--output", place, "--format", "tar", "--no-node-program"),
            *arguments,
            **options,
        )

    def adapter(self, off=None):
        """Its unpacked archive, with lib/ and provenance.json. `off` is for --no-mend."""

        def make(place):
            self.build(place, self.directory / "cache", *(["--no-mend", off] if off else []))
            run("tar", "-xf", next(place.glob("*.tar.gz")), "-C", place, "--strip-components=1")
            return place

        return once(self.directory / f"without-{off}", make)

    def provenance(self, off=None):
        return json.loads((self.adapter(off) / "provenance.json").read_text())["source"]

    def program(self, source):
        """Compiles host-only SYCL, which may also call UR, the driver, and mock.h."""

        def make(place):
            program = place / Path(source).stem
            libraries = [libsycl_in(self.libdir), self.libdir / "libur_loader.so.0", self.driver]
            headers = [
                self.prefix / "include",
                real_header(self.version, "ur_api.h").parent,
                conda_prefix("cuda-12.4") / "targets/x86_64-linux/include",
                TOP / "tests/support/mock_cuda",
            ]
            run(
                *("g++", "-std=c++17", "-w", "-pthread", "-rdynamic", "-o", program, source),
                *(f"-I{path}" for path in headers),
                f"-DRELEASE={release_of(self.version).replace('.', '')}",
                *("-Wl,--as-needed,--allow-shlib-undefined", *libraries),
            )
            return program

        return once(self.directory / f"program-{Path(source).stem}", make)

    def run(self, source, *arguments, off=None, status=0, **variables):
        """Runs that program on one GPU, or on those of MOCK_GPUS."""
        path = [self.libdir, self.adapter(off) / "lib", self.driver.parent]
        env = {"LD_LIBRARY_PATH": ":".join(map(str, path)), "MOCK_GPUS": "90", **variables}
        result = run(*START, self.program(source), *arguments, env=env, status=status, timeout=60)
        # Any check fails with an adapter that did not load, which proves nothing of a mend.
        assert "initialization failed" not in result.stderr and "urAdapterGet" not in result.stdout
        return result


@pytest.fixture(scope="session")
def mended_on(tmp_path_factory):
    """mended_on("2026.2") is that runtime's Mended."""
    need("cmake", "g++")
    top = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        top = top.parent

    def get(version):
        (top / f"mended-{version}").mkdir(exist_ok=True)
        return Mended(top / f"mended-{version}", version)

    return get
