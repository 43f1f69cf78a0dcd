"""What urpack repo makes of damaged, oversized and odd packages."""

import gzip
import hashlib
import io
import json
import random
import resource
import struct
import tarfile
import zipfile
from pathlib import Path

import pytest

from support import SANITIZED, need, run
from support.sites import is_unversioned, pack

CONTROL = "Package: tool\nVersion: 1.0\nArchitecture: all\nMaintainer: A <a@example.org>\nDescription: A tool\n"
PROVENANCE = {
    "format": 1,
    "urpack": "0.1.0",
    "backend": "cuda",
    "oneapi_version": "2025.3",
    "arch": "x86_64",
}


def tar(name, text):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz", compresslevel=1) as archive:
        member, content = tarfile.TarInfo(name), text.encode(errors="surrogateescape")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def deb(control=CONTROL, data=None, **provenance):
    data = data or tar("./usr/lib/tool/provenance.json", json.dumps({**PROVENANCE, **provenance}))
    parts = {
        "debian-binary": b"2.0\n",
        "control.tar.gz": tar("./control", control),
        "data.tar.gz": data,
    }
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(content):<10}`\n".encode()
        + content
        + b"\n" * (len(content) % 2)
        for name, content in parts.items()
    )


def wheel(metadata):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a-1.dist-info/METADATA", f"Version: 1\n{metadata}")
        archive.writestr("a-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    return out.getvalue()


def claims_size(size):
    member = tarfile.TarInfo("huge")
    member.size = size
    return gzip.compress(member.tobuf() + bytes(1 << 20))


def put(name, content):
    Path("dist").mkdir(exist_ok=True)
    Path("dist", name).write_bytes(content)


def cap_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (128 << 20, 128 << 20))


RPM_START = b"\xed\xab\xee\xdb" + bytes(92) + b"\x8e\xad\xe8\x01"
DSC = b"Source: a\nVersion: 1\n"

BAD = {
    "an empty rpm": ("a.rpm", b"", "it is not an rpm"),
    "a web page as rpm": ("a.rpm", b"<html>" * 99, "it is not an rpm"),
    "a web page as deb": ("a.deb", b"<html>" * 99, "damaged"),
    "a huge rpm header": ("a.rpm", RPM_START + struct.pack(">III", 0, 2**32 - 1, 9), "limit"),
    "a huge member": ("a.deb", deb(data=claims_size(2**32)), "unpacks to more than the limit"),
    "a huge tar member": ("a.tar.gz", claims_size(2**32), "unpacks to more than the limit"),
    "too many members": (
        "a.tar.gz",
        gzip.compress(tarfile.TarInfo("a").tobuf() * 1001, 1) * 100,
        "100000 files",
    ),
    "a huge control file": ("a.deb", deb(CONTROL + " more\n" * 200000), "larger than the limit"),
    "a second paragraph": (
        "a.deb",
        deb(CONTROL + "\nPackage: libc6\n"),
        "line 6 of its control file",
    ),
    "a blank line of spaces": (
        "a.deb",
        deb(CONTROL + " \t\nEssential: yes\n"),
        "line 6 of its control file",
    ),
    "a field twice": ("a.deb", deb(CONTROL + "package: libc6\n"), "line 6 of its control file"),
    "a carriage return": ("a.deb", deb(CONTROL + "Homepage: a\rb\n"), "line 6 of its control file"),
    "not UTF-8": ("a.deb", deb(CONTROL + "Homepage: \udcff\n"), "UTF-8"),
    "no version": ("a.deb", deb(CONTROL.replace("Version", "Edition")), "lacks a name, a version"),
    "a path as architecture": (
        "a.deb",
        deb(CONTROL.replace("all", "../../x")),
        "its arch cannot be",
    ),
    "a command as name": ("a.deb", deb(CONTROL.replace("tool", "$(id)")), "its name cannot be"),
    "markup as floor": ("a.deb", deb(floors={"glibc": "<b>"}), "its glibc cannot be"),
    "an unknown backend": ("a.deb", deb(backend="metal"), "unknown backend 'metal'"),
    "a later provenance": ("a.deb", deb(format=2), "upgrade urpack"),
    "a long file name": ("a" * 240 + ".deb", deb(), "expected letters, digits and"),
    "a web page as wheel": ("a-1-py3-none-any.whl", b"<html>" * 99, "damaged"),
    "a wheel with no tags": ("a-1.whl", wheel("Name: a\n"), "pip takes only a wheel named"),
    "a renamed wheel": ("b-1-py3-none-any.whl", wheel("Name: a\n"), "no METADATA for"),
    "a renumbered wheel": ("a-2-py3-none-any.whl", wheel("Name: a\n"), "no METADATA for"),
    "markup as Python": (
        "a-1-py3-none-any.whl",
        wheel('Name: a\nRequires-Python: "><b>\n'),
        "its python cannot be",
    ),
    "a script": ("a.sh", b"#!/bin/sh\n", "not an installer"),
    "a dsc with no parts": ("a.dsc", DSC, "does not list its parts"),
    "a dsc whose part is missing": (
        "a.dsc",
        DSC + b"Checksums-Sha256:\n 0a 1 a.tar.xz\n",
        "needs a a.tar.xz",
    ),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_is_refused_by_name_and_at_once(site, case):
    name, content, complaint = BAD[case]
    put(name, content)
    put("good.deb", deb(CONTROL.replace("tool", "good")))
    assert name[-5:] in site.refuses("dist", complaint, keys=[], preexec_fn=cap_resources).stderr


@pytest.mark.parametrize(
    "given, published",
    [
        ("tool_1%3a1.0_all.deb", "tool_1.0_all.deb"),
        ("tool (1).deb", "tool__1_.deb"),
        ('a"><b>\n.deb', "a___b__.deb"),
        ("-é.deb", "file-__.deb"),
    ],
)
def test_a_name_that_clients_would_misread_is_made_plain(site, given, published):
    put(given, deb(CONTROL.replace("1.0", "1:1.0")))
    for _ in range(2):
        site.publish("dist")
        assert site.views()["apt"] == {published}


def test_one_name_may_bring_each_version_and_one_package_may_have_two_names(site):
    first, second = deb(), deb(CONTROL.replace("1.0", "2.0"))
    for content in (first, second, second):
        put("tool_current.deb", content)
        put("tool_latest.deb", content)
        site.publish("dist")
    paths = [path for path, sha256 in site.debs() if site.checked(path, sha256)]
    assert [Path(path).name for path in paths if not is_unversioned(path)] == [
        "tool_current.deb"
    ] * 2


def source_package(version, parts):
    for name, content in parts.items():
        put(name, content)
    sums = [f" {hashlib.sha256(data).hexdigest()} {len(data)} {n}\n" for n, data in parts.items()]
    text = f"Source: a\nVersion: {version}\nChecksums-Sha256:\n{''.join(sums)}"
    put(f"a_{version}.dsc", text.encode())


def test_a_source_package_with_old_style_parts_is_published_and_can_be_replaced(site):
    upstream = {"a_1.orig.tar.gz": b"source", "a_1.orig.tar.gz.asc": b"signature"}
    source_package("1-1", {**upstream, "a_1-1.diff.gz": b"changes"})
    site.publish("dist")
    source_package("1-1", {**upstream, "a_1-1.diff.gz": b"other changes"})
    site.refuses("dist", "published with other bytes")
    source_package("1-2", {**upstream, "a_1-2.diff.gz": b"other changes"})
    site.publish("dist")
    assert len(site.views()["sums"]) == 6
    assert (site / "packages/a_1-1.diff.gz").read_bytes() == b"changes"

    site.publish("dist", "--withdraw", "a", "--withdraw", "a_1.orig.tar.gz")
    assert not (site / "packages/a_1.orig.tar.gz").exists()
    source_package("1-3", {**upstream, "a_1-3.diff.gz": b"once more"})
    site.publish("dist")
    assert {"a_1-3.dsc", "a_1.orig.tar.gz"} < site.views()["sums"]


def test_a_file_over_the_limit_is_not_read(site):
    put("a.rpm", b"")
    with open("dist/a.rpm", "r+b") as sparse:
        sparse.truncate(2**30 + 1)
    site.refuses("dist", "larger than the limit", keys=[], preexec_fn=cap_resources)


@pytest.mark.parametrize("kind", ["rpm", "deb", "sh", "tar", "whl"])
def test_a_package_that_was_cut_short_is_refused(site, kind):
    pack("whole", formats=kind)
    (whole,) = Path("whole").iterdir()
    content = whole.read_bytes()
    for size in [0, len(content) - 200, *random.Random(1).sample(range(len(content) - 200), 8)]:
        put(whole.name, content[:size])
        site.refuses("dist", whole.name, keys=[])


def test_no_changed_rpm_header_or_payload_gets_a_signature(site):
    pack("whole", formats="rpm")
    (whole,) = Path("whole").iterdir()
    content = whole.read_bytes()
    header = content.index(b"\x8e\xad\xe8\x01", 100)
    for place in [header + 40, header + 2000, len(content) - 1]:
        put(whole.name, content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        site.refuses("dist", "damaged")


def test_a_package_cannot_speak_for_the_index(site):
    need("apt-ftparchive")
    control = CONTROL + ' "quoted" <b> 100% $(id) é\n .\n\tmore\n'
    put("tool.deb", deb(control))
    expected = run(
        "apt-ftparchive", "--no-md5", "--no-sha1", "--no-sha512", "packages", "dist"
    ).stdout
    content = deb(control + "Filename: ../../elsewhere.deb\nsha256: 00\nSize: 1\nMD5sum: 00\n")
    put("tool.deb", content)
    site.publish("dist", keys=[])

    def own_lines(index):
        return sorted(
            line
            for line in index.splitlines()
            if not line.startswith(("Filename: ", "Size: ", "SHA256: "))
        )

    index = (site / "dists/stable/main/binary-amd64/Packages").read_text()
    index = index.partition("Package: oneapi-ur-release\n")[0]
    assert own_lines(index) == own_lines(expected)
    assert index.endswith(
        f"\tmore\nFilename: packages/tool.deb\nSize: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n\n"
    )


def test_each_architecture_has_its_index_and_all_is_in_each(site):
    for arch in ("all", "arm64"):
        put(f"tool_{arch}.deb", deb(CONTROL.replace("all", arch)))
    site.publish("dist", keys=[])
    assert "Architectures: amd64 arm64\n" in (site / "dists/stable/Release").read_text()
    indexes = sorted(site.path.glob("dists/stable/main/binary-*/Packages"))
    assert [index.read_text().count("Package: tool") for index in indexes] == [1, 2]
