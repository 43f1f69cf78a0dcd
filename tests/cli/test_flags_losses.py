"""With the site's module, a SYCL build gets GPU code or a message, by whatever way it is built."""

import os
from pathlib import Path

import pytest

from support import conda_prefix, need, run, urpack_json
from support.machine import write
from support.site_module import request, with_module, write_module

# No SYCL header, so that it compiles in a moment.
KERNEL = """
template <class Name, class Work> [[clang::sycl_kernel]] void launch(const Work &work) { work(); }
int work(int count) { launch<class tiny>([=] { volatile int kept = count; }); return 0; }
"""
MAIN = "int work(int); int main(int count, char **) { return work(count); }"


def has_kernel(program="a.out"):
    """An image may be there and empty. Each kernel in NVIDIA's machine code has such a section."""
    return b".nv.info._ZTS" in Path(program).read_bytes()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The module, and an object with no SYCL."""
    top = tmp_path_factory.mktemp("site")
    write_module(top, "lua", conda_prefix("oneapi-2025.3"), "sm_80")
    write(top / "kernel.cpp", KERNEL)
    write(top / "main.cpp", MAIN)
    with_module(top, "lua", "icpx -c main.cpp", cwd=top)
    return top


@pytest.fixture
def build(site):
    """Runs commands with the module loaded, and gives what they said. $S is the site."""
    oneapi = conda_prefix("oneapi-2025.3")

    def building(commands, **env):
        env = {"S": site, "ONEAPI": oneapi, **env}
        return with_module(site, "lua", commands, env).stderr

    return building


@pytest.mark.parametrize(
    "compiler", ["icx", "dpcpp -Wno-deprecated", "$ONEAPI/bin/icpx", "$ONEAPI/bin/icx"]
)
def test_however_the_compiler_is_named(build, tmp_path, compiler):
    write(tmp_path / "flags.rsp", "" if "dpcpp" in compiler else "-fsycl")
    said = build(f"{compiler} @flags.rsp $S/kernel.cpp $S/main.o")
    assert has_kernel() and "oneapi-ur" not in said


def test_cmake_takes_the_launcher_for_the_name_icpx(build, tmp_path):
    need("cmake", "make")
    project = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\nmessage(${CMAKE_CXX_COMPILER})"
    write(tmp_path / "CMakeLists.txt", project)
    said = build(
        'cmake -B b -DCMAKE_CXX_COMPILER=icpx; echo "$CXX" >&2',
        CMAKE_PREFIX_PATH=conda_prefix("oneapi-2025.3"),
    )
    found, launcher = said.split()
    assert found == launcher


@pytest.mark.parametrize(
    "flags, message",
    [
        ("-fsycl-targets=spir64", "own targets replace the site's"),
        ("-fsycl-targets=nvidia_gpu_sm_90,nvidia_gpu_sm_80", "only the first NVIDIA target"),
        ("-DPIC", "libtool takes -fsycl off the link"),
    ],
)
def test_a_compiler_with_a_full_path_tells_what_is_lost(build, flags, message):
    assert message in build(f"$ONEAPI/bin/icpx -Werror -fsycl {flags} -c $S/kernel.cpp")


@pytest.mark.parametrize("compiler", ["clang++", "$ONEAPI/bin/icpx"])
def test_commands_without_sycl_are_the_same_as_without_the_module(build, compiler):
    need("clang++")
    command = f"{compiler} -### -c $S/main.cpp"
    assert build(command) == build(f"module unload sycl-gpu; {command}")


def test_cmath_without_relocatable_device_code(build, tmp_path):
    source = "#include <cmath>\n" + KERNEL.replace("= count", "= std::nearbyint(count * 0.3f)")
    write(tmp_path / "round.cpp", source)
    build("icpx -fsycl -fno-sycl-rdc round.cpp $S/main.o")
    assert has_kernel()


@pytest.mark.slow
@pytest.mark.parametrize("wrapper", ["mpicxx.mpich", "mpicxx.openmpi"])
def test_mpi_wrappers(build, tmp_path, wrapper):
    need(wrapper)
    write(tmp_path / "rank.cpp", "#include <mpi.h>\nint start() { return MPI_Init(0, 0); }")
    build(f"{wrapper} -c rank.cpp; {wrapper} -fsycl $S/kernel.cpp $S/main.o rank.o")
    assert has_kernel()


CACHED = "-fsycl -MD -MF kernel.d -c $S/kernel.cpp"


@pytest.mark.parametrize("mode", ["CCACHE_DEPEND", "CCACHE_NODEPEND"])
def test_ccache_keeps_no_object_from_before_the_module(build, tmp_path, mode):
    need("ccache")
    command = f"ccache $ONEAPI/bin/icpx {CACHED}"
    build(f"(module unload sycl-gpu; {command}); {command}", CCACHE_DIR=tmp_path, **{mode: 1})
    assert b"cuda-sm_80" in Path("kernel.o").read_bytes()


def test_ccache_gives_back_a_finished_object(build, tmp_path):
    need("ccache")
    again = f"rm kernel.o kernel.d; ccache icpx {CACHED}; ccache --print-stats >&2"
    said = build(
        f"ccache icpx {CACHED}; {again}; g++ $S/main.o kernel.o -lsycl", CCACHE_DIR=tmp_path
    )
    assert "direct_cache_hit\t1" in said and has_kernel()
    assert Path("kernel.d").read_text().startswith("kernel.o: ")


def test_ccache_tells_launchers_of_one_age_apart(site, tmp_path):
    need("ccache")
    env = {"S": site, "CCACHE_DIR": tmp_path, "CCACHE_DEPEND": 1}
    for arch in "sm_80", "sm_90":
        words = request("cmake", conda_prefix("oneapi-2025.3"), arch)
        launcher = urpack_json(*words, "--prefix=apps")["launcher"]
        os.utime(launcher, (0, 0))
        run("sh", "-c", f"ccache {launcher} {CACHED}", env=env)
        assert f"cuda-{arch}".encode() in Path("kernel.o").read_bytes()
