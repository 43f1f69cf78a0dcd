import shutil
from functools import cache

import pytest

from support import conda_prefix
from support.placement import FILE, LIB, Machine, Packed, mock_adapter
from support.roots import mock_runtime


@pytest.fixture(scope="session")
def packed(tmp_path_factory):
    """packed(...) gives packages of a mock adapter; another `number` has other bytes."""

    @cache
    def make(
        number=1,
        name=FILE,
        release="2025.3",
        stem="oneapi-ur",
        roots=("/opt/intel/oneapi",),
        backend="cuda",
        tables=None,
        node_program=False,
    ):
        directory = tmp_path_factory.mktemp("packed")
        library = mock_adapter(
            directory,
            name.replace("cuda", backend),
            backend=backend,
            release=release,
            tables=tables,
            mark=f"{stem} {number}",
        )
        options = ("--oneapi", release, "--release", number, "--backend", backend)
        if not node_program:
            options += ("--no-node-program",)
        return Packed(library, directory, *options, package={"name": stem, "oneapi_roots": roots})

    return make


@pytest.fixture(scope="session")
def packed_opencl(tmp_path_factory):
    """Packages of Intel's own OpenCL adapter, the one adapter that needs no GPU."""
    prefix = conda_prefix("oneapi-2025.3")
    return Packed(
        prefix / "lib/libur_adapter_opencl.so.0.12.0",
        tmp_path_factory.mktemp("opencl"),
        "--backend",
        "opencl",
        "--oneapi-root",
        prefix,
    )


@pytest.fixture(scope="session")
def add_runtime(tmp_path_factory):
    """add_runtime(directory, ...) puts a mock runtime there; the options are mock_runtime()'s."""

    @cache
    def compiled(**options):
        return mock_runtime(tmp_path_factory.mktemp("runtime"), **options)

    def add(directory, **options):
        directory.mkdir(parents=True, exist_ok=True)
        for path in compiled(**options).iterdir():
            (directory / path.name).unlink(missing_ok=True)
            shutil.copy(path, directory, follow_symlinks=False)
        return directory

    return add


@pytest.fixture
def machine(tmp_path, packed, add_runtime):
    """A machine with the package's files and a oneAPI 2025.3, before any sync."""
    machine = Machine(tmp_path / "machine", packed())
    add_runtime(machine / LIB)
    return machine
