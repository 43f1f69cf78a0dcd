"""What the guard is held against: Intel's real runtimes, and small loaders of our own."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support import ENVIRONMENT, conda_prefix, need, oneapi_prefix, run, urpack
from support.libraries import library
from support.mock_cuda import build_libcuda, build_nvml
from support.sample import real_tables, working_sample

HERE = Path(__file__).parent
SONAME = "libur_adapter_cuda.so.0"
RUNTIME_FILES = """
    libsycl.so* libur_loader.so* libur_adapter_opencl.so* libumf.so* libimf.so libsvml.so
    libirng.so libintlc.so* libOpenCL.so* libz.so*
    libhwloc.so* libxml2.so* libiconv.so* libicuuc.so* libicudata.so* liblzma.so*
""".split()
# Unlike the dynamic linker's own start, this one sees no driver that the machine has.
START = ["/lib64/ld-linux-x86-64.so.2", "--inhibit-cache"]


def share(source, target):
    """A hard link where one can be made, so never write into the result."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)
    return target


def real_runtime(prefix, version):
    """Intel's runtime with its OpenCL adapter. Gives the library directory."""
    for pattern in RUNTIME_FILES:
        for path in (oneapi_prefix(version) / "lib").glob(pattern):
            share(path, prefix / "lib" / path.name)
    return prefix / "lib"


def libsycl_in(libdir):
    (path,) = libdir.glob("libsycl.so.?")
    return path


def rewrite(path, old, new):
    """Changes bytes in a private copy of a library."""
    path = path.resolve()
    changed = path.read_bytes().replace(old, new)
    path.unlink()
    path.write_bytes(changed)


def remove_signature(libdir):
    """Makes Intel's runtime look like an open-source one."""
    for name in "libur_loader.so.0", "libsycl.so.8":
        rewrite(libdir / name, b"DPC++/C++ Compiler", b"built with gcc ...")


class Built:
    """The sample, built by urpack and so guarded."""

    def __init__(self, directory, kit, source, release, umf, *options):
        self.dist = directory / "dist"
        urpack(
            *("build", "--oneapi", release, "--source", source, "--cuda", kit / "cuda"),
            *("--umf", umf, "--cache", directory / "cache", "--output", self.dist, *options),
            *("--format", "rpm,deb,sh", "--release", 2, "--no-mend", "all"),
        )
        self.unpack(directory)

    def unpack(self, directory):
        self.deb = next(self.dist.glob("oneapi-ur-cuda*.deb"))
        self.files = directory / "files"
        run("dpkg-deb", "--extract", self.deb, self.files)
        (self.library,) = self.files.glob("usr/lib/*/libur_adapter_cuda.so.*")
        (self.command,) = self.files.glob("usr/sbin/*")


class Bench:
    """What is made once for all tests of the guard."""

    def __init__(self, directory, kit):
        need("g++", "dpkg-deb")
        self.directory, self.kit, self.built = directory, kit, {}
        self.program = directory / "list_devices"
        run("g++", "-o", self.program, HERE / "list_devices.cpp", "-ldl")
        self.driver = directory / "driver"
        build_libcuda(self.driver / "libcuda.so.1")
        build_nvml(self.driver / "libnvidia-ml.so.1")
        # The guard's line names this command only where it is installed.
        self.path = directory / "bin"
        self.path.mkdir()
        (self.path / "oneapi-ur").touch(0o755)
        self.link = directory / "link"
        self.link.mkdir()
        (self.link / "libcuda.so").symlink_to(self.driver / "libcuda.so.1")
        # What UMF and the OpenCL CPU device need, and no part of any runtime.
        self.common = directory / "common"
        for pattern in (
            "libhwloc.so*",
            "libOpenCL.so*",
            "libxml2.so*",
            "libicu[ud]*.so*",
            "libiconv.so*",
            "libstdc++.so*",
        ):
            for path in (conda_prefix("oneapi-2025.3") / "lib").glob(pattern):
                share(path, self.common / path.name)

    def once(self, name, make):
        if name not in self.built:
            (self.directory / name).mkdir()
            self.built[name] = make(self.directory / name)
        return self.built[name]

    def adapter(self, release="2025.3", name=None, tables=None, manifest=None, umf=None):
        """`umf` names the release whose real UMF it links."""
        if release != "2025.3" and not tables:
            umf = umf or release

        def make(directory):
            source = working_sample(directory / "source", release, tables)
            given = directory / "manifest.json"
            given.write_text(json.dumps(manifest or {}))
            prefix = oneapi_prefix(umf) if umf else self.kit / "umf"
            return Built(directory, self.kit, source, release, prefix, "--manifest", given)

        return self.once(name or f"{release}-{umf}", make)

    def environment(self, *library_path, **variables):
        vendors = conda_prefix("oneapi-2025.3") / "etc/OpenCL/vendors"
        path = ":".join(map(str, [*library_path, self.common]))
        return {
            "LD_LIBRARY_PATH": path,
            "PATH": f"{ENVIRONMENT['PATH']}:{self.path}",
            "OCL_ICD_VENDORS": vendors,
            "MOCK_GPUS": "90",
            **variables,
        }


def small_loader(directory, tables, signature=None, linked_in=False, flags=()):
    """A program that meets an adapter as a loader with these tables would.

    None stands for a spare slot.
    """
    maps = {name: "".join("x" if slot else "-" for slot in slots) for name, slots in tables.items()}
    listed = " ".join(f'TABLE({name},"{map}")' for name, map in maps.items())
    code = (HERE / "small_loader.c").read_text()
    if signature:
        code += f'__asm__(".ident \\"Intel(R) oneAPI DPC++/C++ Compiler {signature}.0\\"");\n'
    main = "int meet(const char *); int main(int count, char **words) { return meet(words[1]); }"
    flags = [f"-DTABLES={listed}", "-ldl", *flags]
    directory.mkdir(parents=True, exist_ok=True)
    if linked_in:
        run("gcc", "-o", directory / "program", "-xc", "-", *flags, input=code + main)
        return directory / "program"
    functions = [name for slots in tables.values() for name in slots if name]
    loader = library(directory / "lib/libur_loader.so.0", exports=functions, code=code, flags=flags)
    run("gcc", "-o", directory / "program", "-xc", "-", "-xnone", loader, input=main)
    return directory / "program"


def with_changes(tables=None, **changes):
    """2025.3's tables, or those given, with some replaced. None takes a table away."""
    merged = {**(tables or real_tables("2025.3")), **changes}
    return {name: slots for name, slots in merged.items() if slots is not None}


@pytest.fixture(scope="session")
def bench(tmp_path_factory, kit):
    return Bench(tmp_path_factory.mktemp("bench"), kit)
