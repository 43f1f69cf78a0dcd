"""urpack pack: its command line, and the files that it leaves."""

import hashlib
import os
import re
import shutil
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import URPACK, VERSION, faults, need, run, snapshot, urpack, urpack_json
from support.libraries import adapter
from support.packages import NAME, deb_field, pack, rpm_tag
from support.roots import AS_ROOT

RPM, DEB = (
    f"{NAME}-2025.3.urpack{VERSION}-1.x86_64.rpm",
    f"{NAME}_2025.3.urpack{VERSION}-1_amd64.deb",
)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return adapter(tmp_path_factory.mktemp("library"))


def contents(directory):
    return {path.name: path.read_bytes() for path in Path(directory).glob("*")}


def test_prints_the_paths_and_needs_no_other_program(library):
    result = urpack("pack", "--library", library, env={"PATH": "/nonexistent"})
    assert result.stdout == f"dist/{RPM}\ndist/{DEB}\n"
    node_packages = set(re.findall(r"also wrote dist/(oneapi-ur[-_]\d\S+), for", result.stderr))
    assert len(node_packages) == 2
    assert set(contents("dist")) == {RPM, DEB} | node_packages


def test_json_describes_each_file(library):
    (file,) = urpack_json("pack", "--library", library, "--format", "DEB, deb")["files"]
    data = Path("dist", DEB).read_bytes()
    assert file == {
        "path": f"dist/{DEB}",
        "format": "deb",
        "backend": "cuda",
        "oneapi_version": "2025.3",
        "size": len(data),
        "sha256": hashlib.sha256(data).hexdigest(),
    }


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--format", "debs"], "did you mean 'deb'"),
        (["--format", ","], "names no format"),
        (["--format", "rpm,srpm"], "urpack build"),
        (["--format", "dsc"], "urpack build"),
        (["--release", "0"], "whole number"),
        (["--release", "1-2"], "whole number"),
        (["--release", "1\nPackage: x"], "whole number"),
        (["--release", "1.el 8"], "as 2.el8"),
        (["--rewrite"], "needs --site"),
        (["--site", "https://example.org/repo"], "not an address"),
        (["--layout", "own"], "owned"),
        (["--compression", "zstd"], "gzip, xz"),
    ],
)
def test_wrong_usage_makes_nothing(library, flags, message):
    assert message in urpack("pack", "--library", library, *flags, status=2).stderr
    assert not os.listdir()


def test_needs_a_library():
    assert "--library FILE" in urpack("pack", status=2).stderr


def test_failed_audit_makes_nothing():
    result = urpack("pack", "--library", adapter("built", tables=["Platform"]), status=1)
    assert "tables" in result.stderr
    assert not Path("dist").exists()


@pytest.mark.parametrize("output", ["file", "file/below", "dangling"])
def test_unusable_output_is_refused_before_the_library_is_read(output):
    Path("file").touch()
    Path("dangling").symlink_to("nowhere")
    result = urpack("pack", "--library", "missing", "--output", output, status=1)
    assert f"cannot write into {output}" in result.stderr


def test_read_only_output_is_refused_before_the_library_is_read():
    need("bwrap")
    result = run(
        *AS_ROOT,
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--ro-bind",
        Path.cwd(),
        Path.cwd(),
        URPACK,
        "pack",
        "--library",
        "missing",
        status=1,
    )
    assert "cannot write into dist: Read-only file system" in result.stderr


@pytest.mark.parametrize(
    "machine, rpm_name, deb_name",
    [
        (62, "x86_64", "amd64"),
        (183, "aarch64", "arm64"),
        (21, "ppc64le", "ppc64el"),
    ],
)
def test_architecture_comes_from_the_library(library, machine, rpm_name, deb_name):
    image = bytearray(library.read_bytes())
    struct.pack_into("<H", image, 18, machine)
    Path(library.name).write_bytes(image)
    # A package with hooks carries a program, and urpack has one only for its own processor.
    made = pack(library.name, "--release", "12", *["--layout", "owned"] * (rpm_name != "x86_64"))
    assert rpm_tag(made["rpm"], "ARCH") == rpm_name
    assert deb_field(made["deb"], "Architecture") == deb_name
    assert made["rpm"].name == rpm_tag(made["rpm"], "NEVRA") + ".rpm"
    assert made["deb"].name == f"{NAME}_2025.3.urpack{VERSION}-12_{deb_name}.deb"


@pytest.mark.parametrize("form", ["rpm", "deb", "sh", "tar"])
def test_no_package_carries_a_program_for_another_processor(library, form):
    image = bytearray(library.read_bytes())
    struct.pack_into("<H", image, 18, 183)
    Path(library.name).write_bytes(image)
    said = urpack("pack", "--library", library.name, "--format", form, status=1).stderr
    assert "run urpack on aarch64" in said and "--layout owned" in said
    assert not list(Path().glob("dist/*"))


@pytest.mark.parametrize("flags", [[], ["--compression", "xz", "--layout", "owned"]])
def test_same_bytes_wherever_and_whenever(library, flags):
    need("faketime")
    urpack("pack", "--library", library, *flags, "--output", "one", umask=0o022)
    Path("else where").mkdir()
    copy = Path("else where", library.name)
    copy.write_bytes(library.read_bytes())
    run(
        *AS_ROOT,
        "unshare",
        "--uts",
        "sh",
        "-c",
        'hostname other && umask 077 && exec "$@"',
        "-",
        "faketime",
        "2031-07-07",
        URPACK,
        "pack",
        "--library",
        copy.resolve(),
        "--output",
        "two",
        *flags,
        # faketime's library is loaded before the sanitizer's.
        env={
            "TZ": "XXX-13",
            "LC_ALL": "C",
            "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
        },
    )
    assert snapshot("one") == snapshot("two")


def test_source_date_epoch(library):
    made = pack(library, env={"SOURCE_DATE_EPOCH": 1800000000, "TZ": "XXX-13"})
    assert rpm_tag(made["rpm"], "BUILDTIME") == rpm_tag(made["rpm"], "FILEMTIMES") == "1800000000"
    assert (
        "2027-01-15 08:00" in run("dpkg-deb", "--contents", made["deb"], env={"TZ": "UTC"}).stdout
    )
    refused = urpack("pack", "--library", library, env={"SOURCE_DATE_EPOCH": "today"}, status=1)
    assert "SOURCE_DATE_EPOCH" in refused.stderr


def test_a_format_that_fails_holds_the_others_back(library):
    Path("manifest.json").write_text('{"package": {"oneapi_roots": []}}')
    result = urpack(
        "pack", "--library", library, "--layout", "owned", "--format", "rpm,deb", status=1
    )
    assert "package.oneapi_roots" in result.stderr
    assert not contents("dist")


@pytest.mark.parametrize("most", [12, pytest.param(None, marks=pytest.mark.exhaustive)])
def test_faults_leave_each_file_old_or_new(library, most, tmp_path):
    pack(adapter("older", mark="older"), output="old")
    pack(library, output="new")
    old, new = contents("old"), contents("new")
    command = [URPACK, "pack", "--library", library, "--no-node-program", "--release=1"]

    def prepare():
        run("rm", "-rf", "dist")
        run("cp", "-r", "old", "dist")

    def check(outcome):
        found = contents("dist")
        assert all(found[name] in (old[name], new[name]) for name in new)
        if outcome.returncode == 0:
            assert found == new
        elif outcome.fault.startswith("E"):
            assert outcome.returncode == 1 and "dist" in outcome.stderr and not outcome.stdout
        run(*command)
        assert contents("dist") == new

    faults.sweep(command, prepare, check, most=most, below=tmp_path)


def test_a_fault_in_a_rebuild_loses_no_build(library, tmp_path):
    pack(adapter("older", mark="older"), output="old")
    shutil.copytree("old", "new")
    pack(library, output="new")
    command = [URPACK, "pack", "--library", library, "--no-node-program"]

    def prepare():
        run("rm", "-rf", "dist")
        run("cp", "-r", "old", "dist")

    def check(outcome):
        assert set(contents("old").values()) <= {
            path.read_bytes() for path in Path("dist").rglob("*") if path.is_file()
        }
        run(*command)
        assert snapshot("dist") == snapshot("new")

    faults.sweep(command, prepare, check, most=12, below=tmp_path)


def test_runs_may_share_an_output_directory(library):
    libraries = [library, adapter("other", mark="other")]
    for index, each in enumerate(libraries):
        pack(each, output=f"alone{index}")
    with ThreadPoolExecutor(12) as threads:
        list(threads.map(lambda each: pack(each, "--release=1"), libraries * 6))
    found = contents("dist")
    assert set(found) == {RPM, DEB}
    assert all(
        found[name] in (contents("alone0")[name], contents("alone1")[name]) for name in found
    )
