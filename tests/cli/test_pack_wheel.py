"""The wheel as a file: its name, its metadata and its bytes."""

import base64
import csv
import email
import hashlib
import json
import re
import sys
import zipfile
from pathlib import Path

import pytest

from support import VERSION, libraries, run, urpack, urpack_json
from support.packages import HOSTILE, pack


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return libraries.adapter(tmp_path_factory.mktemp("library"))


def wheel(library, *flags, **options):
    return pack(library, "--format", "whl", *flags, **options)["whl"]


def with_node_program(library, **options):
    made = urpack_json("pack", "--library", library, "--format", "whl", **options)
    assert made["node_files"] == []
    return Path(made["files"][0]["path"])


def info(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read("-".join(path.name.split("-")[:2]) + f".dist-info/{name}").decode()


def test_it_holds_the_audited_bytes_and_records_each_file(library):
    path = with_node_program(library)
    with zipfile.ZipFile(path) as archive:
        files = {member.filename: archive.read(member) for member in archive.infolist()}
        program = archive.getinfo(f"oneapi_ur_cuda-2025.3.{VERSION}.post1.data/data/bin/oneapi-ur")
    assert program.external_attr >> 16 == 0o100755
    adapter = files[f"oneapi_ur_cuda-2025.3.{VERSION}.post1.data/data/lib/libur_adapter_cuda.so.0"]
    assert adapter == library.read_bytes()
    provenance = json.loads(info(path, "provenance.json"))
    assert provenance["library"]["sha256"] == hashlib.sha256(adapter).hexdigest()
    assert json.loads(info(path, "sboms/sbom.spdx.json"))["name"] == "oneapi-ur-cuda-2025.3"

    def row(name, data):
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        return (
            [name, "", ""]
            if name.endswith("/RECORD")
            else [name, f"sha256={digest}", str(len(data))]
        )

    record = list(csv.reader(info(path, "RECORD").splitlines()))
    assert record == [row(*file) for file in files.items()]


def test_a_library_that_fails_the_audit_gives_no_wheel():
    wrong = libraries.adapter(".", release="2025.2")
    said = urpack("pack", "--library", wrong, "--oneapi", "2025.3", "--format", "whl", status=1)
    assert "tables" in said.stderr and not list(Path().glob("dist/*"))


def test_it_requires_its_runtime_and_keeps_text_as_text(library):
    maintainer = f"{HOSTILE} <a@example.org>"
    path = wheel(library, manifest={"package": {"name": "site--ur", "maintainer": maintainer}})
    fields = email.message_from_string(info(path, "METADATA"))
    assert path.name.startswith(f"site_ur_cuda-2025.3.{VERSION}.post1-py3-none-")
    assert (fields["Name"], fields["Version"]) == ("site-ur-cuda", f"2025.3.{VERSION}.post1")
    assert fields.get_all("Requires-Dist") == ["intel-sycl-rt==2025.3.*"]
    assert fields["Maintainer-email"] == maintainer
    assert email.message_from_string(info(path, "WHEEL"))["Tag"] == path.stem.split("-", 2)[2]


@pytest.mark.parametrize(
    ("tag", "release", "version"),
    [
        ("v6.3.0", "12.EL8.1", f"2025.3.{VERSION}.post12+el8.1"),
        ("v6.3.0-rc1", "1", f"2025.3.{VERSION}rc1.post1"),
        ("v6.3.0-beta.2", "3", f"2025.3.{VERSION}b2.post3"),
        ("v6.3.0-alpha", "1", f"2025.3.{VERSION}a0.post1"),
    ],
)
def test_its_version_is_in_the_normal_form(library, tag, release, version):
    manifest = {"releases": {"2025.3": {"source": {"tag": tag}}}}
    assert wheel(library, "--release", release, manifest=manifest).name.split("-")[1] == version


def needing(soname, version):
    """An adapter that asks a system library for this symbol version."""
    Path("versions").write_text(f"{version} {{ global: probe; }};")
    flags = ["-Wl,--version-script=versions"]
    system = libraries.library(Path("system", soname), exports=["probe"], flags=flags)
    return libraries.adapter(".", imports=["probe"], links=[system], code="")


@pytest.mark.parametrize(
    ("soname", "version", "platform"),
    [
        ("libm.so.6", "GLIBC_2.2.5", "manylinux_2_17_x86_64"),
        ("libm.so.6", "GLIBC_2.29", "manylinux_2_29_x86_64"),
        ("libstdc++.so.6", "GLIBCXX_3.4.25", "manylinux_2_31_x86_64"),
        ("libstdc++.so.6", "GLIBCXX_3.4.30", "manylinux_2_35_x86_64"),
        ("libstdc++.so.6", "CXXABI_1.3.13", "manylinux_2_34_x86_64"),
        ("libstdc++.so.6", "GLIBCXX_3.4.99", "linux_x86_64"),
    ],
)
def test_its_tag_covers_glibc_and_libstdcxx(soname, version, platform):
    assert wheel(needing(soname, version)).name.endswith(f"-py3-none-{platform}.whl")


def test_its_tag_covers_the_program_for_nodes():
    path = with_node_program(needing("libm.so.6", "GLIBC_2.2.5"))
    with zipfile.ZipFile(path) as archive:
        archive.extractall("files")
    binaries = [*Path("files").rglob("bin/oneapi-ur"), *Path("files").rglob("libjansson*")]
    minors = re.findall(r"GLIBC_2\.(\d+)", run("readelf", "--version-info", *binaries).stdout)
    assert path.name.endswith(f"manylinux_2_{max(map(int, minors))}_x86_64.whl")


def test_it_has_the_same_bytes_in_any_zone_and_umask(library):
    first = with_node_program(library, env={"TZ": "WEST+11"}).read_bytes()
    assert with_node_program(library, env={"TZ": "EAST-13"}, umask=0o077).read_bytes() == first


def test_it_does_not_overwrite_intels_opencl_adapter():
    opencl = libraries.adapter(".", backend="opencl")
    said = urpack("pack", "--library", opencl, "--format", "rpm,whl", status=1).stderr
    assert "its own OpenCL adapter" in said and not list(Path().glob("dist/*"))


def test_the_wheels_of_two_backends_share_no_file(library):
    Path("hip").mkdir()
    owned = []
    for each in (library, libraries.adapter("hip", backend="hip")):
        path = with_node_program(each)
        assert "\nDescription-Content-Type: text/plain\n" in info(path, "METADATA")
        run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--prefix=env", path)
        with zipfile.ZipFile(path) as archive:
            owned.append({name.split(".data/data/")[-1] for name in archive.namelist()})
    assert not owned[0] & owned[1]
    (program,) = Path("env").rglob("bin/oneapi-ur-hip")
    for name in owned[0]:
        (program.parent.parent / name).unlink(missing_ok=True)
    assert run(program, "--version").stdout == f"oneapi-ur {VERSION}\n"
