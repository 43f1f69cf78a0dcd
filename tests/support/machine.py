"""A GPU node for doctor and flags: Intel's real runtime in Intel's layout, on a mock driver."""

import hashlib
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support import BUILT_IN, ENVIRONMENT, TOP, URPACK, VERSION, conda_prefix, need, run, write_json
from support.libraries import library, table_symbols, tables_of
from support.mock_cuda import build_libcuda, build_nvml

HERE = Path(__file__).parent
SONAME = "libur_adapter_cuda.so.0"
FILE = SONAME + ".12.0"
DRIVER_VERSION = "580.95.05"
RUNTIME_FILES = [
    "libur_loader.so*",
    "libsycl.so.8",
    "libsycl.so.8.0.0",
    "sycl.conf",
    "libimf.so",
    "libsvml.so",
    "libirng.so",
    "libintlc.so.5",
]
# Those that mock_adapter.c fills.
MOCK_TABLES = {"Adapter", "Global", "Platform", "Device", "Context", "Queue"}
HIDDEN = ("/opt/intel", "/opt/cuda", "/opt/rocm", "/usr/local", "/sys/bus", "/sys/module")
# Intel's loader gives to free() what it had from new, and one test sets LD_PRELOAD.
ASAN_OPTIONS = ENVIRONMENT["ASAN_OPTIONS"] + ":alloc_dealloc_mismatch=0:verify_asan_link_order=0"
UMF_VERSIONS = {"2025.2": "0.11", "2025.3": "1.0"}
# In the order in which doctor gives findings of one severity.
DOCUMENTED_CHECKS = re.findall(
    r"(?m)^\.IP (\S+)",
    (TOP / "docs/oneapi-ur.1").read_text().split(".SH CHECKS")[1].split(".SH")[0].replace("\\", ""),
)


def stubs(cuda="cuda-12.4"):
    return conda_prefix(cuda) / "targets/x86_64-linux/lib/stubs"


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)
    return path


def write(path, content, mode=0o644):
    """Replaces a file. Most files of a machine are hard links, so none is written in place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else os.fsencode(content))
    path.chmod(mode)
    return path


def share(source, target):
    shutil.copytree(source, target, symlinks=True, copy_function=os.link, dirs_exist_ok=True)
    return target


def copy_matching(source, patterns, target):
    target.mkdir(parents=True, exist_ok=True)
    for pattern in patterns:
        for path in source.glob(pattern):
            if path.is_symlink() and "/" not in os.readlink(path).removeprefix("./"):
                link(target / path.name, os.readlink(path))
            else:
                shutil.copy(path, target)


def build_driver(directory, without=()):
    real = build_libcuda(directory / f"libcuda.so.{DRIVER_VERSION}", without)
    link(directory / "libcuda.so.1", real.name)
    link(directory / "libcuda.so", "libcuda.so.1")
    build_nvml(directory / "libnvidia-ml.so.1")
    return directory


def interface_of(release, by_hand=False):
    """The macros that mock_adapter.c needs. One built `by_hand` lacks Intel's spare slots."""
    include = conda_prefix(f"oneapi-{release}") / "include"
    functions = re.findall(r"_UR_API\((\w+)\)", (include / "ur_api_funcs.def").read_text())
    # The spare slots of Intel's loader all lie between the Queue and Device tables.
    spares = sum(each["map"].count("-") for each in BUILT_IN["releases"][release]["slots"])
    at = functions.index("urDeviceGet")
    functions[at:at] = ["spare"] * (0 if by_hand else spares)
    constants = dict(re.findall(r"\b(UR_\w+) = (\d+),", (include / "ur_api.h").read_text()))
    source = (HERE / "mock_adapter.c").read_text()
    macros = {
        name: constants[name] for name in re.findall(r"\bUR_\w+", source) if name in constants
    }
    macros |= {f"AT_{name}": functions.index(name) for name in re.findall(r"AT_(ur\w+)", source)}
    for table in "urAdapter", "urPlatform", "urDevice", "urContext", "urQueue":
        macros[f"LAST_{table}"] = max(
            index
            for index, name in enumerate(functions)
            if name.startswith(table) and not name.endswith("Exp")
        )
    macros["BACKEND_CUDA"] = (
        constants.get("UR_BACKEND_CUDA") or constants["UR_ADAPTER_BACKEND_CUDA"]
    )
    old = "Global" in tables_of(release)
    macros["ADAPTER_TABLE"] = table_symbols(["Global" if old else "Adapter"])[0]
    return [f"-D{name}={value}" for name, value in macros.items()] + ["-DOLD_API"] * old


class Parts:
    """What is copied or compiled once, for every machine to link to."""

    def __init__(self, directory):
        need("gcc", "nm", "bwrap")
        # What the machine itself has of the libraries that the tests take away.
        self.installed = {
            os.path.realpath(path)
            for path in re.findall(
                r"=> (\S*/lib(?:cuda|nvidia-ml|amdhip64|hwloc|umf|ur_\w+)\.so\S*)",
                run("ldconfig", "-p").stdout,
            )
            if not path.startswith(HIDDEN)
        }
        self.unreadable = write(directory / "unreadable", "", mode=0)
        self.directory = directory
        self.driver = directory / "driver"
        if not self.driver.exists():
            build_driver(self.driver)

    def runtime(self, release):
        root = self.directory / release
        if not root.exists():
            prefix = conda_prefix(f"oneapi-{release}")
            copy_matching(prefix / "lib", RUNTIME_FILES, root / f"compiler/{release}/lib")
            copy_matching(prefix / "bin", ["sycl-ls"], root / f"compiler/{release}/bin")
            copy_matching(prefix / "lib", ["libumf.so*"], root / f"umf/{UMF_VERSIONS[release]}/lib")
        return root

    def umf(self, release):
        return self.runtime(release) / f"umf/{UMF_VERSIONS[release]}/lib/libumf.so"

    def hwloc(self):
        """Intel's needs only the C library, where conda-forge's would bring ICU along."""
        path = self.directory / "tcm/libhwloc.so.15"
        if not path.exists():
            imports = run("nm", "-Du", self.umf("2025.3"), self.umf("2025.2")).stdout
            library(path, exports=set(re.findall(r"hwloc_\w+", imports)))
        return path

    def build_adapter(
        self,
        path,
        release="2025.3",
        umf=None,
        links=(),
        imports=(),
        flags=(),
        by_hand=False,
        build=VERSION,
    ):
        """`build` is what it says of its build: urpack's version, then the mends that it lacks."""
        record = f'const char build[] = "urpack-build-1 {build}";' if build and not by_hand else ""
        return library(
            path,
            soname=SONAME,
            exports=table_symbols(set(tables_of(release)) - MOCK_TABLES),
            imports=["cuDeviceGetUuid_v2", "nvmlInit_v2", *imports],
            links=[
                self.driver / "libcuda.so.1",
                self.driver / "libnvidia-ml.so.1",
                umf or self.umf(release),
                *links,
            ],
            code=(HERE / "mock_adapter.c").read_text() + record,
            flags=[*interface_of(release, by_hand), *flags],
        )

    def adapter(self, release="2025.3"):
        path = self.directory / f"adapter-{release}" / FILE
        return path if path.exists() else self.build_adapter(path, release)


class Machine:
    """Starts healthy: one GPU, oneAPI 2025.3 with a placed adapter, as after setvars.sh."""

    backend = "cuda"

    def __init__(self, parts, top):
        self.parts, self.top = parts, top
        self.root = top / "opt/intel/oneapi"
        self.driver = share(parts.driver, top / "driver")
        self.tcm = share(parts.hwloc().parent, self.root / "tcm/1.4/lib")
        self.lib = self.add_runtime("2025.3")
        self.umf = self.root / "umf/1.0/lib"
        self.place(parts.adapter())
        self.path = [self.lib, self.umf, self.tcm, self.driver]
        self.env = {"MOCK_GPUS": "90"}
        self.mounts = {}

    def add_runtime(self, release):
        share(self.parts.runtime(release), self.root)
        link(self.root / "compiler/latest", release)
        return self.root / f"compiler/{release}/lib"

    def place(self, adapter, directory=None, receipt=True, release="2025.3"):
        directory = directory or self.lib
        content = adapter.read_bytes()
        write(directory / FILE, content, 0o755)
        link(directory / SONAME, FILE)
        (directory / ".oneapi-ur-cuda.receipt").unlink(missing_ok=True)
        if receipt:
            write(
                directory / ".oneapi-ur-cuda.receipt",
                f"format=1\npackage=oneapi-ur-cuda-{release}\noneapi={release}\nfile={FILE}\n"
                f"sha256={hashlib.sha256(content).hexdigest()}\n",
            )
        return directory

    def remove_adapter(self):
        for path in self.lib.glob("*[-_]cuda*"):
            path.unlink()

    def environment(self):
        path = {"LD_LIBRARY_PATH": ":".join(map(str, self.path))} if self.path else {}
        return {"ASAN_OPTIONS": ASAN_OPTIONS, **path, **self.env}

    def run(self, *argv, **options):
        """Runs a program that sees none of this machine's own oneAPI, CUDA or PCI devices."""
        sandbox = ["bwrap", "--dev-bind", "/", "/", "--dev", "/dev", "--cap-drop", "ALL"]
        for path in HIDDEN:
            if os.path.isdir(path) and not URPACK.is_relative_to(path):
                sandbox += ["--tmpfs", path]
        masks = dict.fromkeys(self.parts.installed, self.parts.unreadable)
        for inside, outside in {**masks, **self.mounts}.items():
            sandbox += ["--bind", outside, inside]
        for name, value in self.environment().items():
            sandbox += ["--setenv", name, value]
        return run(*sandbox, *argv, **options)

    def doctor(self, *arguments, status=0):
        """Its report, once that is seen to keep to the names and the order of the manual."""
        result = self.run(URPACK, "doctor", "--json", *arguments, status=None)
        report = json.loads(result.stdout)
        assert status in (None, result.returncode), report.get("run") or result
        assert set(checks(report)) <= set(DOCUMENTED_CHECKS)
        failures = [each["check"] for each in report["run"]["findings"] if is_failure(each)]
        assert failures == sorted(failures, key=DOCUMENTED_CHECKS.index)
        return report

    def diagnose(self, check, *mentions, arguments=()):
        """Asserts that doctor fails for this reason first, and gives the finding."""
        report = self.doctor(*arguments, status=1)
        first = findings(report)[0]
        assert (first["check"], first["severity"]) == (check, "failure"), findings(report)
        for text in mentions:
            assert str(text) in first["cause"]
        return first

    def cure(self, check, *mentions):
        """The GPU is really gone, doctor says why, and its command really brings the GPU back."""
        assert self.gpus_in_sycl_ls() == 0
        self.apply(self.diagnose(check, *mentions)["remedy"])
        assert findings(self.doctor()) == []
        assert self.gpus_in_sycl_ls() > 0

    def heed(self, check, *arguments):
        """Applies the fix of the one warning that there is, and sees the warning go."""
        (warning,) = findings(self.doctor(*arguments))
        assert (warning["check"], warning["severity"]) == (check, "warning")
        self.apply(warning["remedy"])
        assert findings(self.doctor(*arguments)) == []

    def gpus_in_sycl_ls(self):
        """What Intel's own tool shows, to hold doctor's answer against."""
        program = shutil.copy(
            self.parts.runtime("2025.3") / "compiler/2025.3/bin/sycl-ls", self.top
        )
        no_core = ["sh", "-c", 'ulimit -c 0 && exec "$0"']
        return self.run(*no_core, program, status=None).stdout.count(f"[{self.backend}:gpu]")

    def apply(self, remedy):
        """Runs a printed fix in a shell, and keeps what it did to the environment."""
        printed = self.run("sh", "-ec", f"{{\n{remedy}\n}} >&2\nenv -0", text=False).stdout
        after = dict(os.fsdecode(line).split("=", 1) for line in printed.split(b"\0") if line)
        path = after.pop("LD_LIBRARY_PATH", None)
        self.path = path.split(":") if path else []
        self.env = {name: value for name, value in after.items() if ENVIRONMENT.get(name) != value}

    def own_etc(self):
        """Gives it an /etc of its own, for fixes that run ldconfig or usermod."""
        etc = self.mounts["/etc"] = self.top / "etc"
        for name in "passwd", "group", "os-release", "ld.so.cache":
            write(etc / name, Path("/etc", name).read_bytes())
        write(etc / "ld.so.conf", "")
        if os.path.isdir("/var/cache/ldconfig"):
            self.mounts["/var/cache/ldconfig"] = write(self.top / "aux/empty", "").parent
        # -X keeps it from touching the links in the real machine's directories.
        script(self.top / "sbin/ldconfig", 'exec /sbin/ldconfig -X "$@"')
        self.env["PATH"] = f"{self.top}/sbin:{ENVIRONMENT['PATH']}"
        return etc

    def add_pci_gpu(self, driver=None, module=None, vendor="0x10de", kind="0x030200"):
        """`driver` holds the device; `module` is the version of the loaded nvidia module."""
        device = self.top / f"bus/pci/devices/0000:{vendor[2:4]}:00.0"
        write(device / "vendor", f"{vendor}\n")
        write(device / "class", f"{kind}\n")
        self.mounts["/sys/bus"] = self.top / "bus"
        if driver:
            link(device / "driver", f"../../drivers/{driver}")
        if module:
            self.mounts["/sys/module/nvidia/version"] = write(self.top / "version", f"{module}\n")
        return device


def provenance(path, adapter, release="2025.3"):
    sha256 = hashlib.sha256(adapter.read_bytes()).hexdigest()
    record = {"urpack": "1", "format": 1, "backend": "cuda", "oneapi_version": release}
    return write_json(path, {**record, "library": {"sha256": sha256}, "floors": {"driver": "525"}})


def findings(report, severity=None):
    """Those of both questions, in their order, except that the small sample takes no mend."""
    found = report["run"]["findings"] + report["compile"]["findings"]
    found = [finding for finding in found if not is_about_the_sample(finding)]
    return [finding for finding in found if severity in (None, finding["severity"])]


def is_about_the_sample(finding):
    return finding["check"] == "adapter-mends" and "buffer-migration" in finding["cause"]


def is_failure(finding):
    return finding["severity"] == "failure"


def checks(report, severity=None):
    return [finding["check"] for finding in findings(report, severity)]


def examined(report):
    (runtime,) = [runtime for runtime in report["runtimes"] if runtime["examined"]]
    return runtime


def script(path, body):
    return write(path, f"#!/bin/sh\n{body}\n", 0o755)


def toolkit(directory, cuda="cuda-12.4"):
    """A real toolkit's parts, in the layout of NVIDIA's installer."""
    prefix = conda_prefix(cuda)
    link(directory / "include", prefix / "targets/x86_64-linux/include")
    for part in "bin/ptxas", "bin/fatbinary", "nvvm":
        link(directory / part, prefix / part)
    return directory


@pytest.fixture(scope="session")
def parts(tmp_path_factory):
    return Parts(tmp_path_factory.getbasetemp() / "machine-parts")


@pytest.fixture
def machine(parts, tmp_path):
    return Machine(parts, tmp_path)
