"""The mend fill-2d, which serves only the builds of libsycl whose units are shown here."""

import shutil
import struct
from pathlib import Path

import pytest

from support import PYPI_RUNTIMES, TOP, release_of
from support.loaders import libsycl_in, real_runtime

CHECKS = TOP / "tests/gpu/mends_host.cpp"
SELDOM = [pytest.param(version, marks=pytest.mark.exhaustive) for version in PYPI_RUNTIMES[:-1]]


def code_segment(library):
    """Where the executable segment of these bytes starts and ends."""
    (table,) = struct.unpack_from("<Q", library, 32)
    (count,) = struct.unpack_from("<H", library, 56)
    for index in range(count):
        kind, flags, start, _, _, size = struct.unpack_from("<IIQQQQ", library, table + 56 * index)
        if kind == 1 and flags & 1:
            return start, start + size
    raise ValueError("it has no code")


def fingerprint(library):
    """As fill_2d.hpp works it out, to be listed there."""
    start, end = code_segment(library)
    value = end - start
    for (word,) in struct.iter_unpack("<Q", library[start : end - (end - start) % 8]):
        value = (value ^ word) * 0x9E3779B97F4A7C15 % 2**64
        value ^= value >> 32
    return f"{value:#018x}"


def run_with(mended, libdir, **options):
    path = f"{libdir}:{mended.adapter(options.get('off'))}/lib:{mended.driver.parent}"
    return mended.run(CHECKS, "fill-2d", LD_LIBRARY_PATH=path, **options)


@pytest.mark.parametrize("version", ["2025.2", "2025.3", *SELDOM, PYPI_RUNTIMES[-1]])
def test_each_listed_libsycl_passes_elements(mended_on, tmp_path, version):
    libdir = real_runtime(tmp_path / "runtime", version)
    listed = (TOP / "src/adapter/mends/fill-2d/fill_2d.hpp").read_text()
    assert fingerprint(libsycl_in(libdir).read_bytes()) in listed
    result = run_with(mended_on(release_of(version)), libdir)
    assert "fill-2d: right" in result.stdout and not result.stderr


def test_a_libsycl_that_differs_by_one_byte_keeps_its_own_kernel(mended_on):
    mended = mended_on("2026.2")
    libdir = Path(shutil.copytree(mended.libdir, "changed", symlinks=True)).absolute()
    library = bytearray(libsycl_in(libdir).read_bytes())
    # The compiler pads between functions with this instruction, which never runs.
    library[library.index(b"\xcc" * 8, *code_segment(library)) + 4] = 0x90
    libsycl_in(libdir).unlink()
    (libdir / libsycl_in(mended.libdir).name).write_bytes(library)
    assert "is offered: WRONG" in run_with(mended, libdir, status=1).stdout


def test_without_the_mend_there_is_no_2d_fill(mended_on):
    mended = mended_on("2026.2")
    assert "is offered: WRONG" in run_with(mended, mended.libdir, off="all", status=1).stdout
