"""urpack install, with the sample source."""

import json

import pytest

from support import URPACK, run, snapshot, urpack, urpack_json
from support.machine import Machine as Node
from support.placement import LIB, NAME, RECEIPT, SONAME, add_foreign, add_view, ours_in, receipt_in
from support.roots import AS_ROOT, ONEAPI
from support.sample import NO_MENDS, working_sample

UNPRIVILEGED = [] if AS_ROOT else ["setpriv", "--bounding-set=-all"]


@pytest.fixture(scope="session")
def inputs(kit, tmp_path_factory):
    """With one cache, so that the sample is compiled once."""
    directory = tmp_path_factory.mktemp("install")
    source = working_sample(directory / "source")
    kits = ["--cuda", kit / "cuda", "--umf", kit / "umf"]
    return ["--source", source, *kits, *NO_MENDS, "--cache", directory / "cache"]


@pytest.fixture
def node(parts, bench, tmp_path):
    """Intel's runtime as after setvars.sh, a mock GPU, and no adapter."""
    node = Node(parts, tmp_path / "node")
    node.remove_adapter()
    # This mock driver has all that the sample calls.
    node.driver = node.path[-1] = bench.driver
    (tmp_path / "scratch").mkdir()
    node.env["TMPDIR"] = tmp_path / "scratch"
    return node


def names_in(top):
    return sorted(top.rglob("*"))


@pytest.mark.slow
def test_from_nothing_to_a_gpu_and_back(node, inputs, tmp_path):
    before = names_in(node.root)
    assert node.gpus_in_sycl_ls() == 0
    output = node.run(URPACK, "install", *inputs).stdout
    assert f"in {node.lib}\n" in output and "Can run" in output
    assert node.gpus_in_sycl_ls() == 1
    assert not names_in(tmp_path / "scratch")

    node.path.remove(node.driver)
    result = json.loads(node.run(URPACK, "install", "--json", *inputs, status=3).stdout)
    assert "already in place" in result["messages"][0] and result["doctor"]["status"] == "no-gpu"

    assert "would remove" in node.run(URPACK, "install", "--uninstall", "--dry-run").stdout
    assert ours_in(node.lib)
    assert "removed from" in node.run(URPACK, "install", "--uninstall").stdout
    assert names_in(node.root) == before


@pytest.mark.slow
def test_a_prefix_where_the_tree_is_not_the_users(node, inputs, tmp_path):
    prefix = tmp_path / "my prefix"
    node.lib.chmod(0o555)
    refusal = node.run(URPACK, "install", *inputs, status=1).stderr
    assert f"cannot write in {node.lib}" in refusal and "--prefix DIR" in refusal

    result = json.loads(node.run(URPACK, "install", "--prefix", prefix, "--json", *inputs).stdout)
    node.lib.chmod(0o755)
    assert result["doctor"]["runtimes"][0]["adapter"]["path"].startswith(str(prefix))
    node.run("sh", "-c", '. "$1/env.sh" && oneapi-ur doctor', "sh", prefix)
    assert not ours_in(node.lib)
    urpack("install", "--uninstall", "--prefix", prefix)
    assert not prefix.exists()


@pytest.mark.slow
def test_another_adapter_stays_unless_forced_and_then_comes_back(node, inputs):
    add_foreign(node.lib)
    assert "--force" in node.run(URPACK, "install", *inputs, status=1).stderr
    node.run(URPACK, "install", "--force", *inputs)
    assert receipt_in(node.lib)["placed_by"] == "installer"
    urpack("install", "--uninstall", "--oneapi-root", node.root)
    assert (node.lib / SONAME).read_bytes() == b"somebody else's adapter"


@pytest.mark.slow
def test_a_newer_build_stays_unless_forced(node, inputs, packed):
    run("sh", packed(2)["sh"], "--oneapi-root", node.root)
    assert "has a newer build" in node.run(URPACK, "install", *inputs, status=1).stderr
    assert (node.lib / SONAME).read_bytes() == packed(2).content
    node.run(URPACK, "install", "--force", *inputs)
    assert (node.lib / SONAME).read_bytes() != packed(2).content


def chosen(*arguments, **options):
    result = urpack_json("install", "--dry-run", "--cache", "cache", *arguments, **options)
    return result["plan"]["package"], result["library_directory"]


def test_which_runtime_it_serves(machine, add_runtime, tmp_path):
    root = machine / ONEAPI
    older = add_runtime(root / "compiler/2025.2/lib", release="2025.2")
    venv = add_runtime(tmp_path / "venv/lib", release="2025.2")
    newest = (NAME, str(machine / LIB))
    before = snapshot(tmp_path)
    assert chosen(env={"ONEAPI_ROOT": root}) == newest
    assert chosen("--oneapi", "2025.2", "--oneapi-root", root)[1] == str(older)
    assert chosen(env={"ONEAPI_ROOT": root, "LD_LIBRARY_PATH": older})[1] == str(older)
    in_venv = {"ONEAPI_ROOT": root, "VIRTUAL_ENV": venv.parent}
    assert chosen(env=in_venv) == ("oneapi-ur-cuda-2025.2", str(venv))
    assert chosen("--oneapi-root", root, env=in_venv) == newest
    assert snapshot(tmp_path) == before
    (root / "compiler/latest").symlink_to("2025.2")
    assert chosen("--oneapi-root", root)[1] == str(older)


@pytest.mark.parametrize(
    "runtime, cause",
    [
        ({"signed": False}, "does not say its release"),
        ({"release": "2031.1", "tables": ("Adapter",)}, "2031.1"),
    ],
)
def test_the_runtime_in_use_is_not_passed_over(machine, add_runtime, tmp_path, runtime, cause):
    environment = {
        "ONEAPI_ROOT": machine / ONEAPI,
        "CONDA_PREFIX": add_runtime(tmp_path / "env/lib", **runtime).parent,
    }
    assert cause in urpack("install", "--cache", "cache", env=environment, status=1).stderr
    assert not ours_in(machine / LIB)


def test_uninstall_takes_out_what_the_shell_installer_placed(machine, packed, tmp_path):
    add_view(machine / ONEAPI)
    before = snapshot(tmp_path)
    installer = ["sh", packed(stem="acme-ur")["sh"], "-i", machine / ONEAPI]
    run(*installer)
    run(*installer, "--prefix", "prefix")
    for narrowing in (["--oneapi", "2025.2"], ["--backend", "hip"]):
        result = urpack("install", "--uninstall", *narrowing, "--oneapi-root", machine / ONEAPI)
        assert "nothing to remove" in result.stdout
    urpack("uninstall", env={"ONEAPI_ROOT": machine / ONEAPI})
    urpack("install", "--uninstall", "--prefix", "prefix")
    assert snapshot(tmp_path) == before


def test_uninstall_stays_in_the_active_environment(machine, packed, add_runtime, tmp_path):
    run("sh", packed()["sh"], "-i", machine / ONEAPI)
    environment = {
        "ONEAPI_ROOT": machine / ONEAPI,
        "VIRTUAL_ENV": add_runtime(tmp_path / "venv/lib").parent,
    }
    assert "nothing to remove" in urpack("install", "--uninstall", env=environment).stdout
    assert ours_in(machine / LIB)


def test_uninstall_says_why_it_cannot(machine):
    uninstall = [*UNPRIVILEGED, URPACK, "install", "--uninstall", "--oneapi-root", machine / ONEAPI]
    machine.run("sync")
    assert f"placed by the package {NAME}" in run(*uninstall, status=1).stderr
    (machine / LIB / RECEIPT).write_text("damaged")
    assert "cannot understand" in run(*uninstall, status=1).stderr
    for closed in (LIB, f"{ONEAPI}/compiler/2025.3", f"{ONEAPI}/compiler", "opt"):
        (machine / closed).chmod(0)
        refusal = run(*uninstall, status=None)
        (machine / closed).chmod(0o755)
        assert refusal.returncode == 1 and "Permission denied" in refusal.stderr, closed


def test_what_pip_owns_is_neither_replaced_nor_removed(add_runtime, tmp_path):
    libdir = add_runtime(tmp_path / "venv/lib")
    (libdir / SONAME).write_text("from a wheel")
    for wheel, file in (("numba_cuda-0.1", "numba/a.py"), ("acme_ur_cuda-2025.3.post1", SONAME)):
        record = libdir / f"python3.11/site-packages/{wheel}.dist-info/RECORD"
        record.parent.mkdir(parents=True)
        record.write_text(f"../../{file},sha256=,12\n")
    before, env = snapshot(tmp_path), {"VIRTUAL_ENV": libdir.parent}
    for options in ([], ["--force"], ["--dry-run"], ["--uninstall"]):
        said = urpack("install", "--cache", "cache", *options, env=env, status=1).stderr
        assert "'pip uninstall acme-ur-cuda'" in said
    assert snapshot(tmp_path) == before
    assert chosen("--prefix", "own", env=env) == (NAME, str(libdir))
