"""The easyconfigs and the Spack packages of a site."""

import ast
import os
import re
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import conda_prefix, need, run, snapshot, urpack, write_json
from support.loaders import real_runtime, share
from support.sites import PACKAGE, pack

LMOD = Path("/usr/share/lmod/lmod")
SPACK_PACKAGE = "spack/spack_repo/oneapi_ur/packages/oneapi_ur_cuda/package.py"


def spack_calls(path, directive):
    """The arguments of each call of a directive, by position and by name."""
    return [
        {
            **dict(enumerate(map(ast.literal_eval, node.args))),
            **{word.arg: ast.literal_eval(word.value) for word in node.keywords},
        }
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == directive
    ]


def easyconfig(path):
    settings = {"SYSTEM": None}
    exec(path.read_text(), settings)
    return settings


def test_the_recipes_follow_the_tars_that_are_served(site):
    pack("one", formats="tar,sh")
    pack("one", formats="tar", oneapi="2025.2")
    pack("two", 2, "tar")
    pack("two", formats="sh", backend="hip")
    site.publish("one", keys=[])
    (site / "easybuild/ours.eb").write_text(next(site.path.glob("easybuild/*")).read_text())
    site.publish("two", keys=[])

    versions = {call[0]: call for call in spack_calls(site / SPACK_PACKAGE, "version")}
    assert {version: call["preferred"] for version, call in versions.items()} == {
        "2025.2-1": True,
        "2025.3-1": False,
        "2025.3-2": True,
    }
    compilers = {c["when"]: c[0] for c in spack_calls(site / SPACK_PACKAGE, "depends_on")}
    for version, call in versions.items():
        site.checked(call["url"].removeprefix(f"{site.url}/"), call["sha256"])
        assert compilers[f"@={version}"] == f"intel-oneapi-compilers@{version[:6]}"
        settings = easyconfig(site / f"easybuild/oneapi-ur-cuda-{version}.eb")
        address = f"{settings['source_urls'][0]}/{settings['sources'][0]['download_filename']}"
        assert (address, settings["checksums"]) == (call["url"], [call["sha256"]])
        assert settings["dependencies"] == [("intel-compilers", f"{version[:6]}.0")]

    site.publish("two", "--withdraw", PACKAGE, keys=[])
    assert set(snapshot(site / "easybuild")) == {"oneapi-ur-cuda-2025.2-1.eb", "ours.eb"}
    assert [call[0] for call in spack_calls(site / SPACK_PACKAGE, "version")] == ["2025.2-1"]
    site.publish("two", "--withdraw", "oneapi-ur-cuda-2025.2", keys=[])
    assert set(snapshot(site / "easybuild")) == {"ours.eb"} and not snapshot(site / "spack")


def test_an_odd_name_and_address_stay_text_in_python(site):
    write_json(Path("manifest.json"), {"package": {"name": "3d-lab"}})
    pack("dist", formats="tar")
    site.url = "https://example.org/it's/a%20b/%(name)s/@NAME@"
    site.publish("dist", keys=[])
    package = site / "spack/spack_repo/_3d_lab/packages/_3d_lab_cuda/package.py"
    assert "\nclass _3dLabCuda(Package):" in package.read_text()
    assert spack_calls(package, "version")[0]["url"].startswith(f"{site.url}/packages/")
    homepage = easyconfig(site / "easybuild/3d-lab-cuda-2025.3-1.eb")["homepage"]
    assert homepage == "https://example.org/it's/a%20b/%25(name)s/@NAME@/"


def spack_install(site, oneapi):
    """Runs the package's install() on the served tar, with stand-ins for Spack's few names."""
    (tar,) = site.path.glob("packages/*/*.tar.gz")
    Path("stage").mkdir(exist_ok=True)
    run("tar", "-xf", tar, "-C", "stage", "--strip-components=1")
    names = dict.fromkeys(["Package", "Spec", "Prefix", "EnvironmentModifications"], object)
    names |= dict.fromkeys(["version", "depends_on", "requires"], lambda *_, **__: None)
    names |= {"InstallError": LookupError, "install_tree": shutil.copytree}
    exec(re.sub(r"(?m)^from spack.*", "", (site / SPACK_PACKAGE).read_text()), names)
    prefix = Path(tempfile.mkdtemp(dir="."), "prefix").resolve()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("stage")
        spec = {"intel-oneapi-compilers": SimpleNamespace(prefix=oneapi)}
        names["OneapiUrCuda"]().install(spec, str(prefix))
    return {link.name: link.resolve() for link in (prefix / "oneapi-lib").iterdir()}


def test_spack_links_the_umf_that_the_adapter_needs(site, bench, tmp_path):
    library = bench.adapter("2025.2", umf="2025.2").library
    urpack("pack", "--library", library, "--oneapi=2025.2", "--format=tar")
    site.publish("dist", keys=[])
    oneapi = tmp_path / "one[api]"

    def add(name):
        (oneapi / name).parent.mkdir(parents=True)
        (oneapi / name).touch()
        return oneapi / name

    hwloc = add("tcm/1.4/lib/libhwloc.so.15")
    add("umf/1.0/lib/libumf.so.1")
    (oneapi / "umf/latest").symlink_to("1.0")
    with pytest.raises(LookupError, match=r"has no libumf\.so\.0"):
        spack_install(site, oneapi)
    add("umf/0.9/lib/libumf.so.0")
    umf = add("umf/0.11/lib/libumf.so.0")
    assert spack_install(site, oneapi) == {"libumf.so.0": umf, "libhwloc.so.15": hwloc}


def compilers_module(bench, top):
    """Intel's runtime in oneAPI's layout, and a module with the paths that EasyBuild's has."""
    root, conda = top / "intel-compilers", conda_prefix("oneapi-2025.3")
    libdir = real_runtime(root / "compiler/2025.3", "2025.3")
    share(conda / "bin/sycl-ls", libdir.parent / "bin/sycl-ls")
    for path in bench.common.iterdir():
        if not (libdir / path.name).exists():
            share(path, libdir / path.name)
    for part, version, pattern in (("umf", "1.0", "libumf.*"), ("tcm", "1.4", "libhwloc.*")):
        (root / part / version / "lib").mkdir(parents=True)
        (root / part / "latest").symlink_to(version)
        for path in libdir.glob(pattern):
            path.rename(root / part / version / "lib" / path.name)
    module = top / "modules/all/intel-compilers/2025.3.0.lua"
    module.parent.mkdir(parents=True)
    module.write_text(
        f'prepend_path("PATH", "{libdir.parent}/bin")\n'
        f'prepend_path("LD_LIBRARY_PATH", "{libdir}")\n'
        f'setenv("EBROOTINTELMINCOMPILERS", "{root}")\n'
        'setenv("EBVERSIONINTELMINCOMPILERS", "2025.3.0")\n'
    )
    return root


@pytest.mark.slow
def test_easybuild_makes_one_module_with_which_sycl_ls_lists_the_gpu(site, bench, tmp_path):
    easybuild = conda_prefix("easybuild")
    need("curl")
    if not LMOD.exists():
        pytest.skip("lmod is not installed")
    library = bench.adapter(umf="2025.3").library
    urpack("pack", "--library", library, "--oneapi=2025.3", "--format=tar")
    site.path /= "a b"
    site.url += "/a%20b"
    site.publish("dist", keys=[])
    root = compilers_module(bench, tmp_path / "centre")
    before = snapshot(root)
    env = {
        "PATH": f"{easybuild}/bin:/usr/bin:/bin",
        "HOME": tmp_path,
        "USER": "builder",
        "EB_PYTHON": easybuild / "bin/python",
        "EASYBUILD_PREFIX": tmp_path / "centre",
        "EASYBUILD_ALLOW_USE_AS_ROOT_AND_ACCEPT_CONSEQUENCES": int(os.geteuid() == 0),
        "MODULEPATH": tmp_path / "centre/modules/all",
        "MOCK_GPUS": "90",
    }

    def shell(commands, **options):
        return run("bash", "-c", f". {LMOD}/init/bash && {commands}", env=env, **options)

    install = site.page_commands("easybuild")[0]
    shell(install)
    loaded = shell(
        f"export LD_LIBRARY_PATH={bench.driver} && module load oneapi-ur-cuda && sycl-ls && "
        'oneapi-ur --version && echo "$LD_LIBRARY_PATH"'
    ).stdout
    assert re.search(r"^\[cuda:gpu\]", loaded, re.M), loaded
    assert loaded.endswith("/oneapi-lib\n") and snapshot(root) == before
    assert any(path.endswith(".tar.gz") for status, path in site.server.log if status == 200)

    # Another release's adapter, with its easyconfig changed to take this oneAPI.
    pack("other", formats="tar", oneapi="2025.2")
    site.publish("other", keys=[])
    name = "oneapi-ur-cuda-2025.2-1.eb"
    Path(name).write_text((site / "easybuild" / name).read_text().replace("2025.2.0", "2025.3.0"))
    refused = shell(f"eb {name}", status=None)
    assert refused.returncode and "oneAPI 2025.2" in refused.stdout + refused.stderr
    assert not list(tmp_path.glob("centre/modules/all/oneapi-ur-cuda/2025.2*"))
