"""urpack and the installer look in the same places, in the same order, and read them alike."""

import pytest

from support import libraries, run, snapshot, urpack, urpack_json
from support.placement import LIB, add_view, assert_placed, ours_in
from support.roots import ONEAPI

VERSIONED = "compiler/2025.3/lib"

# The libdir below a root, and the way in which the environment leads to it.
CASES = [
    (VERSIONED, "ONEAPI_ROOT", ""),
    (VERSIONED, "ONEAPI_ROOT", "/2025.3"),
    (VERSIONED, "CMPLR_ROOT", "/compiler/latest"),
    (VERSIONED, "LD_LIBRARY_PATH", "/2025.3/lib"),
    (VERSIONED, "PATH", "/compiler/2025.3/bin"),
    ("redist/lib", "ONEAPI_ROOT", ""),
    ("redist/lib", "LD_LIBRARY_PATH", "/redist/lib"),
    ("lib", "CONDA_PREFIX", ""),
    ("lib", "VIRTUAL_ENV", ""),
    ("lib64", "PATH", "/bin"),
    (VERSIONED, "HOME", "/../.."),
    (VERSIONED, "ONEAPI_ROOT", f"/{VERSIONED}"),
    ("app", "ONEAPI_ROOT", "/app"),
    ("app", "LD_LIBRARY_PATH", "/app"),
]


def make_root(root, libdir, add_runtime):
    add_runtime(root / libdir)
    (root / libdir).with_name("bin").mkdir()
    (root / libdir).with_name("bin").joinpath("sycl-ls").touch(0o755)
    if libdir == VERSIONED:
        add_view(root)
        (root / "compiler/latest").symlink_to("2025.3")


def first_found(packed, environment):
    """The libdir that both choose."""
    if "PATH" in environment:
        environment = {**environment, "PATH": f"{environment['PATH']}:/usr/bin:/bin"}
    by_installer = run("sh", packed()["sh"], "--dry-run", env=environment).stdout
    by_urpack = urpack_json("list", env=environment)["installed"][0]["library_directory"]
    assert by_installer.endswith(f" in {by_urpack}\n")
    return by_urpack


@pytest.mark.parametrize("libdir, variable, suffix", CASES)
def test_each_way_to_each_layout(packed, add_runtime, tmp_path, libdir, variable, suffix):
    root = tmp_path / "my home/intel/oneapi"
    make_root(root, libdir, add_runtime)
    assert first_found(packed, {variable: f"{root}{suffix}"}) == str(root / libdir)


def test_order(packed, add_runtime, tmp_path):
    order = ["ONEAPI_ROOT", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "CMPLR_ROOT", "CONDA_PREFIX", "PATH"]
    order += ["PYTHONUSERBASE"]
    suffixes = {"LD_LIBRARY_PATH": "lib", "PATH": "bin"}
    environment = {name: tmp_path / name / suffixes.get(name, "") for name in order}
    for name in order:
        make_root(tmp_path / name, "lib", add_runtime)
    for name in order:
        assert first_found(packed, environment) == str(tmp_path / name / "lib")
        del environment[name]


def test_a_runtime_in_a_directory_of_any_name(packed, add_runtime, tmp_path):
    """A portable application has its libsycl beside it. The bin next door is none of its own."""
    libdir = add_runtime(tmp_path / "download/app")
    (tmp_path / "download/bin").mkdir()
    before = snapshot(tmp_path)
    program = run("sh", packed(node_program=True)["sh"], "-i", libdir).stdout.split()[-2]
    assert_placed(libdir, packed(node_program=True))
    assert program.startswith(f"{libdir}/") and not list((tmp_path / "download/bin").iterdir())
    urpack("uninstall", "--oneapi-root", libdir)
    assert snapshot(tmp_path) == before


def test_pip_install_user(packed, add_runtime, tmp_path):
    libdir = add_runtime(tmp_path / ".local/lib")
    assert first_found(packed, {"HOME": tmp_path}) == str(libdir)


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "LD_LIBRARY_PATH"])
def test_a_loader_alone_in_a_flat_prefix_is_served_only_by_name(
    packed, add_runtime, tmp_path, variable
):
    lone = add_runtime(tmp_path / "mkl/lib", lone=True)
    real = add_runtime(tmp_path / "intel/oneapi" / VERSIONED, lone=True)
    environment = {variable: lone.parent if variable == "VIRTUAL_ENV" else lone, "HOME": tmp_path}
    assert first_found(packed, environment) == str(real)
    run("sh", packed()["sh"], "--oneapi-root", lone.parent)
    assert_placed(lone, packed())


def test_a_package_goes_on_serving_a_lone_loader(machine, packed, add_runtime):
    lone = add_runtime(machine / "mkl/lib", lone=True)
    machine.list_roots("/mkl\n")
    machine.run("sync")
    assert not ours_in(lone)
    machine.run("sync", "--oneapi-root", "/mkl")
    machine.unpack(packed(2))
    machine.run("sync")
    assert_placed(lone, packed(2))


# The release of the loader's file; each libsycl's number, release, and whether it needs that file;
# then the release of the runtime that they make.
RUNTIMES = {
    "a loader beside": ("2025.3", [(8, "2025.3", True)], "2025.3"),
    "a loader inside": (None, [(9, "2025.3", False)], "2025.3"),
    "an unused loader of another release": ("2025.2", [(9, "2025.3", False)], "2025.3"),
    "an unused loader of this release": ("2025.3", [(9, "2025.2", False)], "2025.2"),
    "libsycl.so.10": (None, [(9, "2025.2", False), (10, "2025.3", False)], "2025.3"),
    "an old libsycl left over": (None, [(9, "2025.3", False), (10, "2025.2", False)], "2025.2"),
    "a libsycl from before adapters": ("2025.3", [(7, "2025.3", True)], None),
    "its loader is gone": (None, [(8, "2025.3", True)], None),
}


@pytest.mark.parametrize("case", RUNTIMES)
def test_both_mean_the_same_by_a_runtime(packed, tmp_path, case):
    loader_release, libsycls, expected = RUNTIMES[case]
    libdir = tmp_path / "env/lib"
    loader = libraries.loader(
        libdir if loader_release else "gone", loader_release or "2025.3", lone=True
    )
    for number, release, needs in libsycls:
        libraries.libsycl(libdir, release, number, needs=needs and loader)
    environment = {"LD_LIBRARY_PATH": libdir}
    found = urpack_json("list", env=environment)["installed"]
    assert [each["oneapi_version"] for each in found] == [expected] * bool(expected)
    result = run("sh", packed()["sh"], env=environment, status=int(expected != "2025.3"))
    assert bool(ours_in(libdir)) == (expected == "2025.3")
    assert ("libur_loader.so.0 is missing" in result.stderr) == (case == "its loader is gone")
    assert ("its runtime is oneAPI 2025.2" in result.stderr) == (expected == "2025.2")


@pytest.mark.parametrize("variable", ["CONDA_PREFIX", "VIRTUAL_ENV"])
def test_installer_in_an_active_environment(packed, add_runtime, tmp_path, variable):
    libdir = add_runtime(tmp_path / "env/lib")
    run("sh", packed()["sh"], env={variable: libdir.parent})
    assert_placed(libdir, packed())
    run("sh", packed()["sh"], "--uninstall", env={variable: libdir.parent})
    assert not ours_in(libdir)


@pytest.mark.parametrize("link", [ONEAPI, f"{ONEAPI}/compiler", f"{ONEAPI}/compiler/2025.3", LIB])
def test_absolute_links_of_an_image(machine, link):
    (machine / link).rename(machine / "elsewhere")
    (machine / link).symlink_to("/elsewhere")
    machine.run("sync")
    report = urpack_json("doctor", "--root", machine.path, status=None)
    (runtime,) = report["runtimes"]
    assert runtime["oneapi_version"] == "2025.3" and runtime["adapter"]
