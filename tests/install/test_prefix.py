"""A tree of its own, from --prefix or the tar: env.sh, and real Lmod and Environment Modules."""

import shutil
from pathlib import Path

import pytest

from support import conda_prefix, need, run, snapshot
from support.placement import LIB, NAME, SONAME, real_versioned, sees_cpu
from support.roots import ONEAPI

MODULE = "oneapi-ur-cuda/2025.3"
ODD = 'it\'s "é" $(touch ran) [exit] {a} %s \\n'
LMOD = Path("/usr/share/lmod/lmod/libexec/lmod")


def module_function(system):
    if system == "lmod" and not LMOD.exists():
        pytest.skip("Lmod is not installed")
    command = LMOD if system == "lmod" else conda_prefix("modules-5") / "bin/modulecmd"
    return f'module() {{ eval "$({command} bash "$@")"; }}'


def session(way, prefix, module=MODULE, before=":", after=":", env=(), **options):
    """Loads the prefix in a fresh shell. The result's `path` is LD_LIBRARY_PATH at the end."""
    shell, setup, load = way, ":", '. "$1/env.sh"'
    if way in ("lmod", "modules"):
        shell, setup, load = "bash", module_function(way), f"module load {module}"
    need(shell)
    script = (
        f'{setup}; {before}; {load}; code=$?; {after}; printf %s "$LD_LIBRARY_PATH"; exit $code'
    )
    # The module systems are given a plain name, as they are not ours to test.
    link = Path("modulepath").resolve().with_name("linked")
    link.unlink(missing_ok=True)
    link.symlink_to(Path(prefix, "modulefiles"))
    environment = {"MODULEPATH": link, "HOME": Path.cwd(), **dict(env)}
    result = run(shell, "-c", script, shell, prefix, env=environment, **options)
    result.path = [Path(entry) for entry in result.stdout.split(":") if entry]
    return result


@pytest.fixture
def prefix(machine, packed, tmp_path):
    run("sh", packed()["sh"], "--prefix", tmp_path / "prefix", "-i", machine / ONEAPI)
    return tmp_path / "prefix"


@pytest.mark.parametrize("way", ["dash", "lmod", "modules"])
def test_alone_it_is_enough_for_intels_runtime(packed_opencl, tmp_path, way):
    compiler, umf, tcm = real_versioned(tmp_path / "oneapi")
    bin = compiler.with_name("bin")
    bin.mkdir()
    shutil.copy(conda_prefix("oneapi-2025.3") / "bin/sycl-ls", bin)
    names = set((tmp_path / "oneapi").rglob("*"))
    run("sh", packed_opencl["sh"], "--prefix", "prefix", "-i", "oneapi")
    assert set((tmp_path / "oneapi").rglob("*")) == names
    module, after = "oneapi-ur-opencl/2025.3", "sycl-ls >&2; oneapi-ur --version >&2 || code=9"
    vendors = {"OCL_ICD_VENDORS": conda_prefix("oneapi-2025.3") / "etc/OpenCL/vendors"}
    result = session(way, tmp_path / "prefix", module, after=after, env=vendors)
    assert "[opencl:cpu]" in result.stderr
    path = result.path
    assert path == [tmp_path / "prefix/lib", compiler, umf, tcm]
    assert sees_cpu(*path)


@pytest.mark.parametrize("way", ["bash", "zsh", "lmod", "modules"])
def test_tar_works_wherever_it_is_unpacked(machine, packed, tmp_path, way):
    run("tar", "-xf", packed()["tar"])
    tree = (tmp_path / NAME).rename(tmp_path / "moved here")
    assert (tree / "lib" / SONAME).read_bytes() == packed().content
    path = session(way, tree, env={"LD_LIBRARY_PATH": f"/other:{machine / LIB}"}).path
    assert path == [tree / "lib", Path("/other"), machine / LIB]


def test_plain_sh_must_be_told_where_the_tar_is(machine, packed, tmp_path):
    run("tar", "-xf", packed()["tar"])
    environment = {"CMPLR_ROOT": (machine / LIB).parent}
    assert (
        "set ONEAPI_UR_PREFIX" in session("dash", tmp_path / NAME, env=environment, status=1).stderr
    )
    result = session("dash", tmp_path / NAME, before="ONEAPI_UR_PREFIX=$1", env=environment)
    assert result.path == [tmp_path / NAME / "lib", machine / LIB]


@pytest.mark.parametrize("way", ["dash", "lmod", "modules"])
@pytest.mark.parametrize("variable", ["LD_LIBRARY_PATH", "CMPLR_ROOT"])
def test_refuses_another_release(machine, prefix, add_runtime, way, variable):
    other = add_runtime(machine / ONEAPI / "compiler/2025.2/lib", release="2025.2")
    value = other if variable == "LD_LIBRARY_PATH" else other.parent
    result = session(way, prefix, env={variable: value}, status=1)
    assert "its runtime is oneAPI 2025.2, not 2025.3" in " ".join(result.stderr.split())
    assert prefix / "lib" not in result.path


@pytest.mark.parametrize("way", ["lmod", "modules"])
def test_unloads_cleanly_after_oneapi_is_gone(machine, prefix, way):
    after = (
        f'rm -r "{machine / ONEAPI}"; module unload {MODULE}; ! env | grep ONEAPI_UR >&2 || code=9'
    )
    result = session(way, prefix, after=after, env={"LD_LIBRARY_PATH": "/other"})
    assert result.path == [Path("/other")]


@pytest.mark.parametrize("way", ["lmod", "modules"])
def test_sees_the_oneapi_module_of_the_same_command(machine, prefix, add_runtime, way):
    for release, status in [("2025.3", 0), ("2025.2", 1)]:
        lib = add_runtime(machine / "site" / release / "lib", release=release)
        (prefix / "modulefiles/intel").write_text(f"#%Module\nprepend-path LD_LIBRARY_PATH {lib}\n")
        result = session(way, prefix, f"intel {MODULE}", status=status)
        assert (result.path == [prefix / "lib", lib]) == (status == 0)


@pytest.mark.parametrize("way", ["lmod", "modules"])
def test_describes_itself_without_oneapi(machine, prefix, way):
    shutil.rmtree(machine / ONEAPI)
    result = run(
        "bash",
        "-c",
        f"{module_function(way)}; module whatis {MODULE} && module help {MODULE}",
        env={"MODULEPATH": prefix / "modulefiles", "HOME": Path.cwd()},
    )
    assert "CUDA" in result.stderr and "Load it after oneAPI" in result.stderr


@pytest.mark.parametrize("way", ["dash", "lmod", "modules"])
def test_puts_the_node_program_on_the_path(machine, packed, tmp_path, way):
    prefix = tmp_path / "prefix"
    installer = ["sh", packed(node_program=True)["sh"], "--prefix", prefix, "-i", machine / ONEAPI]
    run(*installer)
    program = prefix / "bin/oneapi-ur"
    after = "command -v oneapi-ur >&2"
    if way != "dash":
        after += f"; module unload {MODULE}; ! command -v oneapi-ur || code=9"
    assert str(program) in session(way, prefix, after=after).stderr
    assert "doctor" in run(program, "--help").stdout
    run(*installer, "--uninstall")
    assert not prefix.exists()


@pytest.mark.parametrize("way", ["dash", "lmod", "modules"])
def test_gives_the_compiler_and_takes_it_away_again(machine, prefix, way):
    icpx = (machine / LIB).with_name("bin") / "icpx"
    icpx.parent.mkdir()
    icpx.touch(0o755)
    after = "command -v icpx >&2"
    if way != "dash":
        after += f'; module unload {MODULE}; [ "$PATH" = "$path" ] || code=9'
    assert str(icpx) in session(way, prefix, before="path=$PATH", after=after).stderr


def test_an_unused_loader_on_the_path_does_not_stand_for_libsycl(
    machine, prefix, add_runtime, tmp_path
):
    lone = add_runtime(tmp_path / "mkl/lib", release="2025.2", lone=True)
    result = session("dash", prefix, env={"LD_LIBRARY_PATH": lone})
    assert result.path == [prefix / "lib", machine / LIB, lone]


def test_sourcing_twice_adds_nothing(prefix, machine):
    assert session("bash", prefix, before='. "$1/env.sh"').path == [prefix / "lib", machine / LIB]


@pytest.mark.parametrize("way", ["dash", "bash", "lmod", "modules"])
def test_odd_names_stay_text(packed, add_runtime, tmp_path, way):
    lib = add_runtime(tmp_path / ODD / "oneapi/lib")
    run("sh", packed()["sh"], "--prefix", tmp_path / ODD / "prefix", "-i", lib.parent)
    assert session(way, tmp_path / ODD / "prefix").path == [tmp_path / ODD / "prefix/lib", lib]
    assert not list(tmp_path.rglob("ran"))


def test_uninstall_leaves_what_is_not_ours(machine, packed, tmp_path):
    (tmp_path / "local/lib").mkdir(parents=True)
    (tmp_path / "local/lib/libmine.so").write_text("mine")
    before = snapshot(tmp_path / "local")
    installer = ["sh", packed()["sh"], "--prefix", "local", "-i", machine / ONEAPI]
    run(*installer, "--dry-run")
    assert snapshot(tmp_path / "local") == before
    run(*installer)
    run(*installer, "-u")
    assert snapshot(tmp_path / "local") == before


@pytest.mark.parametrize(
    "name, cause",
    [
        ("taken", "LICENSE is not ours"),
        ("a:b", "cannot hold"),
        (f"machine/{LIB}/..", "holds a oneAPI runtime"),
        ("other", "placed by the installer oneapi-ur-cuda-2025.2"),
    ],
)
def test_unfit_prefix_is_refused(machine, packed, add_runtime, tmp_path, name, cause):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/LICENSE").write_text("mine")
    add_runtime(machine / ONEAPI / "compiler/2025.2/lib", release="2025.2")
    run("sh", packed(release="2025.2")["sh"], "--prefix", "other", "-i", machine / ONEAPI)
    before = snapshot(tmp_path)
    assert (
        cause
        in run("sh", packed()["sh"], "--prefix", name, "-i", machine / ONEAPI, status=1).stderr
    )
    assert snapshot(tmp_path) == before
