"""The code that the real icpx makes for NVIDIA GPUs, with the options that flags adds for speed."""

import re
import tempfile
from pathlib import Path

import pytest

from support import TOP, conda_prefix, run, urpack, urpack_json
from support.machine import toolkit, write
from support.site_module import LAUNCH, request, with_module, write_module

MATH = """p[2] = __spirv_ocl_sin(p[0]); p[3] = __spirv_ocl_tanh(p[0]);
    p[4] = __spirv_ocl_pow(p[0], p[1]);"""
APPROXIMATIONS = {"sin.approx", "tanh.approx", "lg2.approx"}
ROTATIONS = """double parts[8];
    for (int i = 0; i < 8; i++) parts[i] = p[i];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 8; i++) {
            double angle = p[8 + round] * (i + 1.0);
            parts[i] = parts[i] * __spirv_ocl_cos(angle) + parts[7 - i] * __spirv_ocl_sin(angle);
        }
    }
    for (int i = 0; i < 8; i++) p[i] = parts[i];"""


def source_of(directory, work):
    body = f"launch<class work>([=] {{ (void)p;\n#ifdef __SYCL_DEVICE_ONLY__\n{work}\n#endif\n}});"
    return write(Path(directory) / "kernel.cpp", f"{LAUNCH}void start(float *p) {{ {body} }}\n")


def ptx_in(directory):
    """Each kernel's PTX by its name, less the twin that takes an offset."""
    text = "".join(path.read_text() for path in Path(directory).glob("*.s"))
    kernels = dict(re.findall(r"\.entry (\w+)(\(.*?^})", text, re.DOTALL | re.MULTILINE))
    assert kernels
    return {name: code for name, code in kernels.items() if not name.endswith("_with_offset")}


def approximations(ptx):
    return {name for name in APPROXIMATIONS if name in ptx}


def build(compiler, source, options):
    """The kernels, and what the compiler said."""
    out = tempfile.mkdtemp(dir=Path.cwd())
    words = ["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", f"-save-offload-code={out}"]
    result = run(*compiler, *words, *options.split(), source, "-o", f"{out}/kernel.so")
    return ptx_in(out), result.stderr


def kernel(compiler, work, options=""):
    kernels, _ = build(compiler, source_of(Path.cwd(), work), options)
    (code,) = kernels.values()
    return code


def compilers_for(top, arch, cuda):
    oneapi = conda_prefix("oneapi-2025.3")
    words = ["--arch", arch, "--cuda", conda_prefix(cuda), "--oneapi-root", oneapi]
    made = urpack_json("flags", "--format", "cmake", *words, "--prefix", top)
    tuned = [oneapi / "bin/icpx", *made["flags"]]
    plain = [word for word in tuned if not str(word).startswith("--config")]
    return {"flags": tuned, "launcher": [made["launcher"], "-fsycl"], "plain": plain}


@pytest.fixture(scope="module")
def icpx(tmp_path_factory):
    return compilers_for(tmp_path_factory.mktemp("site"), "sm_90", "cuda-13.1")


@pytest.mark.parametrize("route", ["flags", "launcher"])
def test_fast_math_takes_the_gpus_own_instructions(icpx, route):
    assert approximations(kernel(icpx[route], MATH, "-ffast-math")) == APPROXIMATIONS


def test_so_does_a_compiler_that_passes_the_launcher_by(tmp_path):
    oneapi = conda_prefix("oneapi-2025.3")
    write_module(tmp_path, "tcl", oneapi, "sm_90")
    source = source_of(tmp_path, MATH)
    options = f"-fsycl -ffast-math -shared -fPIC -save-offload-code={tmp_path}"
    with_module(tmp_path, "tcl", f"{oneapi}/bin/icpx {options} {source}")
    assert approximations(ptx_in(tmp_path)["_ZTSZ5startPfE4work"]) == APPROXIMATIONS


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-fp-model=precise",
        "-ffast-math -fno-approx-func",
        "-ffast-math -fno-fast-math",
        "-ffast-math -fimf-precision=high",
        "-ffast-math -DONEAPI_UR_EXACT_MATH",
    ],
)
def test_other_options_keep_the_exact_functions(icpx, options):
    assert not approximations(kernel(icpx["launcher"], MATH, options))


def test_a_gpu_with_no_instruction_for_tanh_keeps_the_function(tmp_path):
    compiler = compilers_for(tmp_path, "sm_70", "cuda-12.4")["flags"]
    assert approximations(kernel(compiler, MATH, "-ffast-math")) == APPROXIMATIONS - {"tanh.approx"}


def test_an_unoptimised_build_still_compiles(icpx):
    assert "call" in kernel(icpx["launcher"], MATH, "-ffast-math -O0 -g")


def usage(compiler, options=""):
    """The registers of a kernel with a private array, and the bytes of its stack."""
    _, said = build(compiler, source_of(Path.cwd(), ROTATIONS), f"-Xcuda-ptxas -v {options}")
    found = re.search(r"Used (\d+) registers.* (\d+) bytes cumulative stack", said)
    return int(found[1]), int(found[2])


def test_a_private_array_stays_in_few_registers(icpx):
    registers, stack = usage(icpx["flags"])
    assert stack + 64 <= usage(icpx["plain"])[1]
    assert registers * 1.5 < usage(icpx["plain"], "-mllvm -unroll-threshold=2000")[0]


@pytest.mark.parametrize("options", ["-fno-unroll-loops", "-mllvm -unroll-threshold=10"])
def test_the_users_own_limit_on_unrolling_wins(icpx, options):
    assert usage(icpx["launcher"], options)[1] >= 64


def test_sums_are_regrouped_only_on_request(icpx):
    work = "p[2] = (p[0] + p[1]) - p[0];"
    assert "sub." in kernel(icpx["flags"], work)
    assert "sub." not in kernel(icpx["flags"], work, "-fassociative-math")


def test_protected_parentheses_hold_with_fast_math(icpx):
    work = "p[2] = (p[0] + p[1]) - p[0];"
    assert "sub." not in kernel(icpx["launcher"], work, "-ffast-math")
    assert "sub." in kernel(icpx["launcher"], work, "-fprotect-parens -ffast-math")


@pytest.mark.parametrize(
    "options, instruction",
    [
        ("", "rcp.approx.ftz"),
        ("-ffast-math", "rcp.approx.ftz"),
        ("-fp-model=precise", "rcp.rn"),
        ("-fp-model=precise -fno-offload-fp32-prec-div", "div.approx"),
    ],
)
def test_a_division_is_as_exact_as_the_user_asks(icpx, options, instruction):
    assert instruction in kernel(icpx["launcher"], "p[1] = 1 / p[0];", options)


@pytest.mark.parametrize("options", ["", "-ffast-math"])
def test_a_loop_with_a_variable_step_is_unrolled_once(icpx, options):
    work = """int *limits = (int *)p, end = limits[0], step = limits[1]; float sum = 0;
        for (int i = 2; i < end; i += step) sum += 1 / p[i];
        p[0] = sum;"""
    # Four turns at a time, and a loop for those that are left over.
    assert kernel(icpx["launcher"], work, options).count("rcp.approx") == 4 + 1


def test_a_pragma_that_the_gpus_compiler_cannot_follow_is_no_error(icpx, tmp_path):
    work = "#pragma clang loop unroll(full)\nfor (int i = 1; i < (int)p[0]; i++) p[i] *= p[i + 3];"
    assert "mul." in kernel(icpx["flags"], work)
    made = urpack_json(*request("cmake", conda_prefix("oneapi-2025.3"), "gfx90a"), "--prefix=amd")
    command = [made["launcher"], "-fsycl", "-Werror", "-c", source_of(tmp_path, work)]
    assert "warning: loop not unrolled" in run(*command).stderr
    assert "error: loop not unrolled" in run(*command, "-Werror=pass-failed", status=1).stderr


def test_only_nvidias_code_gets_the_options(tmp_path):
    oneapi = conda_prefix("oneapi-2025.3")
    made = urpack_json(*request("cmake", oneapi), "--prefix", tmp_path)
    steps = run(made["launcher"], "-fsycl", "-###", "-c", source_of(tmp_path, MATH)).stderr
    found = re.findall(r'"-cc1" "-triple" "([a-z0-9_]+)(.*)', steps)
    tuned = {target: "tuning.inc" in rest or "unroll-threshold" in rest for target, rest in found}
    assert tuned == {"nvptx64": True, "amdgcn": False, "spir64": False, "x86_64": False}


def test_flags_that_need_no_directory_work_without_one(tmp_path):
    cuda = toolkit(tmp_path / "cuda")
    env = {"XDG_DATA_HOME": write(tmp_path / "file", "")}
    result = urpack("flags", "--arch", "sm_86", "--cuda", cuda, env=env)
    assert result.stdout == f"-fsycl -fsycl-targets=nvidia_gpu_sm_86 --cuda-path={cuda}\n"
    assert "some kernels will be slower" in result.stderr and "XDG_DATA_HOME" in result.stderr


@pytest.mark.slow
def test_sycls_own_headers_lead_to_the_faster_builtins(icpx):
    kernels, _ = build(icpx["launcher"], TOP / "tests/gpu/codegen.cpp", "-ffast-math")

    def named(word):
        (code,) = (code for name, code in kernels.items() if word in name)
        return code

    assert "sin.approx" in named("4sine")
    assert "tanh.approx" in named("hyperbolic_tangent")
    assert "lg2.approx" in named("5power") and "call" not in named("5casts")
    # The check of std::pow and of sycl::pow for a vector has only the short code.
    assert "lg2.approx" in named("powers_are_right") and "fma" not in named("powers_are_right")
