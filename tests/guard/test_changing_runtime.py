"""The guarded sample as it is installed, while what is around it changes."""

import shutil

import pytest

from support import TOP, run
from support.loaders import SONAME, START, real_runtime
from support.placement import LIB
from support.roots import ROOTS

DECLINED = "the adapter is for oneAPI 2025.3, and "


def list_devices(bench, libdir, *path):
    environment = bench.environment(*path, bench.driver)
    result = run(*START, bench.program, libdir / "libsycl.so.8", "local", env=environment)
    return result.stdout.splitlines(), result.stderr


def installer(bench):
    (path,) = bench.adapter().dist.glob("*.sh")
    return path


@pytest.mark.parametrize("kind", ROOTS)
def test_a_package_of_the_first_release_upgrades_to_a_guarded_one(bench, tmp_path, kind):
    root, built = ROOTS[kind]("root"), bench.adapter()
    libdir = real_runtime((root / LIB).parent, "2025.3")
    root.install(*(TOP / "tests/fixtures/packages-1/hooks").glob(f"*.{kind}"))
    assert (libdir / SONAME).read_bytes() != built.library.read_bytes()
    root.install(*built.dist.glob(f"oneapi-ur-cuda*.{kind}"))
    root.verify()
    assert (libdir / SONAME).read_bytes() == built.library.read_bytes()
    assert list_devices(bench, libdir, libdir) == (["cuda 1", "opencl 1"], "")


def test_another_release_is_loaded_while_our_prefix_stays_on_the_path(bench, tmp_path):
    ours, other = (real_runtime(tmp_path / release, release) for release in ("2025.3", "2025.2"))
    run("sh", installer(bench), "--prefix", "prefix", "--oneapi-root", ours.parent)
    assert list_devices(bench, ours, tmp_path / "prefix/lib", ours)[0] == ["cuda 1", "opencl 1"]
    listed, said = list_devices(bench, other, tmp_path / "prefix/lib", other, ours)
    assert listed == ["opencl 1"] and DECLINED in said


def test_the_runtime_is_replaced_under_the_installers_adapter(bench, tmp_path):
    libdir = real_runtime(tmp_path / "environment", "2025.3")
    run("sh", installer(bench), "--oneapi-root", libdir.parent)
    for path in list(libdir.glob("lib*")):
        if "adapter_cuda" not in path.name and not path.name.startswith("libumf.so.1"):
            path.unlink()
    shutil.copytree(real_runtime(tmp_path, "2025.2"), libdir, symlinks=True, dirs_exist_ok=True)
    listed, said = list_devices(bench, libdir, libdir)
    assert listed == ["opencl 1"] and DECLINED in said
