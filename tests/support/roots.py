"""Throw-away roots that hold only busybox and libc, filled by this machine's real rpm and dpkg.

    root = ROOTS[kind](tmp_path / "root")                       # kind is "rpm" or "deb"
    root.install(runtime_package(kind, tmp_path), adapter_package)
    root.verify()
    root.run("/usr/sbin/oneapi-ur-cuda-2025.3", "status")
    root.remove("oneapi-ur-cuda-2025.3")

A root has no /proc and no /dev, and its hooks run in a real chroot. A stub package provides what
adapter packages depend on, so dependencies are checked.
"""

import atexit
import os
import re
import shutil
import tempfile
from functools import cache
from pathlib import Path

from support import ENVIRONMENT, libraries, need, run

ONEAPI = "opt/intel/oneapi"
RUNTIME = "intel-oneapi-compiler-dpcpp-cpp-runtime"

# Whoever is not root becomes it in a user namespace.
AS_ROOT = [] if os.geteuid() == 0 else ["unshare", "--user", "--map-root-user"]

SYSTEM_LIBRARIES = (
    "libc.so.6",
    "libm.so.6",
    "libdl.so.2",
    "libpthread.so.0",
    "librt.so.1",
    "libstdc++.so.6",
    "libgcc_s.so.1",
    "ld-linux-x86-64.so.2",
)
SYSTEM_PACKAGES = {
    "rpm": ("coreutils", "grep", "glibc", "libstdc++", "libgcc"),
    "deb": ("coreutils", "grep", "libc6", "libstdc++6", "libgcc-s1"),
}


def stub_package(kind, directory, name, version="1", tree=None, provides=(), post=""):
    """An .rpm or .deb, made by the distribution's own tool, that owns all that is in `tree`.

    `post` is a script to run after it is installed.
    """
    path = Path(directory, f"{name}-{version}.{kind}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch, "stage")
        shutil.copytree(tree, stage, symlinks=True) if tree else stage.mkdir()
        stage.chmod(0o755)
        {"rpm": build_rpm, "deb": build_deb}[kind](stage, path, name, version, provides, post)
    return path


def build_rpm(stage, path, name, version, provides, post):
    need("rpmbuild")
    spec = stage.with_name("stub.spec")
    spec.write_text(
        f"Name: {name}\nVersion: {version}\nRelease: 1\nSummary: A stub\nLicense: CC0-1.0\n"
        + "AutoReqProv: no\n"
        + "".join(f"Provides: {capability}\n" for capability in provides)
        + "%description\nA stub.\n"
        + (f"%post\n{post}\n" if post else "")
        + "%files\n"
        + "".join(f"/{entry.name}\n" for entry in stage.iterdir())
    )
    macros = {
        "_topdir": stage.parent,
        "_tmppath": stage.parent,
        "_dbpath": stage.with_name("database"),
        "_rpmdir": path.parent.resolve(),
        "_rpmfilename": path.name,
        "_build_id_links": "none",
        "_binary_payload": "w1.gzdio",
        "__check_files": "%{nil}",
    }
    run(
        "rpmbuild",
        "--quiet",
        "-bb",
        "--noclean",
        "--buildroot",
        stage,
        spec,
        *(f"--define={macro} {value}" for macro, value in macros.items()),
    )


def build_deb(stage, path, name, version, provides, post):
    need("dpkg-deb")
    (stage / "DEBIAN").mkdir()
    (stage / "DEBIAN").chmod(0o755)
    (stage / "DEBIAN/control").write_text(
        f"Package: {name}\nVersion: {version}\nArchitecture: all\nDescription: A stub\n"
        + "Maintainer: urpack <urpack@packages.invalid>\n"
        + (f"Provides: {', '.join(provides)}\n" if provides else "")
    )
    if post:
        (stage / "DEBIAN/postinst").write_text(f"#!/bin/sh\n{post}\n")
        (stage / "DEBIAN/postinst").chmod(0o755)
    run("dpkg-deb", "--root-owner-group", "-Zgzip", "-z1", "--build", stage, path)


def mock_runtime(directory, release="2025.3", tables=None, **options):
    """A libsycl, its loader, and empty files with the names of each release's UMF."""
    libraries.loader(directory, release, tables, **options)
    for name in "libumf.so.0", "libumf.so.1":
        Path(directory, name).touch()
    return directory


def runtime_package(
    kind, directory, release="2025.3", patch=0, name=None, library_directory=None, tables=None
):
    """Stands in for Intel's runtime package: it owns a runtime and the directories above it."""
    made = cached_runtime_package(
        kind,
        name or f"{RUNTIME}-{release}",
        release,
        patch,
        library_directory or f"{ONEAPI}/compiler/{release}/lib",
        tables and tuple(tables),
    )
    Path(directory).mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(made, directory))


def lasting_directory():
    """For what is made once for all tests of this process."""
    path = tempfile.mkdtemp(prefix="urpack-tests-")
    atexit.register(shutil.rmtree, path)
    return Path(path)


@cache
def cached_runtime_package(kind, name, release, patch, library_directory, tables):
    directory = lasting_directory()
    mock_runtime(directory / "tree" / library_directory, release, tables)
    return stub_package(kind, directory, name, f"{release}.{patch}", directory / "tree")


def system_capabilities():
    """What rpm would say that this machine's C and C++ libraries provide."""
    for soname in SYSTEM_LIBRARIES:
        path = run("gcc", f"-print-file-name={soname}").stdout.strip()
        versions = re.findall(
            r"Index: \d+ +Cnt: \d+ +Name: (\S+)", run("readelf", "-V", path).stdout
        )
        yield from (f"{soname}({version})(64bit)" for version in ["", *versions])


@cache
def system_package(kind):
    """The bytes of the stub that stands for the rest of the distribution."""
    if kind == "rpm":
        provides = [f"{name} = 99" for name in SYSTEM_PACKAGES[kind]]
        provides += ["/bin/sh", "rtld(GNU_HASH)", *system_capabilities()]
    else:
        provides = [f"{name} (= 99)" for name in SYSTEM_PACKAGES[kind]]
    with tempfile.TemporaryDirectory() as scratch:
        return stub_package(kind, scratch, "system", provides=provides).read_bytes()


def install_busybox(top):
    """Puts busybox and its applets into top/bin, and adds the C library."""
    need("busybox")
    busybox = shutil.which("busybox", path=ENVIRONMENT["PATH"])
    (top / "bin").mkdir(parents=True)
    shutil.copy(busybox, top / "bin/busybox")
    for applet in set(run(busybox, "--list").stdout.split()) - {"busybox"}:
        (top / "bin" / applet).symlink_to("busybox")
    for library in set(
        re.findall(r"(/\S+) \(0x", run("ldd", busybox, "/bin/true", status=None).stdout)
    ):
        copy = top / library.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, copy)


@cache
def bare_root(root_class):
    """Copying a root is much quicker than making one."""
    root = object.__new__(root_class)
    root.path = lasting_directory().resolve() / "root"
    install_busybox(root.path)
    for directory in ("etc", "tmp", "var/tmp", "usr/lib", "usr/sbin"):
        (root / directory).mkdir(parents=True, exist_ok=True)
    (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\n")
    root.create_database()
    system = root.path.with_name(f"system.{root.kind}")
    system.write_bytes(system_package(root.kind))
    root.install(system)
    return root


class Root:
    def __init__(self, path):
        self.path = Path(path).resolve()
        self.path.mkdir(parents=True, exist_ok=True)
        run("cp", "-a", f"{bare_root(type(self)).path}/.", self.path)

    def __truediv__(self, relative):
        return self.path / relative

    def copy(self, path):
        """Another root in the same state."""
        twin = object.__new__(type(self))
        twin.path = Path(path).resolve()
        run("cp", "-a", self.path, twin.path)
        return twin

    def run(self, *argv, **options):
        """Runs a program inside."""
        return run(*AS_ROOT, "chroot", self.path, *argv, **options)

    def verify(self):
        """Asserts that the package manager finds every file of every package as it was packed."""
        result = self.manager(*self.VERIFY)
        assert not result.stdout, result.stdout


class RpmRoot(Root):
    kind = "rpm"
    VERIFY = ("--verify", "--all")

    def create_database(self):
        need("rpm")

    def manager(self, *arguments, **options):
        return run(
            *AS_ROOT, "rpm", "--root", self.path, "--dbpath", "/var/lib/rpm", *arguments, **options
        )

    def install(self, *packages, **options):
        """One transaction that installs, upgrades, downgrades or reinstalls, as the case may be."""
        return self.manager("--upgrade", "--oldpackage", "--replacepkgs", *packages, **options)

    def remove(self, *names, **options):
        return self.manager("--erase", *names, **options)

    def installed(self):
        return set(self.manager("--query", "--all", "--queryformat", "%{NAME}\n").stdout.split())


class DebRoot(Root):
    kind = "deb"
    VERIFY = ("--verify",)

    def create_database(self):
        need("dpkg")
        for directory in ("info", "updates", "triggers"):
            (self.path / "var/lib/dpkg" / directory).mkdir(parents=True)
        (self.path / "var/lib/dpkg/status").touch()

    def manager(self, *arguments, **options):
        # The last option undoes the filters with which container images drop documentation.
        return run(
            *AS_ROOT,
            "dpkg",
            f"--root={self.path}",
            f"--log={self.path}/var/dpkg.log",
            "--force-unsafe-io",
            "--path-include=*",
            *arguments,
            **options,
        )

    def install(self, *packages, **options):
        return self.manager("--install", *packages, **options)

    def remove(self, *names, **options):
        return self.manager("--remove", *names, **options)

    def installed(self):
        listing = run(
            "dpkg-query",
            f"--admindir={self.path}/var/lib/dpkg",
            "--show",
            "--showformat=${db:Status-Status} ${Package}\n",
        )
        return set(re.findall(r"^installed (\S+)", listing.stdout, re.M))


ROOTS = {"rpm": RpmRoot, "deb": DebRoot}
