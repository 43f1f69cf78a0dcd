"""What the tests share: where things are, and how programs are run."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / os.environ.get("URPACK_BUILD", "build")
URPACK = BUILD / "urpack"
SANITIZED = BUILD.name == "sanitize"
VERSION = re.search(r'URPACK_VERSION "(.*)"', (TOP / "src/lib/model/version.h").read_text())[1]
BUILT_IN = json.loads((TOP / "manifests/manifest.json").read_text())

# Real oneAPI, CUDA and CMake from conda-forge and PyPI, and other large things that set-up keeps.
TEST_CACHE = Path(
    os.environ.get("URPACK_TEST_CACHE")
    or ("/var/cache/urpack-tests" if os.geteuid() == 0 else Path.home() / ".cache/urpack-tests")
)
PYPI_RUNTIMES = re.findall(r"^\d.*", (TOP / "tests/pypi-runtimes").read_text(), re.M)

# Nothing listens on this proxy, so a test that asks for any other host than this one fails at once.
ENVIRONMENT = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "LC_ALL": "C.UTF-8",
    "HOME": "/nonexistent",
    "http_proxy": "http://127.0.0.1:9",
    "https_proxy": "http://127.0.0.1:9",
    "no_proxy": "127.0.0.1,localhost",
    "ASAN_OPTIONS": "exitcode=99",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
    "LSAN_OPTIONS": f"suppressions={TOP}/tests/support/leaks.supp:print_suppressions=0",
}


def version(release="2025.3"):
    """The version of an adapter's package, without its build number."""
    return f"{release}.urpack{VERSION}"


def run(*argv, status=0, env=None, **options):
    """Runs a program in a clean environment and asserts its exit status (None: any)."""
    options.setdefault("timeout", 300)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    if options.setdefault("text", True):
        options.setdefault("errors", "replace")
    result = subprocess.run(
        [str(word) for word in argv],
        env={name: str(value) for name, value in {**ENVIRONMENT, **(env or {})}.items()},
        capture_output=True,
        **options,
    )
    assert status is None or result.returncode == status, (
        f"{argv} exited with {result.returncode}\n{result.stdout}\n{result.stderr}"
    )
    return result


def urpack(*arguments, **options):
    return run(URPACK, *arguments, **options)


def urpack_json(*arguments, **options):
    return json.loads(urpack(*arguments, "--json", **options).stdout)


def need(*programs):
    """Skips the test unless each program is installed."""
    for program in programs:
        if not shutil.which(program, path=ENVIRONMENT["PATH"]):
            pytest.skip(f"{program} is not installed")


def conda_prefix(name):
    """One of the prefixes in tests/conda-prefixes. Shared: never write into it."""
    prefix = TEST_CACHE / name
    if not (prefix / ".complete").exists():
        pytest.skip(f"{prefix} is missing; 'make check' installs it where micromamba is on PATH")
    return prefix


def oneapi_prefix(version):
    """Intel's runtime with its headers and UMF. Shared: never write into it.

    `version` is one of PYPI_RUNTIMES, or a release such as "2026.1" for its newest version here.
    """
    matches = [one for one in PYPI_RUNTIMES if version in (one, release_of(one))]
    if not matches:
        return conda_prefix(f"oneapi-{version}")
    prefix = TEST_CACHE / f"oneapi-{matches[-1]}"
    if not (prefix / ".complete").exists():
        pytest.skip(f"{prefix} is missing; 'make check' installs it where pip reaches PyPI")
    return prefix


def release_of(version):
    """The release of version 2026.1.2 is 2026.1."""
    return ".".join(version.split(".")[:2])


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1))
    return path


def snapshot(top):
    """Every name below a directory, with its mode and its content or link target."""
    return {
        str(path.relative_to(top)): (
            os.readlink(path)
            if path.is_symlink()
            else (path.stat().st_mode, path.read_bytes() if path.is_file() else None)
        )
        for path in Path(top).rglob("*")
    }
