"""The site module, the toolchain file and their launcher, with real Lmod, Modules and CMake."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import TOP, URPACK, conda_prefix, need, run, urpack, urpack_json
from support.libraries import library
from support.machine import SONAME, link, script, toolkit, write
from support.programs import TINY, amd_images_in, has_spirv, images_in
from support.site_module import request, with_module, write_module

TARGETS = "-fsycl-targets=nvidia_gpu_sm_80,amd_gpu_gfx90a,spir64"
NVIDIA_IMAGE = {"ptx 80", "elf 80", "elf 90"}
BARE = "nvptx64-nvidia-cuda"


@pytest.fixture
def echoing(machine):
    """A oneAPI whose icpx prints its arguments."""
    script(machine.lib.parent / "bin/icpx", r"printf '%s\n' " + '"$@"')
    return machine


@pytest.fixture
def launch(echoing, tmp_path):
    """Gives what the launcher adds to a command, and what it says."""
    made = urpack_json(*request("cmake", echoing.root), "--prefix", tmp_path / "apps")
    cuda, tuning, rocm = made["flags"][2:]
    paths = {cuda: "CUDA", rocm: "ROCM"}

    def added_to(*words):
        result = run(made["launcher"], *words)
        assert (cuda in result.stdout) == (tuning in result.stdout)
        got = [word for word in result.stdout.splitlines() if word != tuning]
        assert got[-len(words) :] == list(words)
        added = got[: -len(words)]
        if cuda in added or rocm in added:
            assert added[-2:] == ["-Xarch_device", "-Wno-error=pass-failed"]
            del added[-2:]
        return [paths.get(word, word) for word in added], result.stderr

    return added_to


def test_what_the_launcher_adds(launch, tmp_path):
    nvidia, amd = f"-Xsycl-target-backend={BARE}", "-Xsycl-target-backend=amdgcn-amd-amdhsa"
    write(tmp_path / "link.rsp", f'a.o "-fsycl"\r\n-fsycl-targets={BARE} @link.rsp')
    cases = {
        "-c plain.cpp": [],
        "-fsycl -fno-sycl a.cpp": [],
        "-fsycl -fsycl-device-only a.cpp": [],
        "-fsycl a.cpp": [TARGETS, "CUDA", "ROCM"],
        f"-fsycl -fsycl-targets={BARE}": [nvidia, "--offload-arch=sm_80", "CUDA"],
        "@link.rsp": [nvidia, "--offload-arch=sm_80", "CUDA"],
        f"-fsycl -fsycl-targets={BARE} {nvidia} --cuda-gpu-arch=sm_90": ["CUDA"],
        "-fsycl -fsycl-targets=spir64 -fsycl-targets=nvidia_gpu_sm_90": ["CUDA"],
        f"-fsycl -fsycl-targets=amdgcn-amd-amdhsa,{BARE} {nvidia} --offload-arch=sm_90": [
            "CUDA",
            amd,
            "--offload-arch=gfx90a",
            "ROCM",
        ],
        "-fsycl -fsycl-targets=spir64 -E a.cpp": [],
    }
    for command, added in cases.items():
        got, said = launch(*command.split())
        assert got == added, command
        # A link for NVIDIA alone leaves out this site's AMD GPU.
        assert bool(said) == ("CUDA" in added and "ROCM" not in added or "sm_90" in command), (
            command
        )
    assert launch("-fsycl", '-DNAME="a  b"', "*", "$(id)")[0] == [TARGETS, "CUDA", "ROCM"]


def test_a_link_that_leaves_the_gpus_out_is_told(launch):
    added, said = launch("-fsycl", "-fsycl-targets=spir64", "a.o")
    assert added == [] and "no code for those GPUs" in said


@pytest.mark.parametrize(
    "targets, message",
    [
        ("nvidia_gpu_sm_70,amd_gpu_gfx90a", None),
        ("nvidia_gpu_sm_80,nvidia_gpu_sm_90,amd_gpu_gfx90a", None),
        ("nvidia_gpu_sm_90,nvidia_gpu_sm_80,amd_gpu_gfx90a", "only the first NVIDIA target, sm_90"),
        ("nvidia_gpu_sm_90,amd_gpu_gfx90a", "leaves out sm_80, so"),
        ("nvidia_gpu_sm_90a,amd_gpu_gfx90a", "leaves out sm_80, so"),
        ("nvidia_gpu_sm_80,amd_gpu_gfx942", "leaves out gfx90a, so"),
        ("spir64", "leaves out sm_80 sm_90 gfx90a, so this gets no code for those GPUs; remove"),
    ],
)
def test_a_command_names_each_gpu_that_it_will_not_run_on(launch, targets, message):
    said = launch("-fsycl", f"-fsycl-targets={targets}", "a.o")[1]
    assert message in said if message else said == ""
    assert launch("-fsycl", f"-fsycl-targets={targets}", "-c", "a.cpp")[1] == said
    assert launch("-fsycl", f"-fsycl-targets={targets}", "-E", "a.cpp")[1] == ""


def test_response_files_may_nest_and_quote(launch, tmp_path):
    write(tmp_path / "with space.rsp", "-fsycl")
    write(tmp_path / "outer.rsp", "-c '@with space.rsp'")
    write(tmp_path / "macro.rsp", '-c "-DFLAGS=-O2 -fsycl -g"')
    assert launch("@outer.rsp")[0] == [TARGETS, "CUDA", "ROCM"]
    assert launch("@macro.rsp")[0] == []


def test_a_projects_bare_target_builds_with_cuda_13(tmp_path):
    made = urpack_json(*request("cmake", conda_prefix("oneapi-2025.3")), "--prefix=apps")
    words = [made["launcher"], "-Werror", "-fsycl", f"-fsycl-targets={BARE}"]
    run(*words, "-c", write(tmp_path / "app.cpp", TINY))
    run(*words, "app.o")
    assert images_in("a.out") == [NVIDIA_IMAGE] * 2  # The link adds one with no kernel.


@pytest.mark.parametrize("form", ["lua", "tcl"])
def test_a_module_loads_and_unloads(echoing, tmp_path, form):
    odd = tmp_path / 'it\'s "é" $(touch ran) [exit] {a'
    echoing.root.rename(odd)
    write_module(tmp_path, form, odd)
    show = 'echo "$CXX|$PATH|$LD_LIBRARY_PATH"'
    before = {"CXX": "g++", "PATH": "/usr/bin:/bin", "LD_LIBRARY_PATH": "/mine"}
    commands = f"icpx -fsycl | head -n 1; {show}; module unload sycl-gpu; {show}"
    flag, loaded, unloaded = with_module(tmp_path, form, commands, before).stdout.splitlines()
    compiler, path, libraries = loaded.split("|")
    assert flag == TARGETS and path == f"{Path(compiler).parent}:/usr/bin:/bin"
    assert libraries.startswith(f"/mine:{odd}/compiler/2025.3/lib:{odd}/umf/1.0/lib")
    assert unloaded == "|".join(before.values()) and not Path("ran").exists()


@pytest.mark.parametrize("form", ["lua", "tcl"])
def test_unloading_gives_back_the_whole_environment(echoing, tmp_path, form):
    write_module(tmp_path, form, echoing.root)
    before = {"CCC_OVERRIDE_OPTIONS": "+-DMINE", "OMPI_CXX": "g++", "CMAKE_PREFIX_PATH": "/mine"}
    commands = 'echo "$CCC_OVERRIDE_OPTIONS"; module unload sycl-gpu; env'
    edits, *after = with_module(tmp_path, form, commands, before).stdout.splitlines()
    assert edits.startswith("#s/^-fsycl$/--config=") and edits.endswith(".cfg/ +-DMINE")
    assert {f"{name}={value}" for name, value in before.items()} <= set(after)
    assert not [line for line in after if str(tmp_path / "apps") in line]


@pytest.mark.parametrize("form", ["lua", "tcl"])
def test_only_one_module_is_loaded_at_a_time(echoing, tmp_path, form):
    write_module(tmp_path, form, echoing.root, "80")
    other = write_module(tmp_path / "second", form, echoing.root, "90").stdout
    write(tmp_path / "modules" / ("other.lua" if form == "lua" else "other"), other)
    commands = """module load other || :; $CXX -fsycl; module unload sycl-gpu
        [ "${CXX-}" = "$(command -v icpx)" ]; module purge; echo ===; env"""
    loaded, after = with_module(tmp_path, form, commands).stdout.split("===", 1)
    # Lmod replaces the first module, and Environment Modules refuses the second.
    assert ("sm_90" if form == "lua" else "sm_80") in loaded and "/apps/" not in after


@pytest.mark.parametrize("form", ["lua", "tcl", "cmake"])
def test_the_file_of_a_failed_run_cannot_be_used(tmp_path, form):
    need("cmake")
    text = urpack("flags", "--arch=h100", "--format", form, status=2).stdout
    file = write(tmp_path / "modules" / ("sycl-gpu" if form == "tcl" else f"sycl-gpu.{form}"), text)
    if form == "cmake":
        result = run("cmake", "-P", file, status=1)
    else:
        result = with_module(tmp_path, form, "true", status=1)
    assert "flags command that wrote this file failed" in " ".join(result.stderr.split())


def test_the_launcher_outlives_the_oneapi_ur_that_made_it(echoing, tmp_path):
    node = shutil.copytree(URPACK.parent / "node", tmp_path / "node")
    made = run(node / "bin/oneapi-ur", *request("cmake", echoing.root), "--prefix=apps", "--json")
    launcher = Path(json.loads(made.stdout)["launcher"])
    shutil.rmtree(node)
    assert TARGETS in run(link(tmp_path / "c++", launcher), "-fsycl").stdout
    assert f"{launcher.parent}/../lib/oneapi-ur/libjansson" in run("ldd", launcher).stdout

    (echoing.lib.parent / "bin/icpx").unlink()
    assert "install oneAPI at the same path" in run(launcher, "-fsycl", status=1).stderr
    write(launcher.parent.parent / "share/launcher.json", "")
    assert "that made this launcher again" in run(launcher, "-fsycl", status=1).stderr


def test_what_lies_beside_icpx_lies_beside_the_launcher():
    oneapi = conda_prefix("oneapi-2025.3")
    made = urpack_json(*request("cmake", oneapi, "80"), "--prefix=apps")
    top = Path(made["launcher"]).parent.parent
    for name in "lib/libur_adapter_opencl.so", "lib/libimf.a", "include/sycl", "bin/compiler/clang":
        assert (top / name).samefile(oneapi / name)


def test_lmod_unloads_the_tcl_module_too(echoing, tmp_path):
    write_module(tmp_path, "tcl", echoing.root)
    shown = with_module(tmp_path, "lua", "$CXX -fsycl; module unload sycl-gpu; echo ===; env")
    loaded, after = shown.stdout.split("===", 1)
    assert TARGETS in loaded and str(tmp_path / "apps") not in after


@pytest.mark.parametrize("form", ["lua", "tcl"])
def test_one_module_gives_the_compiler_the_adapter_and_the_tools(echoing, tmp_path, form):
    prefix = tmp_path / "adapter prefix"
    echoing.remove_adapter()
    said = write_module(tmp_path, form, echoing.root, "90").stderr
    assert "no NVIDIA GPUs until" in said and "will not give oneapi-ur" in said

    echoing.place(echoing.parts.adapter(), prefix / "lib", receipt=False)
    shutil.copytree(URPACK.parent / "node", prefix, dirs_exist_ok=True)
    write(prefix / "provenance.json", "{}")
    words = [*request(form, echoing.root, "90"), "--prefix", tmp_path / "apps"]
    named = urpack(*words, "--adapter", prefix)
    assert "adapter is installed" not in named.stderr and "oneapi-ur," not in named.stderr
    assert run(prefix / "bin/oneapi-ur", *words).stdout == named.stdout
    write(prefix / "oneapi-root", f"{echoing.root}\n")
    unnamed = [*request(form, None, "90"), "--prefix", tmp_path / "apps"]
    assert run(prefix / "bin/oneapi-ur", *unnamed).stdout == named.stdout
    write(tmp_path / "modules" / ("sycl-gpu.lua" if form == "lua" else "sycl-gpu"), named.stdout)
    node = {"LD_LIBRARY_PATH": echoing.driver, "MOCK_GPUS": "90"}
    shown = with_module(tmp_path, form, "icpx -fsycl; sycl-ls; oneapi-ur --version", node).stdout
    assert "nvidia_gpu_sm_90" in shown and "[cuda:gpu]" in shown and "\noneapi-ur " in shown


@pytest.mark.slow
def test_an_adapter_that_cannot_serve_is_refused(echoing, bench, tmp_path):
    words = [*request("lua", echoing.root, "90"), "--prefix=apps", "--adapter=other"]
    library(tmp_path / "other/lib/libur_adapter_hip.so.0")
    assert "no prefix with an adapter for these GPUs" in urpack(*words, status=1).stderr
    link(tmp_path / "other/lib" / SONAME, bench.adapter("2025.2").library)
    assert "is for oneAPI 2025.2" in urpack(*words, status=1).stderr


FINDS_CUDA = """cmake_minimum_required(VERSION 3.20)
project(finds C)
find_library(DRIVER cuda REQUIRED)
message("home $ENV{CUDA_PATH}")
add_executable(app app.c)
target_link_libraries(app ${DRIVER})
"""


@pytest.mark.parametrize("form", ["lua", "cmake"])
def test_a_project_links_to_the_driver_on_a_node_without_one(echoing, tmp_path, form):
    need("cmake", "make", "readelf")
    cuda = toolkit(tmp_path / "cuda")
    script(cuda / "bin/nvcc", "")
    library(cuda / "lib64/stubs/libcuda.so", soname="libcuda.so.1", exports=["cuInit"])
    words = ["flags", "--arch=90", "--cuda", cuda, "--oneapi-root", echoing.root, "--prefix=apps"]
    file = write(tmp_path / f"modules/sycl-gpu.{form}", urpack(*words, "--format", form).stdout)
    write(tmp_path / "CMakeLists.txt", FINDS_CUDA)
    write(tmp_path / "app.c", "int cuInit(int); int main(void) { return cuInit(0); }")
    build = "cmake -B b && cmake --build b"
    if form == "lua":
        result = with_module(tmp_path, form, build)
    else:
        result = run("sh", "-c", build, env={"CMAKE_TOOLCHAIN_FILE": file})
    dynamic = run("readelf", "-d", "b/app").stdout
    assert f"home {cuda}\n" in result.stderr and "libcuda.so.1" in dynamic
    assert "stubs" not in dynamic


def test_lmod_keeps_the_launcher_ahead_of_a_later_oneapi(echoing, tmp_path):
    write_module(tmp_path, "lua", echoing.root)
    write(tmp_path / "modules/oneapi.lua", f'prepend_path("PATH", "{echoing.lib.parent}/bin")')
    assert TARGETS in with_module(tmp_path, "lua", "module load oneapi; icpx -fsycl").stdout


def test_with_the_module_loaded_the_real_compiler_is_still_meant(echoing, tmp_path):
    first = write_module(tmp_path, "tcl", echoing.root).stdout
    again = " ".join(map(str, [URPACK, *request("tcl", None), "--prefix=apps"]))
    assert with_module(tmp_path, "tcl", f"unset LD_LIBRARY_PATH; {again}").stdout == first


def test_doctor_sees_the_real_oneapi_behind_a_launcher(echoing, tmp_path):
    launcher = Path(urpack_json(*request("cmake", echoing.root), "--prefix=apps")["launcher"])
    echoing.env |= {"PATH": f"{launcher.parent}:/usr/bin", "CUDA_HOME": conda_prefix("cuda-13.1")}
    report = echoing.doctor()
    assert report["compiler"] == str(echoing.lib.parent / "bin/icpx")
    assert len(report["runtimes"]) == 1


def test_a_script_that_stands_in_for_icpx_is_not_launched(echoing, tmp_path):
    shim = script(tmp_path / "shim/icpx", "exit 1").parent
    env = {"PATH": shim, "CMPLR_ROOT": echoing.lib.parent}
    made = urpack_json(*request("cmake", None), "--prefix=apps", env=env)
    assert TARGETS in run(made["launcher"], "-fsycl").stdout


def test_every_user_can_compile_whatever_the_admins_home_and_umask(tmp_path):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        top, home = Path(name), tmp_path / "home"
        arguments = (top, "tcl", conda_prefix("oneapi-2025.3"), "sm_80,sm_90")
        closed = write_module(*arguments, env={"HOME": home}, umask=0o077)
        assert f"{top} is closed to other users" in closed.stderr
        top.chmod(0o755)
        assert str(top) not in write_module(*arguments).stderr and not home.exists()
        directories = [path for path in (top / "apps").rglob("*") if path.is_dir()]
        assert all(path.stat().st_mode & 0o005 == 0o005 for path in [top / "apps", *directories])
        write(top / "work/app.cpp", TINY).parent.chmod(0o777)
        nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        with_module(top, "tcl", "icpx -fsycl app.cpp", cwd=top / "work", **nobody)
        assert images_in(top / "work/a.out") == [NVIDIA_IMAGE]


@pytest.mark.parametrize(
    "words, status, said",
    [
        (["--format=lua"], 2, "add --prefix DIR"),
        (["--format=lua", "--prefix="], 2, "--prefix"),
        (["--format=cmake", "--adapter=/opt"], 2, "with --format lua or tcl"),
        (["--format=cmak"], 2, "did you mean 'cmake'?"),
        (["--format=tcl", "--prefix=my apps"], 1, "set --prefix to a directory of yours with a"),
        (["--format=tcl", "--prefix=a:b"], 1, "has a colon"),
        (["--format=tcl", "--prefix=/dev/null/apps"], 1, "set --prefix to a directory where"),
    ],
)
def test_refusals(echoing, words, status, said):
    result = urpack("flags", "--arch=spir64", "--oneapi-root", echoing.root, *words, status=status)
    assert "failed" in result.stdout or words == ["--format=cmak"]
    assert said in result.stderr and "icpx-" not in result.stdout


def test_a_launcher_needs_a_compiler(machine):
    result = machine.run(URPACK, "flags", "--arch=spir64", "--format=cmake", status=1)
    assert "needs icpx" in result.stderr and "--oneapi-root" in result.stderr


def test_the_toolchain_file_keeps_odd_paths_whole(echoing, tmp_path):
    need("cmake")
    odd = tmp_path / 'a "b" ${c} @d@ \\e'
    echoing.root.rename(odd)
    text = urpack(*request("cmake", odd), "--prefix=apps").stdout
    write(tmp_path / "twice.cmake", text + text + 'message("$ENV{LD_LIBRARY_PATH}")')
    path = run("cmake", "-P", "twice.cmake", env={"LD_LIBRARY_PATH": "/mine"}).stderr
    assert path.startswith(f"/mine:{odd}/compiler/2025.3/lib:") and path.count("2025.3") == 1


@pytest.mark.slow
@pytest.mark.parametrize("cmake", ["cmake-3.20", "cmake-4"])
def test_the_toolchain_file_needs_nothing_else(tmp_path, cmake):
    need("make")
    project = shutil.copytree(TOP / "examples/cmake", tmp_path / "project")
    write(project / "main.cpp", TINY)
    words = request("cmake", conda_prefix("oneapi-2025.3"), "sm_80,sm_90")
    file = write(tmp_path / "gpu.cmake", urpack(*words, env={"HOME": tmp_path}).stdout)
    program = conda_prefix(cmake) / "bin/cmake"
    run(program, "-S", project, "-B", "build", f"-DCMAKE_TOOLCHAIN_FILE={file}")
    run(program, "--build", "build")
    assert images_in("build/check-devices") == [NVIDIA_IMAGE] * 2


def run_example(top, form, program, selector="opencl:cpu", **options):
    """On Intel's OpenCL runtime for the CPU."""
    vendors = conda_prefix("oneapi-2025.3") / "etc/OpenCL/vendors"
    env = {"OCL_ICD_VENDORS": vendors, "ONEAPI_DEVICE_SELECTOR": selector}
    return with_module(top, form, program, env, **options)


@pytest.mark.slow
def test_the_cmake_example_through_lmod(tmp_path):
    need("cmake", "make")
    write_module(tmp_path, "lua", conda_prefix("oneapi-2025.3"))
    link(tmp_path / "example", TOP / "examples/cmake")
    with_module(tmp_path, "lua", "cmake -S example -B build; cmake --build build")
    program = "build/check-devices"
    assert images_in(program) and all(image == NVIDIA_IMAGE for image in images_in(program))
    assert amd_images_in(program) == {"gfx90a"} and has_spirv(program)
    assert run_example(tmp_path, "lua", program).stdout.startswith("right: ")
    assert "no SYCL device" in run_example(tmp_path, "lua", program, "hip:*", status=1).stderr


@pytest.mark.exhaustive
def test_the_make_example_through_environment_modules(tmp_path):
    need("make")
    write_module(tmp_path, "tcl", conda_prefix("oneapi-2025.3"), "sm_80,sm_90,spir64")
    for example in "cmake", "make":
        shutil.copytree(TOP / "examples" / example, tmp_path / example)
    with_module(tmp_path, "tcl", "make -C make")
    program = "make/check-devices"
    assert images_in(program) and all(image == NVIDIA_IMAGE for image in images_in(program))
    assert run_example(tmp_path, "tcl", program).stdout.startswith("right: ")

    number = tmp_path / "cmake/number.c"
    number.write_text(number.read_text().replace("+ 7", "+ 7 + (index == 9)"))
    with_module(tmp_path, "tcl", "make -C make")
    assert ": number 9 is wrong" in run_example(tmp_path, "tcl", program, status=1).stdout
