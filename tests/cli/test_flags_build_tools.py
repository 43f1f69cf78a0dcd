"""Real build tools with the site's module. Their programs' kernels must reach the driver."""

import re
import shutil
from pathlib import Path

import pytest

from support import TOP, conda_prefix, need, run
from support.machine import write
from support.site_module import kernel_source, kernels_in, with_module, write_module

pytestmark = pytest.mark.slow

SAMPLE = TOP / "tests/sample/linking"
SOURCES = {
    "alone.cpp": kernel_source("alone"),
    "defines.cpp": kernel_source("defines") + "int helper(int value) { return value + 1; }",
    "uses.cpp": kernel_source("uses", "volatile int kept = helper(3);"),
    "main.cpp": """#include <dlfcn.h>
        extern "C" void alone(), defines(), uses();
        extern "C" void run_all() {
            alone(), defines();
            #ifndef FORTRAN
            uses();
            #endif
            ((void (*)())dlsym(dlopen("liblaunch_all.so", RTLD_NOW), "launch_all"))();
        }
        #ifndef FORTRAN
        int main() { run_all(); }
        #endif""",
    "main.f90": """program main
        interface
          subroutine run_all() bind(c)
          end subroutine
        end interface
        call run_all()
        end program""",
}

# Each builds b/app, with a static library that needs a device link and a shared one that does not.
PROJECTS = {
    "meson": {
        "tools": ["meson", "ninja"],
        "commands": "meson setup b; ninja -C b",
        "meson.build": """project('p', 'cpp')
            add_project_arguments('-fsycl', language: 'cpp')
            add_project_link_arguments('-fsycl', language: 'cpp')
            subdir('sub')
            executable('app', 'main.cpp', link_with: [across, shared_library('alone', 'alone.cpp')])
            """,
        "sub/meson.build": "across = static_library('across', '../uses.cpp', '../defines.cpp')",
    },
    "scons": {
        "tools": ["scons"],
        "commands": "scons",
        "SConstruct": "import os\n"
        "env = Environment(ENV=os.environ, CXX=os.environ['CXX'], CXXFLAGS=['-fsycl'])\n"
        "parts = env.SharedObject(['uses.cpp', 'defines.cpp'])\n"
        "env.SharedLibrary('b/alone', 'alone.cpp')\n"
        "env.Program('b/app', ['main.cpp', *parts], LIBS=['alone'], LIBPATH=['b'])\n",
    },
    "cmake": {
        "tools": ["cmake", "ninja"],
        "commands": "cmake -B b -G Ninja -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON; ninja -C b",
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
            project(p CXX)
            add_compile_options(-fsycl)
            add_library(across STATIC uses.cpp defines.cpp)
            add_library(alone SHARED alone.cpp)
            add_executable(app main.cpp)
            target_link_libraries(app across alone)""",
    },
    "autotools": {
        "tools": ["autoreconf", "automake", "libtoolize", "make"],
        "commands": "autoreconf -i; ./configure --bindir=$PWD/b --libdir=$PWD/b; make install",
        "configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CXX\n"
        "LT_INIT([disable-static])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "Makefile.am": "AM_CXXFLAGS = -fsycl\nlib_LTLIBRARIES = libalone.la\n"
        "libalone_la_SOURCES = alone.cpp\nnoinst_LTLIBRARIES = libacross.la\n"
        "libacross_la_SOURCES = uses.cpp defines.cpp\nbin_PROGRAMS = app\n"
        "app_SOURCES = main.cpp\napp_LDADD = libacross.la libalone.la\n",
    },
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    top = tmp_path_factory.mktemp("site")
    oneapi = conda_prefix("oneapi-2025.3")
    write_module(top, "lua", oneapi, "sm_80")
    shared = ["-w", "-shared", "-fPIC", "-D_GNU_SOURCE"]
    run("gcc", *shared, SAMPLE / "program_calls.c", "-o", top / "program_calls.so")
    source, library = SAMPLE / "launch_all.cpp", top / "liblaunch_all.so"
    run("g++", *shared, "-std=c++17", f"-I{oneapi}/include", source, "-o", library)
    return top


@pytest.fixture
def launched_by(site, machine, tmp_path):
    """Runs a program under Intel's libsycl, and gives the kernels that the mock driver launched."""
    path = [*machine.path, site, tmp_path / "b", conda_prefix("oneapi-2025.3") / "lib"]
    env = {
        "LD_LIBRARY_PATH": ":".join(map(str, path)),
        "LD_PRELOAD": f"{site}/program_calls.so:{machine.driver}/libcuda.so.1",
        "MOCK_GPUS": "90",
        "ONEAPI_DEVICE_SELECTOR": "cuda:*",
    }

    def launching(program):
        names = run(program, env=env).stdout.split()
        return sorted(re.sub(r"^_ZTS\d+|_kernel$", "", name) for name in names)

    return launching


@pytest.fixture
def project(tmp_path):
    for name, text in SOURCES.items():
        write(tmp_path / name, text)
    return tmp_path


@pytest.mark.parametrize("tool", PROJECTS)
def test_a_project(site, project, launched_by, tool):
    files = dict(PROJECTS[tool])
    need(*files.pop("tools"))
    commands = files.pop("commands")
    for name, text in files.items():
        write(project / name, text)
    result = with_module(site, "lua", commands)
    assert "oneapi-ur" not in result.stdout + result.stderr
    assert launched_by("b/app") == ["alone", "defines", "uses"]
    assert kernels_in("b/app") == ["defines", "uses"]
    assert "libsycl.so" in run("readelf", "-d", "b/libalone.so").stdout


def test_gfortran_links_a_thin_archive(site, project, launched_by):
    need("gfortran")
    commands = """mkdir d; cd d
        icpx -fsycl -fPIC -DFORTRAN -c ../alone.cpp ../defines.cpp ../main.cpp
        ar rcT k.a *.o; cd ..; gfortran main.f90 d/k.a -lsycl"""
    assert with_module(site, "lua", commands).stderr == ""
    assert launched_by("./a.out") == ["alone", "defines"]


@pytest.mark.exhaustive
def test_whole_sycl_programs_give_right_results(tmp_path):
    """On Intel's OpenCL runtime for the CPU. The same programs serve on a GPU."""
    need("gfortran", "make", "meson", "ninja")
    oneapi = conda_prefix("oneapi-2025.3")
    write_module(tmp_path, "lua", oneapi, "sm_80,sm_90,spir64")
    shutil.copytree(SAMPLE, "sample")
    env = {"OCL_ICD_VENDORS": oneapi / "etc/OpenCL/vendors", "ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}
    with_module(tmp_path, "lua", "make -C sample", timeout=None)
    programs = sorted(Path("sample").glob("by-*"))
    assert len(programs) == 7
    for program in programs:
        assert with_module(tmp_path, "lua", str(program), env).stdout == "right\n"
