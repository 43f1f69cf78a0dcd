"""Which runtime and release a build is for, and how its adapter finds oneAPI's libraries."""

import json
import shutil
from pathlib import Path

import pytest

from support import BUILT_IN, libraries, oneapi_prefix, run, urpack, urpack_json, write_json
from support.loaders import SONAME, START, libsycl_in, real_runtime, share
from support.sample import NO_MENDS, SAMPLE, real_tables, sample_with
from support.upstream import Server, pinned_manifest

DRY_RUN = ["--dry-run", "--cache", "cache"]
NEWEST = list(BUILT_IN["releases"])[-1]


def planned(*arguments, **options):
    """The releases that a build would serve, and what it says on the way."""
    result = urpack("build", *DRY_RUN, "--json", *arguments, **options)
    return [item["oneapi_version"] for item in json.loads(result.stdout)["items"]], result.stderr


def installed(**variables):
    rows = urpack_json("list", env=variables)["installed"]
    return [(row["oneapi_version"], row["library_directory"]) for row in rows]


@pytest.mark.parametrize("version", ["2026.0.0", "2026.1.2", "2026.2.1"])
def test_the_release_of_intels_wheels_is_read_from_libsycl(version, tmp_path):
    libdir = real_runtime(tmp_path / ".local", version)
    assert installed(HOME=tmp_path) == [(version[:6], str(libdir))]


def test_a_loader_that_libsycl_does_not_use_does_not_count(tmp_path):
    libdir = real_runtime(tmp_path / "venv", "2026.2.1")
    (libdir / "libur_loader.so.0").unlink()
    assert installed(VIRTUAL_ENV=libdir.parent) == [("2026.2", str(libdir))]
    share(oneapi_prefix("2026.1.2") / "lib/libur_loader.so.0", libdir / "libur_loader.so.0")
    assert installed(VIRTUAL_ENV=libdir.parent) == [("2026.2", str(libdir))]


def test_the_highest_libsycl_counts_and_one_from_before_adapters_does_not(tmp_path):
    libdir = tmp_path / "env/lib"
    libraries.libsycl(libdir, "2024.2", 7, ["Adapter"])
    assert installed(LD_LIBRARY_PATH=libdir) == []
    libraries.libsycl(libdir, "2026.2", 9)
    libraries.libsycl(libdir, "2027.0", 10, ["Adapter"])
    assert installed(LD_LIBRARY_PATH=libdir) == [("2027.0", str(libdir))]


def test_a_lone_loader_is_a_runtime_only_in_a_root_or_where_it_is_named(tmp_path):
    libraries.loader("mkl/lib", "2026.2", lone=True)
    libdir = libraries.loader(tmp_path / "oneapi/compiler/2026.1/lib", "2026.1", lone=True).parent
    env = {"VIRTUAL_ENV": tmp_path / "mkl", "ONEAPI_ROOT": tmp_path / "oneapi"}
    assert installed(**env) == [("2026.1", str(libdir))]
    assert f"place it in {libdir}" in urpack("install", *DRY_RUN, env=env).stdout
    assert planned("--oneapi-root", "mkl", env=env)[0] == ["2026.2"]


def test_build_and_install_agree_on_the_release_in_use(tmp_path):
    root = tmp_path / "oneapi"
    loaded = libraries.loader(root / "compiler/2026.1/lib", "2026.1").parent
    libraries.libsycl(root / "compiler/2026.2/lib", "2026.2")
    libraries.loader("venv/lib", "2026.0")
    for variables, release, other in [
        ({}, "2026.2", "2026.1"),
        ({"LD_LIBRARY_PATH": loaded}, "2026.1", "2026.2"),
        ({"LD_LIBRARY_PATH": loaded, "VIRTUAL_ENV": tmp_path / "venv"}, "2026.0", "2026.1"),
    ]:
        env = {"ONEAPI_ROOT": root, **variables}
        releases, said = planned("--also-newest", env=env)
        assert releases == [release] and other in said.partition("also installed")[2]
        assert urpack_json("install", *DRY_RUN, env=env)["plan"]["oneapi_version"] == release


def test_list_names_no_rpm_or_deb_for_a_venv(tmp_path):
    libraries.libsycl("venv/lib", "2026.2")
    Path("venv/pyvenv.cfg").touch()
    said = urpack("list", env={"VIRTUAL_ENV": tmp_path / "venv"}).stdout
    assert said.endswith(f"run 'urpack install --oneapi-root {tmp_path}/venv'\n")


def test_all_names_each_release_that_it_leaves_out():
    write_json(Path("manifest.json"), {"releases": {"2031.0": {"source": {"tag": "v9.0.0"}}}})
    releases, said = planned("--oneapi", "all")
    assert releases == ["2025.2", "2025.3", "2026.0", "2026.1", "2026.2"]
    for release in ("2025.0", "2025.1", "2031.0"):
        assert f"leaving out oneAPI {release}" in said
    releases, said = planned("--oneapi", "all", "--backend", "opencl")
    assert releases[-1] == "2026.1" and "2026.2 has its own OpenCL adapter" in said


def test_no_opencl_package_is_made_for_a_libsycl_that_has_that_adapter():
    library = libraries.adapter("built", "opencl", "2026.2")
    for command in (["build", *DRY_RUN, "--backend", "opencl"], ["pack", "--library", library]):
        said = urpack(*command, "--oneapi", "2026.2", status=1).stderr
        assert "linked into libsycl" in said
    assert not Path("dist").exists()


def test_the_newest_release_is_added_only_when_nothing_chose_one(kit):
    assert planned()[0] == ["2025.3"]
    assert planned("--also-newest")[0] == ["2025.3", NEWEST]
    assert planned("--also-newest", "--oneapi", "2025.3")[0] == ["2025.3"]
    for option, value in (("--source", SAMPLE), ("--umf", kit / "umf")):
        releases, said = planned("--also-newest", option, value, *NO_MENDS)
        assert releases == ["2025.3"] and f"{option} applies to one release" in said

    header = shutil.copytree(kit / "cuda", Path("old")) / "include/cuda.h"
    header.write_text(header.read_text().replace("12020", "11080"))
    releases, said = planned("--also-newest", "--cuda", "old")
    assert releases == ["2025.3"] and f"leaving out oneAPI {NEWEST}: CUDA 11.8" in said


def test_every_other_release_is_added_that_this_machine_can_build(kit):
    assert sorted(planned("--also-others")[0]) == planned("--oneapi", "all")[0]
    header = shutil.copytree(kit / "cuda", Path("old")) / "include/cuda.h"
    header.write_text(header.read_text().replace("12020", "11080"))
    releases, said = planned("--also-others", "--cuda", "old")
    assert releases == ["2025.3", "2025.2"] and said.count("CUDA 11.8 in") == 3


def test_oneapi_takes_a_list():
    assert planned("--oneapi", "2026.1,2025.3,2026.1.2")[0] == ["2026.1", "2025.3"]
    for arguments, complaint in [
        (["2025.3,2019.1"], "2019.1"),
        ([","], "names no release"),
        (["2025.3,2026.1", "--source", SAMPLE], "one --source cannot serve several"),
    ]:
        assert complaint in urpack("build", *DRY_RUN, "--oneapi", *arguments, status=2).stderr


def test_a_source_of_another_release_is_told_which():
    source = ["--source", sample_with(Path("source"), real_tables("2026.2")), *NO_MENDS]
    remedy = urpack_json("build", *DRY_RUN, *source, status=1)["error"]["remedy"]
    assert "add --oneapi 2026.2 (" in remedy
    assert planned(*source, "--oneapi", "2026.2")[0] == ["2026.2"]


def test_the_newest_release_is_built_beside_the_default_and_cannot_fail_it(kit):
    build = ["build", "--also-newest", "--cuda", kit / "cuda", "--cache", "cache"]
    build += ["--format", "tar", "--no-node-program"]
    with Server() as server:
        manifest = json.loads(pinned_manifest(server, kit).read_text())
        manifest.pop("items", None)
        default = manifest["releases"]["2025.3"]
        default["umf"]["soname"] = "libumf.so.1"
        lost = {**default["source"], "url": f"{server.url}/lost", "sha256": "0" * 64}
        manifest["releases"]["2031.0"] = {**default, "source": lost}
        write_json(Path("manifest.json"), manifest)
        assert "leaving out oneAPI 2031.0" in urpack(*build).stderr
        (first,) = Path("dist").iterdir()
        before = first.read_bytes()

        manifest["releases"]["2031.0"] = default
        write_json(Path("manifest.json"), manifest)
        items = urpack_json(*build)["items"]
    assert [item["cached"] for item in items] == [True, False] and first.read_bytes() == before
    assert len(list(Path("dist").glob("*-2031.0.tar.gz"))) == 1


def test_the_adapter_finds_umf_and_hwloc_in_its_root_and_nowhere_else(bench, tmp_path):
    """Intel's own UMF has a RUNPATH, so it inherits no search path for its hwloc."""
    root, real = tmp_path / "oneapi", oneapi_prefix("2026.1") / "lib"
    libdir = real_runtime(root / "compiler/2026.1", "2026.1")
    for path in [*libdir.glob("libumf*"), *libdir.glob("libhwloc*")]:
        path.unlink()
    share(bench.adapter("2026.1").library, libdir / SONAME)
    share(real / "libumf.so.1", root / "umf/1.1/lib/libumf.so.1")
    share(real / "libhwloc.so.15", root / "tcm/1.5/lib/libhwloc.so.15")
    libraries.library(root / "umf/1.0/lib/libumf.so.1")
    (root / "umf/latest").symlink_to("1.0")
    (root / "tcm/latest").symlink_to("1.5")

    def has_gpu(libdir):
        env = {"LD_LIBRARY_PATH": f"{libdir}:{bench.driver}", "MOCK_GPUS": "90"}
        return "cuda 1" in run(*START, bench.program, libsycl_in(libdir), "local", env=env).stdout

    assert has_gpu(libdir)
    (root / "umf/1.1").rename(root / "umf/1.2")
    assert not has_gpu(libdir)
    (root / "umf/latest").unlink()
    (root / "umf/latest").symlink_to("1.2")
    assert has_gpu(libdir)
    # As deep below the same directory as /scratch/USER/venv is below /scratch.
    (root / "compiler/2026.1").rename(root / "compiler/venv")
    assert not has_gpu(root / "compiler/venv/lib")
