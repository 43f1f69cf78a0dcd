"""Writes a site's module with urpack flags, and loads it with real Lmod or Environment Modules."""

from pathlib import Path

import pytest

from support import conda_prefix, run, urpack
from support.machine import write

LMOD = Path("/usr/share/lmod/lmod/libexec/lmod")
ALL = "sm_80,sm_90,gfx90a,spir64"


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
