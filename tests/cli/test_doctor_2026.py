"""doctor with Intel's real runtimes of 2026, laid out as pip installs them."""

import re
import shutil
import sys
import zipfile

import pytest

from support import PYPI_RUNTIMES, oneapi_prefix, run, urpack
from support import version as package_version
from support.loaders import real_runtime
from support.machine import SONAME, checks, examined, findings, link, write
from support.packages import pack

NEWEST = "2026.2.1"


@pytest.fixture
def node(machine, bench):
    """Has the driver and no oneAPI loaded."""
    machine.path = [machine.driver]
    machine.env["HOME"] = machine.top / "home"

    def install(prefix, version=NEWEST, adapter=None):
        lib = real_runtime(machine.top / prefix, version)
        for path in oneapi_prefix(version).glob("lib/libhwloc.so*"):
            link(lib / path.name, path)
        (lib / f"python3.11/site-packages/intel_sycl_rt-{version}.dist-info").mkdir(parents=True)
        if adapter is not False:
            shutil.copy(bench.adapter(adapter or version[:6]).library, lib / SONAME)
        return lib

    def gpus_listed(lib):
        listed = machine.run(bench.program, lib / "libsycl.so.9", "local", status=None).stdout
        return "cuda 1" in listed

    machine.install, machine.has_gpu = install, gpus_listed
    return machine


def activate(node, **options):
    lib = node.install("venv", **options)
    write(lib.parent / "pyvenv.cfg", "")
    write(lib.parent / "bin/pip", "")
    node.env["VIRTUAL_ENV"] = lib.parent
    return lib


@pytest.mark.parametrize("version", PYPI_RUNTIMES)
def test_each_runtime_counts_its_gpus(node, version):
    activate(node, version=version)
    node.env["MOCK_GPUS"] = "80,90,90"
    report = node.doctor()
    assert report["run"]["detail"].startswith("the adapter starts on 3 GPUs;")
    assert findings(report) == []
    assert examined(report)["oneapi_version"] == version[:6]


def test_a_loader_that_libsycl_does_not_use_is_no_fault(node):
    lib = activate(node)
    write(
        lib / "libur_loader.so.0", (oneapi_prefix("2026.1") / "lib/libur_loader.so.0").read_bytes()
    )
    assert node.has_gpu(lib) and findings(node.doctor()) == []


def test_a_loader_from_the_library_path_that_libsycl_does_use_is_one(node):
    lib = activate(node, version="2026.1.2")
    node.path.append(node.install("other", adapter=False))
    node.apply(node.diagnose("loader-replaced", "other/lib", "that of oneAPI 2026.2")["remedy"])
    assert node.has_gpu(lib) and findings(node.doctor()) == []


@pytest.mark.parametrize("version", ["2026.1.2", NEWEST])
def test_a_libsycl_that_is_cut_short_or_gone(node, version):
    lib = activate(node, version=version)
    write(lib / "libsycl.so.9", (lib / "libsycl.so.9").read_bytes()[:1000000])
    remedy = node.diagnose("libsycl", "cut short")["remedy"]
    assert remedy == f"{lib.parent}/bin/pip install --force-reinstall intel-sycl-rt=={version}"
    for path in lib.glob("libsycl.so*"):
        path.unlink()
    assert node.diagnose("libsycl", "no libsycl")["remedy"] == remedy
    shutil.rmtree(lib / "python3.11")
    assert "bin/pip install intel-sycl-rt'" in node.diagnose("oneapi-missing")["remedy"]
    wheel = lib / "python3.11/site-packages/oneapi_ur_cuda-2025.3.0.3.0.post1.dist-info"
    wheel.mkdir(parents=True)
    assert "install intel-sycl-rt~=2025.3.0'" in node.diagnose("oneapi-missing")["remedy"]
    shutil.rmtree(lib / "python3.11")
    node.diagnose("libsycl", "no libsycl", arguments=["--oneapi-root", lib.parent])


@pytest.mark.parametrize("name", ["libur_loader.so.0", "libhwloc.so.15"])
def test_a_library_of_another_wheel_is_gone(node, name):
    (activate(node, version="2026.1.2") / name).unlink()
    remedy = node.diagnose("library-missing", name)["remedy"]
    assert remedy.endswith("pip install --force-reinstall intel-sycl-rt==2026.1.2")


@pytest.mark.parametrize("version, stray", [(NEWEST, "2026.1"), ("2026.1.2", "2026.2")])
@pytest.mark.parametrize("mode", [[], ["--static"]], ids=["live", "static"])
def test_an_adapter_of_another_release_on_the_path_hides_nothing(node, bench, version, stray, mode):
    """2026.2 looks beside itself first; before that, the stray one's guard hands over."""
    lib = node.install("runtime", version)
    other = write(node.top / "stray" / SONAME, bench.adapter(stray).library.read_bytes())
    node.path += [other.parent, lib]
    report = node.doctor(*mode)
    assert node.has_gpu(lib) and findings(report) == []
    assert examined(report)["adapter"]["path"] == str(lib / SONAME)


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_the_active_environment_is_the_one_answered_for(node, variable):
    node.install("home/intel/oneapi/compiler/2026.2")
    node.env[variable] = node.install("active", adapter=False).parent
    node.diagnose("adapter-missing", node.top / "active/lib")


def test_a_venv_with_no_adapter_beside_the_setvars_of_another_release(node, bench):
    lib = activate(node, adapter=False)
    node.path.append(node.install("root/compiler/2026.1", "2026.1.2"))
    report = node.doctor(status=1)
    assert checks(report, "failure") == ["adapter-missing"]
    assert f"--oneapi-root {lib.parent}'" in findings(report)[0]["remedy"]
    shutil.copy(bench.adapter("2026.2").library, lib / SONAME)
    assert node.has_gpu(lib) and findings(node.doctor()) == []


def test_a_venv_that_has_the_adapter_and_uses_the_runtime_of_its_base(node, bench):
    lib, venv = node.install("base", adapter=False), node.top / "venv"
    arguments = ["--oneapi", "2026.2", "--format", "whl"]
    with zipfile.ZipFile(pack(bench.adapter("2026.2").library, *arguments)["whl"]) as wheel:
        wheel.extractall(venv / "lib/python3.11/site-packages")
    next(venv.glob(f"lib/python3.11/**/{SONAME}")).rename(venv / "lib" / SONAME)
    node.env |= {"VIRTUAL_ENV": venv, "CONDA_PREFIX": lib.parent}
    assert not node.has_gpu(lib)
    node.apply(node.diagnose("adapter-missing", venv / "lib" / SONAME)["remedy"])
    report = node.doctor()
    assert node.has_gpu(lib) and findings(report) == []
    adapter = examined(report)["adapter"]
    assert (adapter["origin"], adapter["package_version"]) == (
        "wheel",
        f"{package_version('2026.2')}-1",
    )

    write(venv / "pyvenv.cfg", "")
    write(venv / "lib" / SONAME, "junk")
    assert f"pip --python {venv} install --force" in node.diagnose("adapter-damaged")["remedy"]


def test_a_runtime_from_pip_install_user(node):
    node.install("home/.local", adapter=False)
    assert "'pip install --user --index-url" in node.diagnose("adapter-missing", ".local")["remedy"]


@pytest.mark.slow
def test_the_pip_command_that_it_prints_works(node, bench):
    if run(sys.executable, "-c", "import ensurepip", status=None).returncode:
        pytest.skip("python3-venv is not installed")
    venv = node.top / "venv"
    run(sys.executable, "-m", "venv", venv)
    lib = node.install("venv", adapter=False)
    (placeholder,) = lib.glob("python3.11/site-packages/intel_sycl_rt-*")
    placeholder.rmdir()
    packages = next(lib.glob("python3*/site-packages/pip")).parent
    write(packages / placeholder.name / "METADATA", f"Name: intel-sycl-rt\nVersion: {NEWEST}\n")
    index = node.top / "site/simple/oneapi-ur-cuda"
    arguments = ["--library", bench.adapter("2026.2").library, "--oneapi", "2026.2"]
    urpack("pack", *arguments, "--format", "whl", "--output", index)
    (wheel,) = index.glob("*.whl")
    write(index / "index.html", f'<a href="{wheel.name}">{wheel.name}</a>')
    node.env["VIRTUAL_ENV"] = venv

    def cure(check):
        (command,) = re.findall(r"'(\S*/pip install [^']*)'", node.diagnose(check)["remedy"])
        node.apply(command.replace("SITE", f"file://{node.top}/site"))
        report = node.doctor()
        assert (examined(report)["adapter"]["origin"], findings(report)) == ("wheel", [])

    cure("adapter-missing")
    write(lib / SONAME, "junk")
    cure("adapter-damaged")


def test_the_installers_adapter_of_the_last_release_needs_no_force(node, bench):
    lib = activate(node, adapter=False)
    node.place(bench.adapter("2026.1").library, lib, release="2026.1")
    receipt = lib / ".oneapi-ur-cuda.receipt"
    write(receipt, receipt.read_text() + "placed_by=installer\n")
    remedy = node.diagnose("adapter-release")["remedy"]
    assert remedy.startswith(f"run 'urpack install --backend cuda --oneapi-root {lib.parent}'")


def test_the_fix_for_the_environment_overrides_a_loaded_release(node):
    node.path.append(node.install("root/compiler/2026.1", "2026.1.2", adapter=False))
    wanted = node.install("root/compiler/2026.2")
    write(node.top / "root/setvars.sh", "")
    link(node.top / "root/compiler/latest", "2026.2")
    (note,) = findings(node.doctor("--oneapi-root", wanted.parent))
    node.apply(note["remedy"])
    assert node.path[0] == str(wanted) and checks(node.doctor()) == []


@pytest.mark.parametrize("selector", ["cuda:*;opencl:fpga", "!opencl:*;cuda:*", "*:cpu", "*:gpu"])
def test_libsycl_judges_the_selector(node, selector):
    lib = activate(node)
    node.env["ONEAPI_DEVICE_SELECTOR"] = selector
    hidden = not node.has_gpu(lib)
    assert hidden == (selector != "*:gpu")
    assert checks(node.doctor(status=int(hidden))) == ["device-selector"] * hidden


def test_a_libsycl_with_two_digits(node):
    lib = node.install("runtime")
    for path in lib.glob("libsycl.so.9.*"):
        path.unlink()
    (lib / "libsycl.so.9").rename(lib / "libsycl.so.10")
    node.path.append(lib)
    report = node.doctor()
    assert examined(report)["on_library_path"] and report["run"]["answer"] == "yes"
