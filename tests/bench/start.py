"""What an adapter adds to the start of a SYCL program on a node with no GPU.

ADAPTER=VERSION=FILE names a real adapter and the version of Intel's runtime to load it with, as in
ADAPTER=2026.2.1=lib/libur_adapter_cuda.so.0. The program lists the devices and ends. It has no
OpenCL device either, whose start would hide the adapter's.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from support import TOP, oneapi_prefix, run
from support.loaders import SONAME, START, libsycl_in, real_runtime, share
from support.mock_cuda import build_libcuda, build_nvml

RUNS = 60


def milliseconds(argv, environment):
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    status = os.waitpid(os.posix_spawn(argv[0], argv, environment, file_actions=quiet), 0)[1]
    assert status == 0, f"{argv} ended with {status}"
    return (time.perf_counter() - start) * 1000


def main(version, adapter, top):
    program = top / "list_devices"
    run("g++", "-O2", "-o", program, TOP / "tests/support/list_devices.cpp", "-ldl")
    build_libcuda(top / "driver/libcuda.so.1")
    build_nvml(top / "driver/libnvidia-ml.so.1")
    for path in (oneapi_prefix(version) / "lib").glob("libhwloc.so*"):
        share(path, top / "hwloc" / path.name)
    bare, served = (real_runtime(top / name, version) for name in ("bare", "served"))
    share(Path(adapter).resolve(), served / SONAME)
    cases = {
        "no adapter": [bare],
        "adapter, no driver": [served],
        "adapter, mock driver with no GPU": [served, top / "driver"],
    }
    times = {name: [] for name in cases}
    for _ in range(RUNS):
        for name, path in cases.items():
            argv = [*START, str(program), str(libsycl_in(path[0])), "local"]
            environment = {
                "LD_LIBRARY_PATH": ":".join(map(str, [*path, top / "hwloc"])),
                "OCL_ICD_VENDORS": "/nonexistent",
            }
            times[name].append(milliseconds(argv, environment))
    for name, runs in times.items():
        least, median = min(runs), statistics.median(runs)
        added = least - min(times["no adapter"])
        print(f"{name:34} least {least:6.2f} ms ({added:+.2f}), median {median:6.2f} ms")


if "ADAPTER" in os.environ:
    with tempfile.TemporaryDirectory() as scratch:
        main(*os.environ["ADAPTER"].split("=", 1), Path(scratch))
else:
    print("not run: it needs a real adapter, as in ADAPTER=2026.2.1=FILE")
