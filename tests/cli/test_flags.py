"""urpack flags, with the real icpx and the real CUDA 12 and 13."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import TOP, URPACK, conda_prefix, faults, run, snapshot, urpack, urpack_json
from support.machine import link, script, toolkit, write
from support.programs import TINY, images_in
from support.roots import AS_ROOT
from support.site_module import FAILED


@pytest.fixture
def env(tmp_path):
    return {"XDG_DATA_HOME": tmp_path / "data"}


def flags(env, arch, cuda="cuda-13.1", **options):
    cuda = conda_prefix(cuda) if isinstance(cuda, str) else cuda
    return urpack_json("flags", "--arch", arch, "--cuda", cuda, env=env, **options)


def cuda_of(result):
    (backend,) = result["backends"]
    return backend


def wrapper(env, arch, cuda="cuda-13.1"):
    return cuda_of(flags(env, arch, cuda))["path"]


def tuning(env):
    (directory,) = env["XDG_DATA_HOME"].glob("urpack/tuning-*")
    return str(directory)


def compile_with_flags(env, arch, cuda, source, *more):
    """Through a real shell, as the manual says."""
    result = run(
        "sh",
        "-c",
        'icpx $("$0" flags --arch "$1" --cuda "$2") $3 "$4" -o app',
        URPACK,
        arch,
        cuda,
        " ".join(more),
        source,
        env={**env, "PATH": f"{conda_prefix('oneapi-2025.3')}/bin:/usr/bin:/bin"},
    )
    assert "icpx: " not in result.stderr
    return images_in("app")


@pytest.mark.parametrize(
    "cuda, arch, image",
    [
        ("cuda-13.1", "sm_90", {"ptx 90", "elf 90"}),
        ("cuda-13.1", "sm_121,sm_80,sm_90", {"ptx 80", "elf 80", "elf 90", "elf 121"}),
        ("cuda-12.4", "sm_70,sm_90,sm_120", {"ptx 70", "elf 70", "elf 90"}),
        ("cuda-12.4", "sm_90", {"ptx 90", "elf 90"}),
        ("cuda-13.1", "sm_120a", {"ptx 120", "elf 120"}),
    ],
)
def test_icpx_compiles_with_them(env, tmp_path, cuda, arch, image):
    awkward = toolkit(tmp_path / "it's a $(toolkit) *", cuda)
    source = write(tmp_path / "app.cpp", TINY)
    assert compile_with_flags(env, arch, awkward, source, "-fsycl-unnamed-lambda") == [image]


@pytest.mark.slow
@pytest.mark.parametrize(
    "cuda, arch, more, image",
    [
        ("cuda-12.4", "sm_90a", "-O3", {"ptx 90", "elf 90"}),
        ("cuda-13.1", "sm_75,sm_100", "-g -O0", {"ptx 75", "elf 75", "elf 100"}),
        ("cuda-13.1", "sm_120", "-Wall -Werror", {"ptx 90", "elf 90", "elf 120"}),
    ],
)
def test_a_whole_sycl_program(env, tmp_path, cuda, arch, more, image):
    source = TOP / "src/node/doctor/compile/kernel.cpp"
    cuda = toolkit(tmp_path / "cuda", cuda)
    images = compile_with_flags(env, arch, cuda, source, more, "-DBACKEND=ext_oneapi_cuda")
    assert images and all(each == image for each in images)


def test_a_bare_target_after_the_flags_builds_with_cuda_13(env, tmp_path):
    source, cuda = write(tmp_path / "app.cpp", TINY), conda_prefix("cuda-13.1")
    images = compile_with_flags(env, "80,90", cuda, source, "-fsycl-targets=nvptx64-nvidia-cuda")
    assert images == [{"ptx 50", "elf 80", "elf 90"}]


def test_cuda_13_does_need_the_wrapper(tmp_path):
    result = run(
        conda_prefix("oneapi-2025.3") / "bin/icpx",
        "-fsycl",
        "-fsycl-targets=nvidia_gpu_sm_90",
        f"--cuda-path={toolkit(tmp_path / 'cuda', 'cuda-13.1')}",
        write(tmp_path / "app.cpp", TINY),
        status=1,
    )
    assert "fatbinary" in result.stderr


def test_a_plain_cuda_12_is_used_as_it_is(env, tmp_path):
    cuda = toolkit(tmp_path / "cuda")
    result = urpack("flags", "--arch", "sm_86", "--cuda", "cuda", env=env)
    words = f"-fsycl -fsycl-targets=nvidia_gpu_sm_86 --cuda-path={cuda}"
    assert result.stdout == f"{words} --config={tuning(env)}/tuning.cfg\n"
    assert result.stderr == "" and not list(tmp_path.glob("data/urpack/cuda*"))


def test_the_json(env, tmp_path):
    cuda = str(toolkit(tmp_path / "cuda"))
    made = flags(env, "120", Path(cuda))
    words = ["-fsycl", "-fsycl-targets=nvidia_gpu_sm_90", f"--cuda-path={cuda}"]
    words.append(f"--config={tuning(env)}/tuning.cfg")
    backend = {
        "name": "cuda",
        "archs": ["sm_120"],
        "targets": ["sm_90"],
        "just_in_time": ["sm_120"],
        "toolkit": {"root": cuda, "version": "12.4"},
        "path": cuda,
        "wrapper_reason": None,
    }
    assert made == {
        "flags": words,
        "archs": ["sm_120"],
        "backends": [backend],
        "launcher": None,
        "text": " ".join(words) + "\n",
    }


@pytest.mark.parametrize("mistake", ["--arch=h100", "--arc=90", "--arch=sm_35"])
def test_a_compile_fails_when_its_flags_did(tmp_path, mistake):
    icpx, source = conda_prefix("oneapi-2025.3") / "bin/icpx", write(tmp_path / "app.cpp", TINY)
    command = f"{icpx} -fsycl $({URPACK} flags {mistake}) -c {source}"
    assert (
        "unknown argument: '--oneapi-ur-flags-failed'" in run("sh", "-c", command, status=1).stderr
    )


SDK = "sdk/Linux_x86_64/25.9"
WHEELS = "venv/lib/python3.12/site-packages/nvidia/cu13"


@pytest.mark.parametrize(
    "place, variable, value",
    [
        (f"{SDK}/cuda/13.1", "NVHPC_ROOT", SDK),
        (f"{SDK}/cuda/13.1", "NVHPC_CUDA_HOME", f"{SDK}/cuda/13.1"),
        (f"{SDK}/cuda/13.1", "CUDATOOLKIT_HOME", f"{SDK}/cuda/13.1"),
        (f"{SDK}/cuda/13.1", "CUDA_HOME", "sdk"),
        (f"{SDK}/cuda/13.1", "PATH", f"{SDK}/compilers/bin"),
        (WHEELS, "VIRTUAL_ENV", "venv"),
        (WHEELS, "CONDA_PREFIX", "venv"),
    ],
)
def test_nvidias_other_kits_are_found(machine, env, place, variable, value):
    cuda = toolkit(machine.top / place, "cuda-13.1")
    script(machine.top / SDK / "compilers/bin/nvcc", "")
    machine.env |= {**env, variable: machine.top / value}
    found = json.loads(machine.run(URPACK, "flags", "--json").stdout)
    assert cuda_of(found)["toolkit"]["root"] == str(cuda)


def test_of_an_sdks_toolkits_the_one_that_serves_is_taken(env, tmp_path):
    toolkit(tmp_path / SDK / "cuda/13.1", "cuda-13.1")
    older = toolkit(tmp_path / SDK / "cuda/12.4")
    script(tmp_path / SDK / "cuda/11.8/bin/ptxas", "")
    link(tmp_path / SDK / "cuda/11.8/include", older / "include")
    assert cuda_of(flags(env, "70", tmp_path / "sdk"))["toolkit"]["root"] == str(older)


def test_debians_layout(env, tmp_path):
    usr = toolkit(tmp_path / "usr")
    libdevice = link(usr / "lib/nvidia-cuda-toolkit/libdevice", (usr / "nvvm/libdevice").resolve())
    (usr / "nvvm").unlink()
    assert (Path(wrapper(env, "80", usr)) / "nvvm/libdevice").samefile(libdevice)


def test_the_gpus_of_this_machine(machine, env):
    machine.env |= {**env, "MOCK_GPUS": "90,80,90", "CUDA_HOME": conda_prefix("cuda-13.1")}
    result = json.loads(machine.run(URPACK, "flags", "--json").stdout)
    assert result == flags(env, "90,80") and result["archs"] == ["sm_90", "sm_80"]
    assert cuda_of(result)["targets"] == ["sm_80"]


@pytest.mark.parametrize("change", [{"MOCK_GPUS": "70"}, {"MOCK_CUDA": 12040}])
def test_it_passes_by_a_toolkit_that_cannot_serve(machine, env, change):
    machine.env |= {**env, **change, "CUDA_HOME": conda_prefix("cuda-13.1")}
    refusal = machine.run(URPACK, "flags", status=1)
    assert refusal.stdout == FAILED and "CUDA 12 toolkit" in refusal.stderr
    machine.mounts["/usr/local/cuda-12.4"] = toolkit(machine.top / "cuda")
    assert "--cuda-path=/usr/local/cuda-12.4" in machine.run(URPACK, "flags").stdout.split()


@pytest.mark.parametrize("change", [{"MOCK_GPUS": ""}, {"MOCK_FAULT": "init-crash"}])
def test_no_gpu(machine, change):
    machine.env |= change
    assert "--arch" in machine.run(URPACK, "flags", status=1).stderr


@pytest.mark.parametrize("spelling", ["sm_86", "86", "8.6", "SM86", "nvidia_gpu_sm_86", "86; 8.6"])
def test_spellings(env, spelling):
    assert flags(env, spelling)["archs"] == ["sm_86"]


def test_a_gpu_newer_than_the_toolkit_gets_a_warning(env):
    result = urpack("flags", "--arch=120", "--cuda", conda_prefix("cuda-12.4"), env=env)
    assert "nvidia_gpu_sm_90 " in result.stdout and "does not know sm_120" in result.stderr


@pytest.mark.parametrize(
    "arch, status, words",
    [
        ("h100", 2, "--arch cannot be 'h100'"),
        ("sm_90$(id)", 2, "--arch cannot be"),
        (",", 2, "names no GPU"),
        ("90a,80", 2, "sm_90a runs on no other GPU"),
        ("100a,100", 2, "sm_100a runs on no other GPU"),
        ("sm_35", 1, "older than sm_50"),
        ("sm_70,sm_90", 1, "has dropped sm_70"),
    ],
)
def test_refused_archs(env, arch, status, words):
    assert words in flags(env, arch, status=status)["error"]["cause"]


def test_refused_toolkits(env, tmp_path):
    assert "no CUDA toolkit in" in flags(env, "90", tmp_path, status=1)["error"]["cause"]
    cuda = toolkit(tmp_path / "cuda")
    script(cuda / "bin/ptxas", "exit 1")
    assert "lists no GPU" in flags(env, "90", cuda, status=1)["error"]["cause"]
    (cuda / "bin/ptxas").unlink()
    assert "has no ptxas" in flags(env, "90", cuda, status=1)["error"]["cause"]


def test_oneapi_root(env, machine):
    words = ["flags", "--arch=90", "--cuda", conda_prefix("cuda-12.4"), "--oneapi-root"]
    urpack(*words, conda_prefix("oneapi-2025.3"), env=env)
    assert "no oneAPI compiler" in urpack(*words, machine.root, env=env, status=1).stderr
    script(machine.lib.parent / "bin/icpx", "")
    write(machine.lib / "libsycl-crt.bc", "")
    assert "no libspirv" in urpack(*words, machine.root, env=env, status=1).stderr


@pytest.mark.parametrize("name", ["my data", "a*", "$(id)", "a\nb"])
def test_a_place_that_the_shell_would_mangle_is_refused_by_name(tmp_path, name):
    error = flags({"XDG_DATA_HOME": tmp_path / name}, "90", status=1)["error"]
    assert name in error["cause"] and "XDG_DATA_HOME" in error["remedy"]
    assert list(tmp_path.iterdir()) == []


def test_a_place_on_a_noexec_mount_is_refused(env):
    env["XDG_DATA_HOME"].mkdir()
    result = run(
        *AS_ROOT,
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o noexec none "$XDG_DATA_HOME" && exec "$@"',
        "sh",
        URPACK,
        "flags",
        "--arch=90",
        "--cuda",
        conda_prefix("cuda-13.1"),
        env=env,
        status=1,
    )
    assert "noexec" in result.stderr and "XDG_DATA_HOME" in result.stderr


def test_a_home_beyond_ascii_is_fine(tmp_path):
    assert wrapper({"HOME": tmp_path / "josé"}, "90").startswith(
        f"{tmp_path}/josé/.local/share/urpack/"
    )


def test_a_second_run_writes_nothing(env):
    flags(env, "90")
    argv = [URPACK, "flags", "--arch=90", "--cuda", conda_prefix("cuda-13.1")]
    outcome = faults.inject(argv, env=env)
    assert (outcome.returncode, outcome.calls) == (0, [])


@pytest.mark.parametrize(
    "damage",
    [
        lambda top: write(top / "bin/fatbinary", "", 0o755),
        lambda top: (top / "bin/fatbinary").chmod(0o644),
        lambda top: (top / "include").unlink(),
    ],
)
def test_a_damaged_wrapper_is_made_again(env, tmp_path, damage):
    top = Path(wrapper(env, "90"))
    whole = snapshot(tmp_path)
    damage(top)
    assert wrapper(env, "90") == str(top) and snapshot(tmp_path) == whole


def test_parallel_runs_as_under_make(env):
    with ThreadPoolExecutor(8) as pool:
        paths = set(pool.map(lambda arch: wrapper(env, arch), ["80", "80,90"] * 4))
    parent = env["XDG_DATA_HOME"] / "urpack"
    assert len(paths) == 2 and {str(path) for path in parent.iterdir()} == {
        *paths,
        tuning(env),
        f"{parent}/.lock",
    }


@pytest.mark.parametrize("most", [8, pytest.param(None, marks=pytest.mark.exhaustive)])
def test_the_wrapper_is_whole_or_absent_after_any_fault(env, most):
    data = env["XDG_DATA_HOME"]
    top = Path(wrapper(env, "80,90"))
    whole, everything = snapshot(top), snapshot(data)

    def check(outcome):
        assert not top.exists() or snapshot(top) == whole
        has_flags = outcome.stdout not in ("", FAILED)
        assert (outcome.returncode == 0) == has_flags and (top.exists() or not has_flags)
        flags(env, "80,90")
        assert snapshot(data) == everything

    argv = [URPACK, "flags", "--arch=80,90", "--cuda", conda_prefix("cuda-13.1")]
    faults.sweep(argv, lambda: run("rm", "-rf", data), check, most=most, env=env)
