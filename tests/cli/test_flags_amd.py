"""urpack flags for AMD GPUs and for several vendors, with the real icpx and device libraries."""

import re

import pytest

from support import TOP, URPACK, conda_prefix, run, urpack, urpack_json
from support.libraries import library
from support.machine import link, script, toolkit, write
from support.programs import TINY, amd_images_in, has_spirv, images_in
from support.site_module import FAILED


@pytest.fixture
def env(tmp_path):
    return {"XDG_DATA_HOME": tmp_path / "data"}


def bitcode():
    return conda_prefix("rocm-6.4") / "lib/amdgcn/bitcode"


def rocm(directory, place="amdgcn/bitcode", without=()):
    for file in bitcode().glob("*.bc"):
        if file.name not in without:
            link(directory / place / file.name, file)
    return directory


def icpx(*words, **options):
    return run(conda_prefix("oneapi-2025.3") / "bin/icpx", *words, **options)


def test_one_program_for_three_vendors(env, tmp_path):
    printed = urpack(
        "flags",
        "--arch=spir64,gfx942,sm_80,gfx90a,sm_90",
        f"--cuda={conda_prefix('cuda-13.1')}",
        f"--rocm={rocm(tmp_path / 'it is a $(rocm) *')}",
        env=env,
    )
    assert icpx(*printed.stdout.split(), write(tmp_path / "app.cpp", TINY)).stderr == ""
    assert images_in("a.out") == [{"ptx 80", "elf 80", "elf 90"}]
    assert amd_images_in("a.out") == {"gfx90a", "gfx942"} and has_spirv("a.out")


def test_icpx_takes_every_amd_target_that_we_name(env, tmp_path):
    source = (TOP / "src/node/vendor/hip/compiler.c").read_text()
    archs = re.findall(r'"(gfx\w+)"', re.search(r"short_names\[\] = {.*?}", source, re.S)[0])
    printed = urpack("flags", "--arch", ",".join(archs), "--rocm", bitcode(), env=env)
    steps = icpx("-###", "-c", *printed.stdout.split(), write(tmp_path / "app.cpp", TINY)).stderr
    assert len(archs) > 30 and "error:" not in steps
    assert set(re.findall(r'"-target-cpu" "(gfx\w+)"', steps)) == set(archs)


def test_gpus_that_icpx_has_no_short_name_for(env, tmp_path):
    words = ["flags", "--oneapi-root", conda_prefix("oneapi-2025.3"), "--rocm"]
    printed = urpack(*words, bitcode(), "--arch=gfx950,gfx90a,gfx1152", env=env)
    assert icpx(*printed.stdout.split(), write(tmp_path / "app.cpp", TINY)).stderr == ""
    assert amd_images_in("a.out") == {"gfx950", "gfx90a", "gfx1152"}

    future = rocm(tmp_path / "rocm")
    write(future / "amdgcn/bitcode/oclc_isa_version_9900.bc", "")
    assert "cannot compile for gfx9900" in urpack(*words, future, "--arch=gfx9900", status=1).stderr


def test_the_json_tells_of_each_backend(env, tmp_path):
    prefix, cuda = conda_prefix("rocm-6.4"), toolkit(tmp_path / "cuda")
    result = urpack_json("flags", "--arch=gfx90a,spir64", "--rocm", prefix, env=env)
    assert result["flags"] == [
        "-fsycl",
        "-fsycl-targets=amd_gpu_gfx90a,spir64",
        f"--rocm-device-lib-path={bitcode()}",
    ]
    assert [(each["name"], each["toolkit"]) for each in result["backends"]] == [
        ("hip", {"root": str(prefix), "version": "6.4"}),
        ("opencl", None),
    ]
    mixed = urpack_json("flags", "--arch=gfx90a,90", "--rocm", prefix, "--cuda", cuda, env=env)
    assert (mixed["backends"][0]["targets"], mixed["backends"][0]["path"]) == (["sm_90"], str(cuda))
    assert [path.name[:7] for path in tmp_path.glob("data/urpack/*-*")] == ["tuning-"]


def test_the_gpus_of_this_machine(machine, env):
    mock = (TOP / "tests/support/mock_hip.c").read_text()
    library(machine.driver / "libamdhip64.so.6", code=mock, flags=["-DROCM_MAJOR=6"])
    machine.env |= {
        **env,
        "MOCK_AMD_GPUS": "gfx90a:sramecc+:xnack-",
        "ROCM_PATH": conda_prefix("rocm-6.4"),
        "CUDA_HOME": conda_prefix("cuda-12.4"),
    }
    assert machine.run(URPACK, "flags").stdout.split()[1] == "-fsycl-targets=nvidia_gpu_sm_90"
    machine.env["MOCK_GPUS"] = ""
    assert machine.run(URPACK, "flags").stdout.split()[1] == "-fsycl-targets=amd_gpu_gfx90a"
    machine.env["HSA_OVERRIDE_GFX_VERSION"] = "10.3.0"
    assert (
        "gfx1030 comes from HSA_OVERRIDE_GFX_VERSION=10.3.0" in machine.run(URPACK, "flags").stderr
    )
    assert machine.run(URPACK, "flags", "--arch=gfx90a").stderr == ""


def test_spir64_needs_no_toolkit_and_says_so_of_one_that_is_named():
    result = urpack("flags", "--arch=SPIR64", "--cuda=/nonexistent")
    assert result.stdout == "-fsycl -fsycl-targets=spir64\n"
    assert "--cuda is not used" in result.stderr


@pytest.mark.parametrize("spelling", ["GFX90A", "amd_gpu_gfx90a", "gfx90a:sramecc+:xnack-"])
def test_spellings(spelling):
    assert urpack_json("flags", "--arch", spelling, "--rocm", bitcode())["archs"] == ["gfx90a"]


@pytest.mark.parametrize(
    "place",
    [
        "amdgcn/bitcode",
        "lib/llvm/lib/clang/19/lib/amdgcn/bitcode",
        "lib/llvm/amdgcn/bitcode",
        "lib/x86_64-linux-gnu/amdgcn/bitcode",
        "lib/llvm-17/lib/clang/17/amdgcn/bitcode",
        "lib64/rocm/llvm/lib/clang/18/amdgcn/bitcode",
        "lib64/rocm/llvm/lib/clang/20/lib/amdgcn/bitcode",
    ],
)
def test_layouts(tmp_path, place):
    top = rocm(tmp_path / "rocm", place)
    result = urpack("flags", "--arch=gfx90a", env={"ROCM_PATH": top})
    assert result.stdout.endswith(f" --rocm-device-lib-path={top / place}\n")


def test_the_rocm_that_keeps_each_release_in_a_directory(tmp_path):
    top = tmp_path / "rocm"
    for release in "7.9", "7.14", "7.12":
        rocm(top / f"core-{release}", "lib/llvm/amdgcn/bitcode")

    def found(*words):
        result = urpack_json("flags", "--arch=gfx90a", *words, env={"ROCM_PATH": top})
        return result["backends"][0]["toolkit"]

    assert found() == {"root": f"{top}/core-7.14", "version": "7.14"}
    link(top / "core", "core-7.9")
    assert found() == found("--rocm", top) == {"root": f"{top}/core-7.9", "version": "7.9"}


def test_it_passes_by_a_rocm_that_lacks_the_gpu(tmp_path):
    old = rocm(tmp_path / "old", without=["oclc_isa_version_942.bc"])
    new = rocm(tmp_path / "new")
    write(old / ".info/version", "5.7.1-98\n")
    script(new / "bin/hipcc", "")
    refusal = urpack("flags", "--arch=gfx942", "--rocm", old, status=1)
    assert f"ROCm 5.7 in {old} has no device library for gfx942" in refusal.stderr
    env = {"ROCM_PATH": old, "PATH": new / "bin"}
    assert str(old) in urpack("flags", "--arch=gfx90a", env=env).stdout
    assert str(new) in urpack("flags", "--arch=gfx942", env=env).stdout


def test_libraries_that_are_too_new_for_icpx_get_a_warning(tmp_path):
    top = rocm(tmp_path / "rocm", without=["oclc_daz_opt_off.bc"])
    result = urpack("flags", "--arch=gfx90a", "--rocm", top)
    assert "has no oclc_daz_opt_off.bc" in result.stderr
    steps = icpx("-###", *result.stdout.split(), write(tmp_path / "app.cpp", TINY), status=None)
    assert "cannot find ROCm device library" in steps.stderr


def test_refusals(tmp_path):
    def refusal(arch, top, status=1):
        result = urpack("flags", "--arch", arch, "--rocm", top, status=status)
        assert result.stdout == FAILED
        return result.stderr

    assert "no target for gfx940" in refusal("gfx90a,gfx940", bitcode())
    assert "--arch cannot be 'mi300'" in refusal("gfx90a,mi300", bitcode(), status=2)
    assert "no ROCm device libraries in" in refusal("gfx90a", tmp_path)
    assert "has no ockl.bc" in refusal("gfx90a", rocm(tmp_path / "rocm", without=["ockl.bc"]))


@pytest.mark.parametrize("place", ["", "dpcpp-2026/sycl"])
def test_a_compiler_is_checked_for_each_vendor(machine, place):
    script(machine.lib.parent / "bin/icpx", "")
    write(machine.lib / place / "libsycl-crt.bc", "")
    write(machine.lib / "clc/libspirv-nvptx64--nvidiacl.bc", "")
    words = [URPACK, "flags", "--oneapi-root", machine.root, "--rocm", bitcode()]
    run(*words, "--arch=spir64")
    said = run(*words, "--arch=gfx90a", status=1).stderr
    assert "built without support for AMD GPUs" in said and "oneAPI 2026.0, the last" in said
    (machine.lib / "clc/libspirv-nvptx64--nvidiacl.bc").unlink()
    assert "reinstall" in run(*words, "--arch=gfx90a", status=1).stderr
