"""Writes a site's module with urpack flags, and loads it with real Lmod or Environment Modules."""

import re
from pathlib import Path

import pytest

from support import conda_prefix, run, urpack
from support.machine import write

LMOD = Path("/usr/share/lmod/lmod/libexec/lmod")
ALL = "sm_80,sm_90,gfx90a,spir64"
FAILED = "--oneapi-ur-flags-failed\n"

# SYCL with no header, so that it compiles in a moment.
LAUNCH = """
template <class Name, class Work> [[clang::sycl_kernel]] void launch(const Work &work) { work(); }
__attribute__((sycl_device)) int helper(int);
"""


def kernel_source(name, work=""):
    """Defines the C function NAME, which launches the kernel NAME_kernel."""
    body = f"launch<{name}_kernel>([] {{ {work} }});"
    return f'{LAUNCH}class {name}_kernel;\nextern "C" void {name}() {{ {body} }}\n'


def kernels_in(program):
    """Those with NVIDIA's machine code, sorted. One that is in two images is there twice."""
    images = Path(program).read_bytes().split(b"\x50\xed\x55\xba\x01\x00\x10\x00")[1:]
    pattern = rb"\.nv\.info\._ZTS\d+([a-z]+)_kernel\0"
    return sorted(name.decode() for image in images for name in set(re.findall(pattern, image)))


def request(form, oneapi, arch=ALL):
    words = ["flags", "--format", form, "--arch", arch, "--cuda", conda_prefix("cuda-13.1")]
    if "gfx" in arch:
        words += ["--rocm", conda_prefix("rocm-6.4")]
    return [*words, "--oneapi-root", oneapi] if oneapi else words


def write_module(top, form, oneapi, arch=ALL, **options):
    result = urpack(*request(form, oneapi, arch), "--prefix", top / "apps", **options)
    write(top / "modules" / ("sycl-gpu.lua" if form == "lua" else "sycl-gpu"), result.stdout)
    return result


def with_module(top, form, commands, env=(), **options):
    """Runs commands in a fresh shell that has loaded the site's module and nothing else."""
    if form == "lua" and not LMOD.exists():
        pytest.skip("Lmod is not installed")
    program = LMOD if form == "lua" else conda_prefix("modules-5") / "bin/modulecmd"
    start = f'module() {{ eval "$({program} bash "$@")"; }}; module load sycl-gpu'
    env = {"MODULEPATH": top / "modules", **dict(env)}
    return run("bash", "-c", f"{start} || exit; set -e; {commands}", env=env, **options)
