"""Each layout with Intel's real runtime: its OpenCL adapter is taken out, packaged and put back."""

import shutil

import pytest

from support import PYPI_RUNTIMES, conda_prefix, oneapi_prefix, release_of, run
from support.loaders import real_runtime, remove_signature, rewrite, share
from support.placement import (
    LIB,
    Machine,
    Packed,
    add_view,
    borrow,
    fingerprint,
    ours_in,
    real_flat,
    real_versioned,
    sees_cpu,
)
from support.roots import ONEAPI, ROOTS

NAME = "oneapi-ur-opencl-2025.3"


@pytest.mark.parametrize("kind", ROOTS)
def test_package_brings_the_device_back(kind, packed_opencl, tmp_path):
    root = ROOTS[kind](tmp_path / "root")
    path = real_versioned(root / ONEAPI)
    before = fingerprint(root / "opt")
    assert not sees_cpu(*path)
    root.install(packed_opencl[kind])
    root.verify()
    assert sees_cpu(*path)
    assert (root / LIB / packed_opencl.library.name).read_bytes() == packed_opencl.content
    root.remove(NAME)
    assert fingerprint(root / "opt") == before


def test_unified_layout_serves_a_program_outside_the_tree(packed_opencl, tmp_path):
    _, *others = real_versioned(tmp_path / "oneapi")
    view = add_view(tmp_path / "oneapi")
    run("sh", packed_opencl["sh"], "--oneapi-root", tmp_path / "oneapi")
    assert sees_cpu(view, *others)
    # The links are what does it.
    (view / "libur_adapter_opencl.so.0").unlink()
    assert not sees_cpu(view, *others)


def test_flat_prefix(packed_opencl, tmp_path):
    lib = real_flat(tmp_path / "env")
    run("busybox", "sh", packed_opencl["sh"], "--oneapi-root", tmp_path / "env")
    assert sees_cpu(lib)


def test_redist_loses_the_adapter_when_its_runtime_changes(packed_opencl, tmp_path):
    machine = Machine(tmp_path / "machine", packed_opencl)
    lib = real_flat(machine / ONEAPI / "redist")
    machine.run("sync")
    assert sees_cpu(lib)
    for loader in lib.glob("libur_loader.so*"):
        loader.unlink()
    borrow(["libur_loader.so*"], lib, "2025.2")
    assert "loader of oneAPI 2025.2, not 2025.3" in machine.run("sync", status=1).stderr
    assert not list(lib.glob("*opencl*"))


@pytest.mark.parametrize("release", ["2025.3", "2025.2"])
def test_open_source_prefix_goes_by_its_tables_and_its_maker(release, packed_opencl, tmp_path):
    """A stand-in: Intel's runtime without the compiler's signature, which gcc would not leave."""
    lib = real_flat(tmp_path / "dpcpp", release)
    remove_signature(lib)
    said = run("sh", packed_opencl["sh"], "-i", tmp_path / "dpcpp", status=1).stderr
    assert ("not Intel's build" if release == "2025.3" else "other function tables") in said
    assert not list(lib.glob("*opencl*"))
    if release == "2025.3":
        made_for_it = Packed(packed_opencl.library, tmp_path, "--oneapi-root", tmp_path / "dpcpp")
        run("sh", made_for_it["sh"], "-i", tmp_path / "dpcpp")
        assert sees_cpu(lib)
        real_flat(tmp_path / "intel", release)
        said = run("sh", made_for_it["sh"], "-i", tmp_path / "intel", status=1).stderr
        assert "made for an open-source one" in said


def test_force_over_intels_own_identical_adapter_is_undone(packed_opencl, tmp_path):
    machine = Machine(tmp_path / "machine", packed_opencl)
    path = real_versioned(machine / ONEAPI)
    for source in (conda_prefix("oneapi-2025.3") / "lib").glob("libur_adapter_opencl.so*"):
        shutil.copy2(source, machine / LIB, follow_symlinks=False)
    before = fingerprint(machine / LIB)
    machine.run("sync", status=1)
    machine.run("sync", "--force")
    assert sees_cpu(*path)
    machine.run("remove")
    assert fingerprint(machine / LIB) == before


def guarded_installer(bench, release):
    (path,) = bench.adapter(release).dist.glob("*.sh")
    return path


@pytest.mark.slow
@pytest.mark.parametrize("version", PYPI_RUNTIMES)
def test_a_package_made_with_no_oneapi_in_sight_has_no_warning(bench, tmp_path, version):
    built, image = bench.adapter(release_of(version)), tmp_path / "image"
    libdir = real_runtime(image / ONEAPI / "redist", version)
    if not (libdir / "libhwloc.so.15").exists():
        share(oneapi_prefix(version) / "lib/libhwloc.so.15", libdir / "libhwloc.so.15")
    shutil.copytree(built.files / "usr/lib", image / "usr/lib")
    for action in "sync", "check":
        assert run(built.command, action, "--root", image).stderr == ""


def test_a_libsycl_that_has_its_loader_inside_is_judged_by_itself(bench, tmp_path):
    libdir = real_runtime(tmp_path / "venv", "2026.2")
    run("sh", guarded_installer(bench, "2026.2"), "-i", "venv")
    for loader in libdir.glob("libur_loader.so*"):
        loader.unlink()
    share(oneapi_prefix("2026.1") / "lib/libur_loader.so.0", libdir / "libur_loader.so.0")
    assert "already in place" in run("sh", guarded_installer(bench, "2026.2"), "-i", "venv").stdout
    refusal = run("sh", guarded_installer(bench, "2026.1"), "-i", "venv", status=1).stderr
    assert "its runtime is oneAPI 2026.2, not 2026.1" in refusal and ours_in(libdir)


def test_opencl_is_refused_where_it_is_linked_in(packed, tmp_path):
    """No such package is made for 2026.2, so that runtime poses as an update of 2026.1."""
    libdir = real_runtime(tmp_path / "venv", "2026.2")
    for libsycl in libdir.glob("libsycl.so*"):
        rewrite(libsycl, b"Compiler 2026.2.", b"Compiler 2026.1.")
    installer = packed(release="2026.1", backend="opencl")["sh"]
    assert "OpenCL adapter linked in" in run("sh", installer, "-i", "venv", status=1).stderr
    assert not list(libdir.glob("*opencl*"))


@pytest.mark.parametrize("name", [b"urAdapterGetDdiTables", b"urGetDdiProcAddrTable"])
def test_a_stray_string_in_the_loader_does_not_cost_the_adapter(bench, tmp_path, name):
    libdir = real_runtime(tmp_path / "env", "2025.3")
    run("sh", guarded_installer(bench, "2025.3"), "-i", "env")
    rewrite(libdir / "libur_loader.so.0", b"\0.shstrtab\0", b"\0.shstrtab\0" + name + b"\0")
    result = run("sh", guarded_installer(bench, "2025.3"), "-i", "env")
    assert "already in place" in result.stdout and "function" not in result.stderr
