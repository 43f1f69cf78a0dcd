"""The whole pipeline, on the sample source."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support import (
    URPACK,
    conda_prefix,
    libraries,
    need,
    run,
    snapshot,
    urpack,
    urpack_json,
    write_json,
)
from support.sample import (
    NO_MENDS,
    SAMPLE,
    build_arguments,
    build_sample,
    copy_sample,
    working_sample,
)
from support.upstream import Server, pinned_manifest, sha256


def provenance(result):
    return result["items"][0]["provenance"]


def shipped(directory="unpacked"):
    """The library in the .deb in dist/."""
    need("dpkg-deb")
    shutil.rmtree(directory, ignore_errors=True)
    run("dpkg-deb", "-x", next(Path("dist").glob("*-2025.3_*.deb")), directory)
    return next(Path(directory).absolute().rglob("libur_adapter_*"))


def symbols(path):
    return sorted(line.split()[-2:] for line in run("nm", "-D", path).stdout.splitlines())


def test_from_a_server_to_both_packages_and_again_behind_an_air_gap(kit, tmp_path):
    with Server() as server:
        pinned_manifest(server, kit)
        urpack("fetch", "--cache", "fetched")
        online = urpack_json("build", "--cuda", "pinned", "--cache", "cache")
    assert [Path(file["path"]).suffix for file in online["files"]] == [".rpm", ".deb"]
    assert all(
        sha256(Path(file["path"]).read_bytes()) == file["sha256"] for file in online["files"]
    )
    record, library = provenance(online), shipped()
    assert sha256(library.read_bytes()) == record["library"]["sha256"]
    assert json.loads(library.with_name("provenance.json").read_text()) == record
    assert (record["source"]["tag"], record["toolchain"]["cuda"], record["floors"]["driver"]) == (
        "v0.1.0",
        "12.2",
        "525",
    )
    assert re.findall(r"\((R\w*PATH)\).*\[(.*)]", run("readelf", "-d", library).stdout) == [
        ("RPATH", libraries.SEARCH_PATH)
    ]
    assert b"origin.cpp" in library.read_bytes() and bytes(tmp_path) not in library.read_bytes()

    # Another directory, time, zone and umask, and no network at all.
    need("unshare")
    elsewhere = tmp_path / "élse where"
    shutil.copytree("fetched", elsewhere / "deeper/cache", symlinks=True)
    shutil.copy("manifest.json", elsewhere)
    run(
        "unshare",
        "-Urn",
        URPACK,
        "build",
        "--offline",
        "--cuda",
        "pinned",
        "--cache",
        "deeper/cache",
        cwd=elsewhere,
        umask=0o077,
        env={"TZ": "NZST-12", "CXXFLAGS": "-O0", "LDFLAGS": "-Wl,-rpath,/x"},
    )
    for package in Path("dist").iterdir():
        assert package.read_bytes() == (elsewhere / package).read_bytes()


def test_the_cache_key_covers_source_toolchain_and_options(kit, tmp_path):
    source = copy_sample(tmp_path / "source")
    cuda = shutil.copytree(kit / "cuda", tmp_path / "my 'cuda'; $(x)")
    before = snapshot(source)

    def cached(*arguments, **options):
        return build_sample(kit, *arguments, source=source, cuda=cuda, **options)["items"][0][
            "cached"
        ]

    assert (cached(), cached(), cached("--release", "2", "--output", "other")) == (
        False,
        True,
        True,
    )
    assert snapshot(source) == before
    unity = symbols(shipped())
    assert not cached("--no-unity")
    assert symbols(shipped()) == unity

    # Each change below breaks the build, which shows that the cached library was not taken.
    Path("c++").write_text(
        '#!/bin/sh\ncase $1 in --version | -dumpversion) exec c++ "$@" ;; esac\nexit 1\n'
    )
    Path("c++").chmod(0o755)
    assert (
        "CMake failed"
        in urpack(*build_arguments(kit, source, cuda), env={"CXX": "./c++"}, status=1).stderr
    )
    (cuda / "lib/stubs/libcuda.so").write_bytes((kit / "umf/lib/libumf.so.1").read_bytes())
    said = urpack(*build_arguments(kit, source, cuda), "--no-unity", status=1).stderr
    assert "undefined reference to `cu" in said
    (source / "unified-runtime/CMakeLists.txt").write_text("broken(")
    assert "CMake Error" in urpack(*build_arguments(kit, source), status=1).stderr


DRIVER_THAT_TELLS = """
#include <cuda.h>
#include <stdio.h>
#if CUDA_VERSION >= 13000
#define WHERE CUmemLocation
#define FLAGS unsigned flags,
#define DEVICE(where) (where.type == CU_MEM_LOCATION_TYPE_HOST ? -1 : where.type == CU_MEM_LOCATION_TYPE_DEVICE ? where.id : -9)
#else
#define WHERE CUdevice
#define FLAGS
#define DEVICE(where) where
#endif
CUresult cuMemAdvise(CUdeviceptr p, size_t n, CUmem_advise a, WHERE w) { return printf("advise %d\\n", DEVICE(w)) < 0; }
CUresult cuMemPrefetchAsync(CUdeviceptr p, size_t n, WHERE w, FLAGS CUstream s) { return printf("prefetch %d\\n", DEVICE(w)) < 0; }
int urSampleAdvise(CUdeviceptr, int);
int main(void) { return urSampleAdvise(4096, 5); }
"""


@pytest.mark.parametrize(
    "cmake, cuda, driver",
    [
        ("3.20", "12.4", "525"),
        ("4", "13.1", "580"),
        pytest.param("3.20", "13.1", "580", marks=pytest.mark.slow),
        pytest.param("4", "12.4", "525", marks=pytest.mark.slow),
    ],
)
def test_real_cuda_headers_with_the_oldest_and_newest_cmake(kit, cmake, cuda, driver):
    toolkit = conda_prefix(f"cuda-{cuda}")
    Path("bin").mkdir()
    Path("bin/cmake").symlink_to(conda_prefix(f"cmake-{cmake}") / "bin/cmake")
    record = provenance(
        build_sample(kit, cuda=toolkit, env={"PATH": f"{Path('bin').absolute()}:/usr/bin:/bin"})
    )
    assert record["toolchain"]["cmake"].startswith(cmake + ".")
    assert (record["toolchain"]["cuda"], record["floors"]["driver"]) == (cuda, driver)
    assert record["toolchain"]["tracing"] and record["toolchain"]["unity"]
    library, target = shipped(), toolkit / "targets/x86_64-linux"
    assert b"sample tracing with CUPTI" in library.read_bytes()

    # The device, and the host, reach the driver as the same places under either CUDA.
    shutil.copy(library, "bin/libur_adapter_cuda.so.0")
    for name in ("libcuda.so", "libnvidia-ml.so"):
        Path(f"bin/{name}.1").symlink_to(target / "lib/stubs" / name)
    env = {"LD_LIBRARY_PATH": f"bin:{kit}/umf/lib"}
    run(
        "gcc",
        "-rdynamic",
        f"-I{target}/include",
        "-xc",
        "-",
        "-xnone",
        library,
        input=DRIVER_THAT_TELLS,
        env=env,
    )
    assert run("./a.out", env=env).stdout == "advise 5\nadvise -1\nprefetch 5\n"


def test_tracing_on_needs_cupti_and_xpti(kit, tmp_path):
    assert "cupti.h" in urpack(*build_arguments(kit), "--tracing", "on", status=1).stderr
    cuda = conda_prefix("cuda-12.4")
    alone = shutil.copytree(SAMPLE / "unified-runtime", tmp_path / "alone")
    assert (
        "no xpti" in urpack(*build_arguments(kit, alone, cuda), "--tracing", "on", status=1).stderr
    )
    assert not provenance(build_sample(kit, "--tracing", "off", cuda=cuda))["toolchain"]["tracing"]
    assert b"sample tracing" not in shipped().read_bytes()


def test_tracing_that_does_not_compile_fails_the_build_only_if_it_was_asked_for(kit, tmp_path):
    source = copy_sample(tmp_path / "source", {"../xpti/src/xpti_proxy.cpp": "#error changed\n"})
    arguments = [*build_arguments(kit, source, conda_prefix("cuda-12.4")), "--no-unity"]
    assert "#error changed" in urpack(*arguments, "--tracing", "on", status=1).stderr
    result = urpack(*arguments, "--json")
    assert "so it is built with --tracing off" in result.stderr
    assert not provenance(json.loads(result.stdout))["toolchain"]["tracing"]


def test_a_source_that_is_no_single_unit_gets_the_plain_build(kit, tmp_path):
    clash = "\nstatic int clash = 1;\n"
    source = copy_sample(
        tmp_path / "source",
        {f"source/adapters/cuda/{name}.cpp": clash for name in ("memory", "start")},
    )
    result = urpack(*build_arguments(kit, source), "--json")
    assert "trying the plain build" in result.stderr
    assert provenance(json.loads(result.stdout))["toolchain"]["unity"] is False


def test_a_failed_build_shows_the_first_error_and_the_log(kit, tmp_path):
    source = copy_sample(
        tmp_path / "source", {"source/common/pool.cpp": "int a = first;\nint b = second;\n"}
    )
    said = urpack(*build_arguments(kit, source), "--no-unity", status=1).stderr
    assert re.search(r"pool\.cpp:\d+:\d+: error: 'first'", said) and "second" not in said
    assert "second" in Path(re.search(r"the whole log is (.*)", said)[1]).read_text()
    assert not Path("dist").exists()


def test_another_cuda_h_cannot_slip_in(kit, tmp_path):
    edit = {
        "source/adapters/cuda/CMakeLists.txt": "target_include_directories(ur_adapter_cuda BEFORE PRIVATE .)\n"
    }
    source = copy_sample(tmp_path / "source", edit)
    other = (kit / "cuda/include/cuda.h").read_text().replace("12020", "12060")
    (source / "unified-runtime/source/adapters/cuda/cuda.h").write_text(other)
    assert "another cuda.h" in urpack(*build_arguments(kit, source), "--no-unity", status=1).stderr


def test_an_unused_cmake_option_is_an_error(kit, tmp_path):
    source = copy_sample(tmp_path / "source")
    lists = source / "unified-runtime/CMakeLists.txt"
    lists.write_text(lists.read_text().replace("UR_BUILD_TOOLS", "UR_TOOLS"))
    assert "CMake option UR_BUILD_TOOLS" in urpack(*build_arguments(kit, source), status=1).stderr


def test_with_intels_runtime_the_function_list_must_match_and_its_umf_is_used(kit, tmp_path):
    oneapi = conda_prefix("oneapi-2025.3")
    source = copy_sample(tmp_path / "source")
    arguments = [
        "build",
        *NO_MENDS,
        "--source",
        source,
        "--cuda",
        kit / "cuda",
        "--oneapi-root",
        oneapi,
        "--cache",
        "cache",
    ]
    said = urpack(*arguments, status=1).stderr
    assert "its table Adapter has other functions" in said and "building" not in said
    shutil.rmtree(source)
    working_sample(source)
    assert provenance(urpack_json(*arguments))["toolchain"]["umf"].startswith("1.0.")
    assert ["U", "umfPoolMalloc@UMF_1.0"] in symbols(shipped())


def test_several_backends_side_by_side(kit, tmp_path):
    rocm = tmp_path / "rocm"
    libraries.library(rocm / "lib/libamdhip64.so", "libamdhip64.so.6", ["hipInit"])
    (rocm / "include/hip").mkdir(parents=True)
    for name in ("hip_runtime.h", "hip_runtime_api.h"):
        (rocm / "include/hip" / name).write_text('extern "C" int hipInit(unsigned);\n')
    backends = ["cuda", "hip", "opencl"]
    write_json(
        Path("manifest.json"),
        {"items": [{"backend": name, "oneapi_version": "2025.3"} for name in backends]},
    )
    result = build_sample(
        kit,
        "--jobs",
        3,
        "--no-node-program",
        env={"ROCM_PATH": rocm, "OPENCL_ROOT": conda_prefix("oneapi-2025.3")},
    )
    needed = [set(item["provenance"]["library"]["needed"]) for item in result["items"]]
    assert all(
        name in names
        for name, names in zip(["libcuda.so.1", "libamdhip64.so.6", "libOpenCL.so.1"], needed)
    )
    assert len(os.listdir("dist")) == 6


def test_a_source_that_would_download_opencl_gets_the_machines(kit, tmp_path):
    adapter = """
        list(APPEND CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}")
        include(FetchOpenCL)
        target_link_libraries(ur_adapter_opencl PRIVATE OpenCL-Headers ${OpenCL_LIBRARY})
    """
    edits = {
        "source/adapters/opencl/CMakeLists.txt": adapter,
        "FetchOpenCL.cmake": 'message(FATAL_ERROR "here the real source would start a download")',
    }
    result = urpack_json(
        *("build", "--backend", "opencl", "--oneapi", "2025.3", "--cache", "cache"),
        *("--source", copy_sample(tmp_path / "source", edits), "--umf", kit / "umf"),
        env={"OPENCL_ROOT": conda_prefix("oneapi-2025.3")},
    )
    assert "libOpenCL.so.1" in provenance(result)["library"]["needed"]


@pytest.mark.slow
def test_the_conda_toolchain_needs_no_more_than_intels_loader_and_is_reproducible(kit):
    if not shutil.which("micromamba"):
        pytest.skip("micromamba is not installed")
    # micromamba needs the user's own network settings and package cache.
    online = {"http_proxy": "", "https_proxy": "", **os.environ, "ASAN_OPTIONS": "exitcode=99"}
    arguments = ["--oneapi", "2025.3", "--source", SAMPLE, "--toolchain", "conda"]
    urpack("fetch", *arguments, "--cache", "cache", env=online, timeout=1200)
    shutil.copytree("cache", "copied", symlinks=True)
    first = urpack_json("build", *arguments, *NO_MENDS, "--cache", "cache", "--offline")
    shutil.rmtree("cache")
    assert (
        urpack_json("build", *arguments, *NO_MENDS, "--cache", "copied", "--offline", umask=0o077)
        == first
    )
    record = provenance(first)
    assert record["toolchain"]["kind"] == "conda" and record["toolchain"]["tracing"]
    assert record["floors"]["glibcxx"] is None
    assert [int(part) for part in record["floors"]["glibc"].split(".")] <= [2, 28]
    assert os.getcwd().encode() not in shipped().read_bytes()
