"""The shell installer."""

import base64
import io
import json
import os
import shutil
import tarfile

import pytest

from support import faults, libraries, need, run, snapshot
from support.placement import (
    FILE,
    LIB,
    LINK_NAME,
    NAME,
    RECEIPT,
    SHELLS,
    SONAME,
    Packed,
    add_foreign,
    assert_placed,
    intercepted,
    mock_adapter,
    ours_in,
)
from support.roots import AS_ROOT, ONEAPI, install_busybox

MARKER = b"\n__PAYLOAD_B64_BELOW__\n"
COMPILER = "compiler/2025.3/lib"


@pytest.fixture
def inside(tmp_path, packed):
    """Runs the installer in a root of busybox alone, where /opt and the home are the test's own."""
    top = tmp_path / "root"
    install_busybox(top)
    shutil.copy(packed()["sh"], top / "installer.sh")

    def install(*arguments, env=(), **options):
        environment = {"HOME": "/home/me", **dict(env)}
        return run(*AS_ROOT, "chroot", top, "/installer.sh", *arguments, env=environment, **options)

    install.top = top
    return install


def test_form_of_the_file(packed):
    assert packed()["sh"].name == "oneapi-ur-cuda-linux-x86_64-2025.3.sh"
    stub, payload = packed()["sh"].read_bytes().split(MARKER)
    assert stub.startswith(b"#!/bin/sh\n") and MARKER.strip() not in stub
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(payload)), mode="r:gz") as archive:
        assert archive.extractfile(f"lib/{LINK_NAME}").read() == packed().content
        assert archive.getmember(f"lib/{SONAME}").linkname == FILE
        assert json.load(archive.extractfile("provenance.json"))["library"]["file"] == FILE


@pytest.mark.parametrize(
    "shell, flags", zip(SHELLS, [["--oneapi-root"], ["--yes", "--install-dir"], ["-yi"]])
)
def test_install_upgrade_uninstall(packed, add_runtime, tmp_path, shell, flags):
    root = "-it's $HOME *"
    lib = add_runtime(tmp_path / root / COMPILER)
    before = snapshot(tmp_path / root)
    shutil.copy(packed(2)["sh"], "installer.sh")
    assert "would place" in run(*SHELLS[shell], "installer.sh", *flags, root, "--dry-run").stdout
    assert snapshot(tmp_path / root) == before
    for installer, version in [(packed()["sh"], packed()), ("installer.sh", packed(2))]:
        assert run(*SHELLS[shell], installer, *flags, root).stderr == ""
        assert_placed(lib, version)
    run(*SHELLS[shell], packed()["sh"], "-u", *flags, root)
    assert snapshot(tmp_path / root) == before


def test_writes_only_into_the_tree_and_a_temporary_directory_that_it_removes(
    machine, packed, tmp_path
):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    outcome = faults.inject(
        ["bash", packed()["sh"], "-i", machine / ONEAPI], env={"TMPDIR": scratch}
    )
    assert outcome.returncode == 0 and outcome.calls and not list(scratch.iterdir())
    assert all(f" {machine / LIB}" in call or f" {scratch}/" in call for call in outcome.calls)


@pytest.mark.parametrize("noexec, status", [(["tmp"], 0), (["tmp", "work"], 1)])
def test_a_temporary_directory_where_nothing_may_run(inside, add_runtime, packed, noexec, status):
    need("unshare")
    top = inside.top
    for directory in ("tmp", "work"):
        (top / directory).mkdir()
    libdir = add_runtime(top / LIB)
    shutil.copy(packed()["sh"], top / "work/installer.sh")
    script = "".join(
        f'mount --bind "$0/{name}" "$0/{name}" && mount -o remount,bind,noexec "$0/{name}" && '
        for name in noexec
    )
    script += "chroot \"$0\" /bin/sh -c 'cd /work && sh installer.sh'"
    result = run(*AS_ROOT, "unshare", "--mount", "sh", "-c", script, top, status=status)
    assert bool(ours_in(libdir)) == (status == 0)
    assert ("set TMPDIR" in result.stderr) == (status == 1)
    assert not list((top / "tmp").iterdir()) and len(list((top / "work").iterdir())) == 1


def test_search_order(inside, add_runtime):
    roots = ["apps/oneapi", "home/me/intel/oneapi", ONEAPI]
    sites = [add_runtime(inside.top / root / COMPILER) for root in roots]
    environment = {"ONEAPI_ROOT": "/apps/oneapi"}
    for index, site in enumerate(sites):
        inside("-y", env=environment)
        assert [bool(ours_in(each)) for each in sites] == [each == site for each in sites]
        inside("--uninstall", env=environment)
        assert not ours_in(site)
        shutil.rmtree(site)
        add_runtime(inside.top / roots[index] / "compiler/2025.2/lib", release="2025.2")
    assert (
        "no oneAPI 2025.3 runtime in /apps/oneapi (has 2025.2), /home/me/intel/oneapi (has 2025.2), "
        "/home/me/.local (not found), /opt/intel/oneapi (has 2025.2)"
    ) in inside(env=environment, status=1).stderr


def test_a_named_root_has_no_fallback(inside, add_runtime):
    add_runtime(inside.top / LIB)
    assert "/typo (not found)" in inside("-i", "/typo", status=1).stderr
    assert "/typo (not found)" in inside("-i", f"/{ONEAPI}", "-i", "/typo", status=1).stderr
    assert not ours_in(inside.top / LIB)


def test_extract_only_needs_no_oneapi(inside, packed):
    inside("-x", "-f", "/new/folder", "--dry-run")
    assert not (inside.top / "new").exists()
    inside("--extract-only", "--extract-folder", "/new/folder")
    inside("-x")
    for folder in ("new/folder", NAME):
        assert (inside.top / folder / "lib" / SONAME).read_bytes() == packed().content


def test_extract_folder_alone_installs_too(machine, packed, tmp_path):
    run(
        "sh", packed()["sh"], "-y", "--extract-folder", "scratch", "--install-dir", machine / ONEAPI
    )
    assert (tmp_path / "scratch/lib" / SONAME).exists()
    assert_placed(machine / LIB, packed())


@pytest.mark.parametrize("damage", ["cut", "changed", "empty"])
@pytest.mark.parametrize("shell", SHELLS)
def test_damaged_payload(machine, packed, tmp_path, shell, damage):
    stub, payload = packed()["sh"].read_bytes().split(MARKER)
    payload = {
        "cut": payload[:-200],
        "changed": payload[:99] + payload[99:].swapcase(),
        "empty": b"",
    }[damage]
    (tmp_path / "bad.sh").write_bytes(stub + MARKER + payload)
    result = run(*SHELLS[shell], "bad.sh", "-i", machine / ONEAPI, "-f", "folder", status=1)
    assert "wrong SHA-256" in result.stderr
    assert not ours_in(machine / LIB) and not (tmp_path / "folder").exists()


def test_from_a_pipe(machine, packed):
    result = run(
        "bash", "-s", "--", "-i", machine / ONEAPI, input=packed()["sh"].read_text(), status=1
    )
    assert "save it to a file" in result.stderr


def test_no_write_access_points_to_prefix(machine, packed):
    unprivileged = [] if AS_ROOT else ["setpriv", "--bounding-set=-all"]
    installer = [*unprivileged, "sh", packed()["sh"], "-i", machine / ONEAPI]
    (machine / LIB).chmod(0o555)
    refusal = run(*installer, status=1).stderr
    assert "(Permission denied)" in refusal and "--prefix DIR" in refusal
    run(*installer, "--prefix", "mine")
    (machine / LIB).chmod(0o755)


def test_foreign_adapter(machine, packed):
    add_foreign(machine / LIB)
    before = snapshot(machine / LIB)
    installer = ["sh", packed()["sh"], "-i", machine / ONEAPI]
    assert "--force" in run(*installer, status=1).stderr
    run(*installer, "--force")
    assert (machine / LIB / SONAME).read_bytes() == packed().content
    run(*installer, "-u")
    assert snapshot(machine / LIB) == before


@pytest.mark.parametrize("named", [True, False])
def test_takes_its_adapter_out_of_a_runtime_that_changed(packed, add_runtime, tmp_path, named):
    libdir = add_runtime(tmp_path / "env/lib")
    installer = ["sh", packed()["sh"], *["-i", "env"] * named]
    environment = {} if named else {"CONDA_PREFIX": libdir.parent}
    run(*installer, env=environment)
    add_runtime(libdir, release="2025.2")
    assert "would remove" in run(*installer, "--dry-run", env=environment, status=1).stdout
    run(*installer, "--prefix", "mine", env=environment, status=1)
    assert_placed(libdir, packed())
    result = run(*installer, env=environment, status=1)
    assert f"removed from {libdir}, whose runtime has changed" in result.stdout
    assert not ours_in(libdir)


def test_leaves_a_packages_adapter_in_a_runtime_that_changed(machine, packed, add_runtime):
    libdir = add_runtime(machine / "env/lib")
    machine.run("sync", "--oneapi-root", "/env")
    add_runtime(libdir, release="2025.2")
    run("sh", packed()["sh"], "--force", "-i", libdir.parent, status=1)
    assert_placed(libdir, packed())


def pip_install(libdir):
    """What pip does with the wheel, as far as the installer can see."""
    (libdir / SONAME).unlink(missing_ok=True)
    (libdir / SONAME).write_bytes(b"pip's adapter")
    record = libdir / "python3.11/site-packages/oneapi_ur_cuda-2025.3.post1.dist-info/RECORD"
    record.parent.mkdir(parents=True)
    record.write_text(f"../../{SONAME},sha256=0,13\n")


@pytest.mark.parametrize("ours_first", [False, True])
@pytest.mark.parametrize("words, status", [([], 1), (["--force"], 1), (["-u", "--force"], 0)])
def test_pips_adapter_stays(packed, add_runtime, tmp_path, ours_first, words, status):
    libdir = add_runtime(tmp_path / "venv/lib")
    if ours_first:
        run("sh", packed()["sh"], "-i", "venv")
    pip_install(libdir)
    result = run("sh", packed()["sh"], "-i", "venv", *words, status=status)
    assert ("pip uninstall oneapi-ur-cuda'" in result.stderr) == bool(status)
    assert "removed" not in result.stdout
    assert ours_in(libdir) == {SONAME} and (libdir / SONAME).read_bytes() == b"pip's adapter"


@pytest.mark.parametrize("stem", ["oneapi-ur", "acme-ur"])
def test_the_receipt_that_pip_made_stale_stops_nobody(packed, add_runtime, tmp_path, stem):
    libdir = add_runtime(tmp_path / "venv/lib")
    run("sh", packed(stem=stem)["sh"], "-i", "venv")
    pip_install(libdir)
    shutil.rmtree(libdir / "python3.11")
    (libdir / SONAME).unlink()
    assert RECEIPT in ours_in(libdir)
    run("sh", packed(2)["sh"], "-i", "venv")
    assert_placed(libdir, packed(2))


def test_gives_oneapi_ur_while_any_backend_is_there(machine, packed):
    bin, root = (machine / LIB).with_name("bin"), ["-i", machine / ONEAPI]
    bin.mkdir()
    before = snapshot(machine / ONEAPI)
    cuda, hip = (packed(node_program=True, backend=name)["sh"] for name in ("cuda", "hip"))
    run("sh", cuda, *root, "--dry-run")
    assert snapshot(machine / ONEAPI) == before
    assert f"run {bin}/oneapi-ur doctor" in run("busybox", "sh", cuda, *root).stdout
    run("sh", hip, *root)
    run("sh", cuda, *root, "-u")
    assert "doctor" in run(bin / "oneapi-ur", "--help").stdout
    run("sh", hip, *root, "-u")
    assert snapshot(machine / ONEAPI) == before

    # A package brings its own.
    run("sh", cuda, *root)
    machine.run("sync")
    assert not os.path.lexists(bin / "oneapi-ur")
    machine.run("remove")
    assert snapshot(machine / ONEAPI) == before


def test_leaves_another_oneapi_ur_and_names_its_own(packed, add_runtime, tmp_path):
    add_runtime(tmp_path / "env/lib")
    (tmp_path / "env/bin").mkdir()
    (tmp_path / "env/bin/oneapi-ur").write_text("pip's")
    before = snapshot(tmp_path / "env")
    installer = ["sh", packed(node_program=True)["sh"], "-i", "env"]
    program = run(*installer).stdout.split()[-2]
    assert "doctor" in run(program, "--help").stdout
    run(*installer, "-u")
    assert snapshot(tmp_path / "env") == before


def test_says_what_the_adapter_cannot_load_without(inside, add_runtime):
    (add_runtime(inside.top / LIB) / "libumf.so.1").unlink()
    umf, tcm = (f"{ONEAPI}/{part}/lib" for part in ("umf/1.0", "tcm/1.4"))
    for words in [], ["--prefix", "/mine"]:
        assert "libumf.so.1 is missing; install the component UMF" in inside(*words).stderr
    hwloc = libraries.library("libhwloc.so.15")
    libraries.library(inside.top / umf / "libumf.so.1", links=[hwloc])
    assert "libhwloc.so.15 is missing; install the component TCM" in inside().stderr
    libraries.library(inside.top / tcm / hwloc.name)
    # This adapter has no search path of its own.
    said = inside().stderr
    assert f"libumf.so.1 only with /{umf} on LD_LIBRARY_PATH" in said and f"/{tcm} on" in said
    assert inside(env={"LD_LIBRARY_PATH": f"/{umf}:/{tcm}"}).stderr == ""
    assert inside("--prefix", "/mine").stderr == ""


def test_warns_of_a_glibc_that_is_too_old(machine, tmp_path):
    newer = Packed(
        mock_adapter(tmp_path, code="int gettid(void); void *use = gettid;"), tmp_path / "dist"
    )
    result = run("sh", newer["sh"], "-i", machine / ONEAPI, env=intercepted(GLIBC="2.28"))
    assert "needs glibc 2.30, and this machine has 2.28" in result.stderr


@pytest.mark.parametrize(
    "words", [["--nope"], ["-i"], ["-x", "-u"], ["-x", "--prefix", "p"], ["word"]]
)
def test_wrong_usage(inside, words):
    assert "see --help" in inside(*words, status=2).stderr


def test_help(inside):
    assert "--install-dir" in inside("-h").stdout
