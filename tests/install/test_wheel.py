"""The wheel's life in a venv, under real pip and uv, from a site on loopback."""

import json
import sys
import zipfile
from pathlib import Path

import pytest

from support import URPACK, VERSION, conda_prefix, oneapi_prefix, release_of, run, snapshot, urpack
from support.loaders import SONAME, START
from support.machine import is_about_the_sample
from support.sample import NO_MENDS
from support.sites import Server

PROJECT = "oneapi-ur-cuda"
VERSIONS = ["2026.1.2", "2026.2.1"]
RUNTIME = """
    libsycl.so.9 libur_loader.so.0 libumf.so.1 libhwloc.so.15 libimf.so libsvml.so libirng.so
    libintlc.so.5
""".split()


def runtime_wheel(directory, version):
    """Stands for intel-sycl-rt and the wheels that it requires, with their real libraries."""
    name = f"intel_sycl_rt-{version}"
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: intel-sycl-rt\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    with zipfile.ZipFile(directory / f"{name}-py3-none-any.whl", "w") as wheel:
        for file in RUNTIME:
            wheel.write(oneapi_prefix(version) / "lib" / file, f"{name}.data/data/lib/{file}")
        for file, text in texts.items():
            wheel.writestr(f"{name}.dist-info/{file}", text)
        record = f"{name}.dist-info/RECORD"
        wheel.writestr(record, "".join(f"{file},,\n" for file in [*wheel.namelist(), record]))


@pytest.fixture(scope="module")
def index(bench, tmp_path_factory):
    top = tmp_path_factory.mktemp("index")
    for version in VERSIONS:
        release = release_of(version)
        library = ["--library", bench.adapter(release).library, "--oneapi", release]
        urpack("pack", *library, "--format", "whl", "--output", top / "dist")
        runtime_wheel(top / "dist", version)
    with Server(top / "site") as server:
        urpack(
            "repo", top / "dist", "--output", top / "site", "--base-url", server.url, "--unsigned"
        )
        yield f"{server.url}/simple/"


class Venv:
    def __init__(self, tool, index, bench):
        self.path, self.tool, self.index, self.bench = Path("a venv").absolute(), tool, index, bench
        run(sys.executable, "-m", "venv", "--without-pip", self.path)
        self.lib = self.path / "lib"
        self.env = {"VIRTUAL_ENV": self.path, "LD_LIBRARY_PATH": bench.driver, "MOCK_GPUS": "90"}

    def manage(self, *arguments):
        python = ["--python", self.path / "bin/python"]
        if self.tool == "uv":
            return run(conda_prefix("uv") / "bin/uv", "--no-cache", "pip", *arguments, *python)
        pytest.importorskip("pip", "22.3")
        quiet = ["--isolated", "--disable-pip-version-check", "--no-cache-dir"]
        return run(sys.executable, "-m", "pip", *quiet, *python, *arguments)

    def install(self, *arguments):
        self.manage("install", "--index-url", self.index, *arguments)

    def uninstall(self):
        self.manage("uninstall", PROJECT, *["--yes"] * (self.tool == "pip"))

    def versions(self):
        found = self.lib.glob("python*/site-packages/*.dist-info")
        return dict(path.name.removesuffix(".dist-info").split("-") for path in found)

    def has_gpu(self):
        listed = run(*START, self.bench.program, self.lib / "libsycl.so.9", "local", env=self.env)
        # libsycl itself complains where it has no adapter at all.
        assert listed.stderr == "" or not (self.lib / SONAME).exists()
        return "cuda 1" in listed.stdout

    def files(self):
        return {str(path) for path in self.path.rglob("*") if not path.is_dir()}


@pytest.fixture(params=["pip", "uv"])
def venv(request, index, bench):
    return Venv(request.param, index, bench)


def test_install_upgrade_and_uninstall(venv):
    venv.install(f"{PROJECT}==2026.1.*")
    assert venv.versions() == {
        "oneapi_ur_cuda": f"2026.1.{VERSION}.post1",
        "intel_sycl_rt": "2026.1.2",
    }
    assert venv.has_gpu()

    venv.install("--upgrade", PROJECT)
    assert venv.versions() == {
        "oneapi_ur_cuda": f"2026.2.{VERSION}.post1",
        "intel_sycl_rt": "2026.2.1",
    }
    assert venv.has_gpu()
    report = json.loads(run(venv.path / "bin/oneapi-ur", "doctor", "--json", env=venv.env).stdout)
    assert report["runtimes"][0]["adapter"]["path"] == str(venv.lib / SONAME)
    assert all(map(is_about_the_sample, report["run"]["findings"]))

    venv.uninstall()
    assert not venv.has_gpu()
    assert not [name for name in venv.files() if "oneapi" in name or "adapter_cuda" in name]


@pytest.mark.slow
def test_a_pinned_runtime_gets_its_own_adapter(venv):
    venv.install(PROJECT, "intel-sycl-rt==2026.1.2")
    assert venv.versions()["oneapi_ur_cuda"] == f"2026.1.{VERSION}.post1" and venv.has_gpu()


@pytest.mark.slow
def test_it_takes_over_a_venv_that_urpack_install_served(venv, bench, kit):
    venv.install("intel-sycl-rt==2026.1.2")
    before = venv.files()
    built = bench.adapter("2026.1").dist.parent
    inputs = ["--source", built / "source", "--cache", built / "cache", "--cuda", kit / "cuda"]
    inputs += ["--umf", oneapi_prefix("2026.1"), *NO_MENDS]
    run(URPACK, "install", *inputs, env=venv.env)
    assert venv.has_gpu() and (venv.lib / SONAME).is_symlink()

    venv.install("--upgrade", PROJECT)
    assert venv.has_gpu() and not (venv.lib / SONAME).is_symlink()
    files = snapshot(venv.path / "bin")
    assert "pip" in run(URPACK, "install", *inputs, env=venv.env, status=1).stderr

    run(URPACK, "install", "--uninstall", env=venv.env)
    assert venv.has_gpu() and snapshot(venv.path / "bin") == files
    venv.uninstall()
    assert {name for name in venv.files() - before if "intel_sycl_rt" not in name} == set()
