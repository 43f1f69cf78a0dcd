"""Adapter packages, and oneAPI trees to place them in: small mock ones, and Intel's real runtime."""

import hashlib
import os
import shutil
from functools import cache
from pathlib import Path

from support import TEST_CACHE, TOP, conda_prefix, libraries, need, run, urpack, write_json
from support.roots import ONEAPI, lasting_directory

NAME = "oneapi-ur-cuda-2025.3"
FILE = "libur_adapter_cuda.so.0.12.0"
SONAME = "libur_adapter_cuda.so.0"
LINK_NAME = "libur_adapter_cuda.so"
RECEIPT = ".oneapi-ur-cuda.receipt"
LIB = f"{ONEAPI}/compiler/2025.3/lib"
VIEW = f"{ONEAPI}/2025.3/lib"

SHELLS = {"dash": ["dash"], "bash": ["bash"], "busybox": ["busybox", "sh"]}


class Packed:
    """One library in every format."""

    def __init__(self, library, directory, *options, package=None):
        self.library = Path(library)
        self.content = self.library.read_bytes()
        manifest = write_json(directory / "manifest.json", {"schema": 1, "package": package or {}})
        urpack(
            "pack",
            "--library",
            library,
            "--manifest",
            manifest,
            "--format",
            "rpm,deb,sh,tar",
            "--output",
            directory,
            *options,
        )
        self.files = {
            kind: next(directory.glob(f"*-20[0-9][0-9].*{suffix}"))
            for kind, suffix in {"rpm": "rpm", "deb": "deb", "sh": "sh", "tar": "tar.gz"}.items()
        }
        need("dpkg-deb")
        self.unpacked = directory / "unpacked"
        run("dpkg-deb", "--extract", self.files["deb"], self.unpacked)
        (self.command,) = self.unpacked.glob("usr/sbin/*")

    def __getitem__(self, kind):
        return self.files[kind]


class Machine:
    """A directory that the package's command takes for /, with no package manager involved."""

    def __init__(self, path, packed):
        self.path = Path(path)
        self.unpack(packed)

    def __truediv__(self, relative):
        return self.path / relative

    def unpack(self, packed):
        shutil.copytree(packed.unpacked / "usr/lib", self / "usr/lib", dirs_exist_ok=True)
        self.command = packed.command

    def argv(self, *arguments):
        return [self.command, "--root", self.path, *arguments]

    def run(self, *arguments, **options):
        return run(*self.argv(*arguments), **options)

    def list_roots(self, content):
        path = self / "etc/oneapi-ur/roots"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


@cache
def intercepting_library():
    path = lasting_directory() / "intercept.so"
    run("gcc", "-shared", "-fPIC", "-o", path, TOP / "tests/support/intercept.c", "-ldl")
    return path


def intercepted(**variables):
    """An environment for the placement program. intercept.c explains the variables."""
    return {"LD_PRELOAD": intercepting_library(), **variables}


def add_view(root, release="2025.3"):
    """The unified layout: a directory with a link for each library of the compiler."""
    view = Path(root, release, "lib")
    view.mkdir(parents=True)
    for library in Path(root, "compiler", release, "lib").iterdir():
        (view / library.name).symlink_to(f"../../compiler/{release}/lib/{library.name}")
    return view


def add_foreign(directory, name=FILE, content=b"somebody else's adapter", dot=""):
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    for each in (name, SONAME, LINK_NAME):
        (directory / each).unlink(missing_ok=True)
    (directory / name).write_bytes(content)
    (directory / name).chmod(0o640)
    if name != SONAME:
        (directory / SONAME).symlink_to(dot + name)
    (directory / LINK_NAME).symlink_to(dot + SONAME)


def ours_in(directory):
    """The names of all that placing may leave in a directory."""
    return {path.name for path in Path(directory).glob("*") if "cuda" in path.name}


def receipt_in(directory):
    return dict(line.split("=", 1) for line in Path(directory, RECEIPT).read_text().splitlines())


def assert_placed(directory, packed):
    """The adapter is there as a copy, with both links and its receipt, and nothing else of ours."""
    name = packed.library.name
    assert ours_in(directory) == {name, SONAME, LINK_NAME, RECEIPT}
    assert (directory / name).lstat().st_mode == 0o100755 and (
        directory / name
    ).stat().st_nlink == 1
    assert (directory / name).read_bytes() == packed.content
    assert (os.readlink(directory / SONAME), os.readlink(directory / LINK_NAME)) == (name, SONAME)
    receipt = receipt_in(directory)
    assert (receipt["file"], receipt["sha256"]) == (
        name,
        hashlib.sha256(packed.content).hexdigest(),
    )
    assert "previous" not in receipt


# What sycl-ls loads, by the component of Intel's layout that has it.
COMPILER_LIBRARIES = (
    "libsycl.so*",
    "libur_loader.so*",
    "libOpenCL.so*",
    "libimf.so",
    "libsvml.so",
    "libirng.so",
    "libintlc.so*",
    "libz.so*",
    "libstdc++.so*",
    "libgcc_s.so.1",
)
UMF_LIBRARIES = ("libumf.so*",)
TCM_LIBRARIES = (
    "libhwloc.so*",
    "libxml2.so*",
    "libicu[ud]*.so*",
    "libiconv.so*",
    "liblzma.so*",
    "libz.so*",
)


def borrow(patterns, directory, release="2025.3"):
    """Hard links where they can be made, so never write into one of these files."""
    directory.mkdir(parents=True, exist_ok=True)
    for pattern in patterns:
        for source in (conda_prefix(f"oneapi-{release}") / "lib").glob(pattern):
            copy = directory / source.name
            if os.path.lexists(copy):
                continue
            try:
                os.link(source, copy, follow_symlinks=False)
            except OSError:
                shutil.copy2(source, copy, follow_symlinks=False)
    return directory


def real_flat(prefix, release="2025.3"):
    """Intel's runtime with no adapter at all, in one directory. Returns that."""
    return borrow(COMPILER_LIBRARIES + UMF_LIBRARIES + TCM_LIBRARIES, Path(prefix, "lib"), release)


def real_versioned(root):
    """The same as Intel's installers lay it out. Returns what setvars.sh puts on the path."""
    return [
        borrow(COMPILER_LIBRARIES, Path(root, "compiler/2025.3/lib")),
        borrow(UMF_LIBRARIES, Path(root, "umf/1.0/lib")),
        borrow(TCM_LIBRARIES, Path(root, "tcm/1.4/lib")),
    ]


def sees_cpu(*library_path):
    """Whether Intel's sycl-ls finds the CPU. Away from its tree it is like any user's program."""
    program = Path("program/sycl-ls").resolve()
    if not program.exists():
        program.parent.mkdir()
        shutil.copy(conda_prefix("oneapi-2025.3") / "bin/sycl-ls", program)
    vendors = TEST_CACHE / "oneapi-2025.3/etc/OpenCL/vendors"
    environment = {"LD_LIBRARY_PATH": ":".join(map(str, library_path)), "OCL_ICD_VENDORS": vendors}
    return "[opencl:cpu]" in run(program, env=environment).stdout


def fingerprint(top):
    """Like snapshot(), for trees too large to hold in memory."""

    def describe(path):
        if path.is_symlink():
            return os.readlink(path)
        if path.is_dir():
            return path.stat().st_mode
        return path.stat().st_mode, hashlib.sha256(path.read_bytes()).hexdigest()

    return {str(path.relative_to(top)): describe(path) for path in Path(top).rglob("*")}


def mock_adapter(directory, name=FILE, **options):
    return libraries.adapter(directory, **options).rename(Path(directory, name))
