"""What is refused before the long steps, and what the message says."""

import shutil
from pathlib import Path

import pytest

from support import URPACK, libraries, need, run, urpack, urpack_json
from support.sample import build_arguments, copy_sample
from support.upstream import Server, path_with_only, pinned_manifest


def toolkit(kit, directory, version="12020"):
    cuda = Path(shutil.copytree(kit / "cuda", directory)).absolute()
    header = cuda / "include/cuda.h"
    header.write_text(header.read_text().replace("12020", version))
    return cuda


def test_all_that_is_missing_is_named_in_one_message_before_any_download(kit):
    cuda = toolkit(kit, "cuda")
    (cuda / "include/nvml.h").unlink()
    with Server() as server:
        pinned_manifest(server, kit)
        said = urpack(
            "build", "--cuda", cuda, "--cache", "cache", env={"PATH": "/nonexistent"}, status=1
        ).stderr
    assert not server.requests and said.count("urpack:") == 1
    for missing in ("cmake 3.20", "make", "python3", "c++", "nvml.h"):
        assert f"  - {missing}" in said
    (command,) = [line for line in said.splitlines() if "fix:" in line]
    assert " install " in command and "cmake make python3 gcc" in command and "-12-2" in command


def test_an_old_cmake_is_named(kit):
    path = path_with_only("bin", "cc", "c++", "make", "python3", "objcopy")
    Path("bin/cmake").write_text("#!/bin/sh\necho cmake version 3.16.3\n")
    Path("bin/cmake").chmod(0o755)
    assert "cmake is 3.16.3" in urpack(*build_arguments(kit), env={"PATH": path}, status=1).stderr


def test_cuda_10_is_refused_with_the_calls_the_driver_and_the_way_out(kit):
    with Server() as server:
        pinned_manifest(server, kit)
        said = urpack(
            "build", "--cuda", toolkit(kit, "old", "10020"), "--cache", "cache", status=1
        ).stderr
    assert not server.requests and not Path("cache").exists()
    for expected in (
        "CUDA 10.2",
        "needs CUDA 11.8",
        "cuDeviceGetUuid_v2",
        "cuMemAllocAsync",
        "driver 520",
        "--cuda pinned",
        "driver 525",
    ):
        assert expected in said


def test_the_range_is_each_releases_own(kit):
    arguments = ["build", "--dry-run", "--cache", "cache", "--cuda", toolkit(kit, "cuda", "11080")]
    urpack(*arguments, "--oneapi", "2025.3")
    assert "needs CUDA 12.2" in urpack(*arguments, "--oneapi", "2026.1", status=1).stderr
    arguments[-1] = toolkit(kit, "next", "14000")
    assert "newer than any" in urpack(*arguments, "--oneapi", "2025.3").stderr


def test_the_oldest_cuda_builds_a_source_that_uses_a_later_name_of_nvml(kit):
    old = toolkit(kit, "old", "11080")
    with open(old / "include/nvml.h", "a") as header:
        header.write("int nvmlDeviceGetCurrentClocksThrottleReasons();\n")
    use = "using ask = decltype(nvmlDeviceGetCurrentClocksEventReasons);\n"
    source = copy_sample(Path("llvm"), {"source/adapters/cuda/start.cpp": use})
    assert "with CUDA 11.8" in urpack(*build_arguments(kit, source, old)).stderr


def test_the_hosts_cuda_is_found(kit):
    old, good = toolkit(kit, "old", "10020"), toolkit(kit, "good")
    plan = urpack_json(
        "build", "--dry-run", "--cache", "cache", env={"CUDA_HOME": old, "CUDA_PATH": good}
    )
    assert plan["items"][0]["sdk"] == f"12.2 in {good}"


def test_a_machine_with_no_toolkit_gets_the_pinned_one_and_one_with_an_old_one_is_told(kit):
    need("bwrap")
    bare = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--tmpfs",
        "/usr/local",
        "--tmpfs",
        "/usr/include",
        "--ro-bind",
        URPACK,
        URPACK,
        URPACK,
        "build",
        "--dry-run",
        "--cache",
        "cache",
    ]
    assert "the pinned CUDA 12.2" in run(*bare).stdout
    assert (
        "CUDA 10.2" in run(*bare, env={"CUDA_HOME": toolkit(kit, "old", "10020")}, status=1).stderr
    )


def test_offline_names_all_that_the_cache_lacks():
    said = urpack(
        "build",
        "--offline",
        "--oneapi",
        "2025.3",
        "--cuda",
        "pinned",
        "--umf",
        "pinned",
        "--cache",
        "cache",
        status=1,
    ).stderr
    assert all(
        what in said for what in ("the source of", "the pinned CUDA", "the UMF of", "urpack fetch")
    )
    assert "--umf DIR" in said and "--cuda DIR" in said


def test_the_conda_toolchain_needs_micromamba(kit):
    path = path_with_only("bin", "cmake", "make", "python3")
    said = urpack(
        *build_arguments(kit), "--toolchain", "conda", env={"PATH": path}, status=1
    ).stderr
    assert "micromamba" in said and "c++" not in said


def test_a_host_without_oneapi_is_told_what_pack_can_do(kit):
    need("setarch")
    said = run("setarch", "i686", URPACK, *build_arguments(kit), status=1).stderr
    assert "this machine is i686" in said and "urpack pack" in said


@pytest.mark.parametrize("name", ["a;b", "$(x)", 'a"b', "50%", "a\nb"])
def test_a_cache_path_that_cmake_would_misread_is_refused(kit, name):
    assert "--cache" in urpack(*build_arguments(kit)[:-1], name, status=1).stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    "release, found, least", [("2025.3", (5, 2), "5.3"), ("2026.2", (5, 7), "6.0")]
)
def test_an_old_hip_is_refused_with_the_least_version(release, found, least, tmp_path):
    libraries.library("rocm/lib/libamdhip64.so")
    Path("rocm/include/hip").mkdir(parents=True)
    Path("rocm/include/hip/hip_runtime.h").touch()
    Path("rocm/include/hip/hip_version.h").write_text(
        "#define HIP_VERSION_MAJOR {}\n#define HIP_VERSION_MINOR {}\n".format(*found)
    )
    build = ["build", "--backend", "hip", "--oneapi", release, "--offline", "--cache", "cache"]
    said = urpack(*build, env={"ROCM_PATH": tmp_path / "rocm"}, status=1).stderr
    assert f"HIP {least} or newer" in said and "has {}.{}".format(*found) in said
    assert not Path("cache").exists()
