"""urpack doctor on healthy machines, in each layout, and as a command."""

import json
import os
import re
import shutil

import pytest

from support import URPACK, VERSION, conda_prefix, faults, need, run, urpack, version
from support.libraries import adapter, loader
from support.machine import (
    FILE,
    SONAME,
    Machine,
    checks,
    examined,
    findings,
    link,
    provenance,
    script,
    share,
    stubs,
    toolkit,
    write,
)
from support.packages import pack


def test_a_healthy_runtime_only_node_gets_a_few_lines(machine):
    machine.env["MOCK_GPUS"] = "80,90,90"
    result = machine.run(URPACK, "doctor")
    assert result.stderr == ""
    assert result.stdout.splitlines() == [
        f"Runtime      oneAPI 2025.3 in {machine.lib.parent}",
        f"Adapter      {machine.lib / SONAME}, placed by the package oneapi-ur-cuda-2025.3, "
        f"built by urpack {VERSION}",
        "Driver       580.95.05, for CUDA up to 13.0",
        "GPU          1 x Mock GPU 80, sm_80 (-fsycl-targets=nvidia_gpu_sm_80)",
        "GPU          2 x Mock GPU 90, sm_90 (-fsycl-targets=nvidia_gpu_sm_90)",
        "Can run:     yes; the adapter starts on 3 GPUs",
        "Can compile: no; there is no icpx here, and running programs needs none",
    ]
    assert machine.gpus_in_sycl_ls() == 3


def test_json_has_the_whole_survey(machine):
    machine.env |= {"CUDA_HOME": toolkit(machine.top / "cuda"), "MOCK_GPUS": "120"}
    report = machine.doctor()
    libraries = {each["name"]: each["path"] for each in examined(report).pop("libraries")}
    assert libraries["libumf.so.1"] == str(machine.umf / "libumf.so.1")
    assert libraries["libhwloc.so.15"] == str(machine.tcm / "libhwloc.so.15")
    del report["host"], report["time"]
    assert report == {
        "format": 1,
        "status": "ok",
        "backend": "cuda",
        "program": None,
        "run": {"answer": "yes", "detail": "the adapter starts on 1 GPU", "findings": []},
        "compile": {"answer": "no", "detail": report["compile"]["detail"], "findings": []},
        "runtimes": [
            {
                "oneapi_version": "2025.3",
                "prefix": str(machine.lib.parent),
                "layout": "versioned",
                "examined": True,
                "on_library_path": True,
                "package": "oneapi-ur-cuda-2025.3",
                "adapter": {
                    "path": str(machine.lib / SONAME),
                    "origin": "hook",
                    "package": "oneapi-ur-cuda-2025.3",
                    "package_version": None,
                    "oneapi_version": "2025.3",
                    "urpack_version": VERSION,
                    "missing_mends": [],
                },
            }
        ],
        "driver": {
            "library": str(machine.driver / "libcuda.so.1"),
            "version": "580.95.05",
            "cuda_version": "13.0",
            "hip_version": None,
        },
        "gpus": [
            {
                "index": 0,
                "uuid": "GPU-11111111-1111-1111-1111-111111111111",
                "state": "ok",
                "error": None,
                "error_name": None,
                "name": "Mock GPU 120",
                "arch": "sm_120",
                "target_flag": "-fsycl-targets=nvidia_gpu_sm_90",
            }
        ],
        "compiler": None,
        "toolkits": [{"root": str(machine.top / "cuda"), "version": "12.4", "lacks": None}],
    }


def test_the_chain_is_the_one_that_the_real_linker_loads(machine):
    chain = examined(machine.doctor())["libraries"]
    listing = machine.run("ldd", machine.lib / "libur_loader.so.0", machine.lib / SONAME).stdout
    real = {name: os.path.realpath(path) for name, path in re.findall(r"(\S+) => (\S+)", listing)}
    ours = {each["name"]: os.path.realpath(each["path"]) for each in chain}
    assert len(real) > 10 and real.items() <= ours.items()


def test_it_writes_nothing(machine):
    machine.env["CUDA_HOME"] = toolkit(machine.top / "cuda", "cuda-13.1")
    script(machine.lib.parent / "bin/icpx", "true")
    outcome = faults.inject([URPACK, "doctor"], env={**machine.environment(), "HOME": machine.top})
    assert (outcome.returncode, outcome.calls) == (0, []), outcome
    assert "icpx $(urpack flags)" in outcome.stdout


def test_oneapi_2025_2_with_its_older_interface(machine):
    lib = machine.add_runtime("2025.2")
    machine.place(machine.parts.adapter("2025.2"), lib, release="2025.2")
    machine.path[:2] = [lib, machine.root / "umf/0.11/lib"]
    report = machine.doctor()
    assert (examined(report)["oneapi_version"], report["run"]["answer"]) == ("2025.2", "yes")
    assert findings(report) == [] and len(report["runtimes"]) == 2


@pytest.fixture
def installer(machine):
    machine.remove_adapter()
    return ["sh", pack(machine.parts.adapter(), "--format=sh")["sh"], "--oneapi-root", machine.root]


def test_an_adapter_from_the_installer(machine, installer):
    run(*installer)
    report = machine.doctor()
    assert (examined(report)["adapter"]["origin"], findings(report)) == ("installer", [])


@pytest.mark.parametrize("through", ["env.sh", "UR_ADAPTERS_SEARCH_PATH"])
def test_an_adapter_in_a_prefix_of_its_own(machine, installer, through):
    own = machine.top / "own"
    run(*installer, "--prefix", own)
    machine.diagnose("adapter-missing")
    if through == "env.sh":
        machine.apply(f". {own}/env.sh")
    else:
        machine.env[through] = f"/nowhere,{own}/lib"
    report = machine.doctor()
    assert findings(report) == [] and machine.gpus_in_sycl_ls() == 1
    assert examined(report)["adapter"] == {
        "path": f"{own}/lib/{SONAME}",
        "origin": "prefix",
        "package": None,
        "package_version": f"{version()}-1",
        "oneapi_version": "2025.3",
        "urpack_version": VERSION,
        "missing_mends": [],
    }


def test_a_foreign_adapter_that_works_is_no_fault(machine):
    machine.place(machine.parts.adapter(), receipt=False)
    report = machine.doctor()
    assert findings(report) == [] and examined(report)["adapter"]["origin"] == "foreign"


def test_it_needs_no_other_program_to_know_our_adapter(machine):
    machine.env["PATH"] = "/nonexistent"
    assert examined(machine.doctor())["adapter"]["origin"] == "hook"


def test_a_broken_adapter_that_the_loader_passes_by_is_no_fault(machine):
    write(machine.top / "junk" / SONAME, "junk")
    machine.env["UR_ADAPTERS_SEARCH_PATH"] = machine.top / "junk"
    assert examined(machine.doctor())["adapter"]["path"] == str(machine.lib / SONAME)
    assert machine.gpus_in_sycl_ls() == 1


def test_a_32_bit_driver_earlier_on_the_path_is_passed_by(machine):
    image = bytearray((machine.driver / "libcuda.so.1").read_bytes())
    image[4] = 1
    machine.path.insert(0, write(machine.top / "lib32/libcuda.so.1", bytes(image)).parent)
    assert machine.doctor("--static")["driver"]["library"] == str(machine.driver / "libcuda.so.1")
    assert machine.gpus_in_sycl_ls() == 1


def test_the_real_conda_prefix(machine):
    prefix = conda_prefix("oneapi-2025.3")
    machine.path = [machine.driver, machine.place(machine.parts.adapter(), machine.top / "own")]
    machine.env |= {"CONDA_PREFIX": prefix, "CUDA_HOME": conda_prefix("cuda-13.1")}
    report = machine.doctor()
    assert (examined(report)["layout"], examined(report)["oneapi_version"]) == ("flat", "2025.3")
    assert (report["run"]["answer"], report["compile"]["answer"]) == ("yes", "yes")
    assert findings(report) == []


def test_a_runtime_only_image(machine):
    redist = machine.root / "redist"
    machine.lib.parent.rename(redist)
    machine.path[0] = redist / "lib"
    report = machine.doctor()
    assert (examined(report)["layout"], examined(report)["oneapi_version"]) == ("redist", "2025.3")
    assert findings(report) == []


@pytest.mark.parametrize("has_setvars", [False, True])
def test_a_health_check_needs_no_setvars(machine, has_setvars):
    if has_setvars:
        path = ":".join(map(str, machine.path))
        write(machine.root / "setvars.sh", f"export LD_LIBRARY_PATH={path}\n")
    machine.path = [machine.driver]
    machine.env["ONEAPI_ROOT"] = machine.root
    report = machine.doctor()
    assert report["run"]["answer"] == "yes" and checks(report, "note") == ["environment"]
    machine.apply(findings(report)[0]["remedy"])
    assert findings(machine.doctor()) == [] and machine.gpus_in_sycl_ls() == 1


def test_the_fault_of_a_runtime_that_is_not_in_use_is_a_warning(machine):
    machine.place(machine.parts.adapter(), machine.add_runtime("2025.2"), receipt=False)
    (finding,) = findings(machine.doctor())
    assert (finding["check"], finding["severity"]) == ("adapter-release", "warning")
    assert finding["cause"].startswith("with oneAPI 2025.2: ")
    machine.diagnose(
        "adapter-release", arguments=["--oneapi-root", machine.root / "compiler/2025.2"]
    )


def test_a_named_runtime_keeps_the_driver_of_the_environment(machine):
    machine.place(machine.parts.adapter("2025.2"), machine.add_runtime("2025.2"), release="2025.2")
    report = machine.doctor("--oneapi-root", machine.root / "compiler/2025.2")
    assert (report["run"]["answer"], checks(report)) == ("yes", ["environment"])


def test_a_python_environment_with_a_runtime_of_its_own(machine):
    share(machine.parts.runtime("2025.3") / "compiler/2025.3", machine.top / "venv")
    machine.env["VIRTUAL_ENV"] = machine.top / "venv"
    printed = machine.run(URPACK, "doctor").stdout
    # Its loader finds the other runtime's adapter on the library path.
    assert (
        f"Runtime      oneAPI 2025.3 in {machine.top}/venv\nAdapter      {machine.lib}" in printed
    )
    assert f"Also         oneAPI 2025.3 in {machine.lib.parent}, with an adapter" in printed


def test_static_loads_nothing(machine):
    machine.env["MOCK_FAULT"] = "init-hang"
    report = machine.doctor("--static")
    assert (report["status"], report["run"]["answer"], report["gpus"]) == ("ok", "in-place", [])
    machine.path.insert(0, stubs())
    machine.diagnose("stub-library", arguments=["--static"])


class TestImage:
    """--root, on an image with absolute links, and neither driver nor environment."""

    @pytest.fixture
    def image(self, machine):
        for each in examined(machine.doctor("--static"))["libraries"]:
            if not each["path"].startswith(str(machine.top)):
                (machine.top / "usr/lib64").mkdir(parents=True, exist_ok=True)
                shutil.copy(each["path"], machine.top / "usr/lib64" / each["name"])
        (machine.top / "opt/intel").rename(machine.top / "intel")
        link(machine.top / "opt/intel", "/intel")
        machine.lib = machine.top / "intel/oneapi/compiler/2025.3/lib"
        link(machine.lib / SONAME, f"/opt/intel/oneapi/compiler/2025.3/lib/{FILE}")
        machine.env["ONEAPI_DEVICE_SELECTOR"] = "opencl:*"
        return machine

    def test_healthy(self, image):
        report = image.doctor("--root", image.top)
        assert (report["run"]["answer"], findings(report), report["driver"]) == (
            "in-place",
            [],
            None,
        )
        assert examined(report)["prefix"] == "/intel/oneapi/compiler/2025.3"
        assert examined(report)["adapter"]["origin"] == "hook"

    def test_the_host_does_not_fill_its_gaps(self, image):
        (image.top / "usr/lib64/libstdc++.so.6").unlink()
        image.diagnose("library-missing", "libstdc++.so.6", arguments=["--root", image.top])

    def test_its_own_linker_cache_counts(self, image):
        (image.top / "gcc").mkdir()
        (image.top / "usr/lib64/libstdc++.so.6").rename(image.top / "gcc/libstdc++.so.6")
        write(image.top / "etc/ld.so.conf", "/gcc\n")
        image.diagnose("library-missing", arguments=["--root", image.top])
        image.doctor("--root", image.top, "--library-path", "/gcc")
        run("ldconfig", "-Xr", image.top)
        image.doctor("--root", image.top)

    def test_compiler_is_an_absolute_link(self, image):
        (image.top / "intel/oneapi/compiler").rename(image.top / "compilers")
        link(image.top / "intel/oneapi/compiler", "/compilers")
        report = image.doctor("--root", image.top)
        assert (examined(report)["oneapi_version"], findings(report)) == ("2025.3", [])

    def test_a_compiler_with_no_cxx_headers(self, image):
        script(image.lib.parent / "bin/icpx", "exit 1")
        for part in "bin/ptxas", "bin/fatbinary", "nvvm/libdevice/libdevice.10.bc":
            write(image.top / "usr/local/cuda" / part, "")
        write(image.top / "usr/local/cuda/include/cuda.h", "#define CUDA_VERSION 12040\n")
        write(image.top / "etc/os-release", "ID=rocky\nID_LIKE=rhel\n")
        (finding,) = findings(image.doctor("--root", image.top))
        assert (finding["check"], finding["remedy"]) == ("cxx-headers", "dnf install gcc-c++")
        write(image.top / "usr/include/c++/11/cstddef", "")
        assert image.doctor("--root", image.top)["compile"]["answer"] == "yes"

    def test_a_loop_of_links_ends(self, image):
        link(image.lib / SONAME, f"/opt/intel/oneapi/compiler/2025.3/lib/{SONAME}")
        image.diagnose("adapter-missing", arguments=["--root", image.top])

    @pytest.fixture
    def install(self, image):
        def unpack(*flags):
            need("dpkg-deb")
            image.remove_adapter()
            package = pack(image.parts.adapter(), "--format=deb", *flags)["deb"]
            run("dpkg-deb", "--extract", package, image.top / "unpacked")
            share(image.top / "unpacked/usr", image.top / "usr")
            if (image.top / "unpacked/opt").exists():
                share(image.top / "unpacked/opt/intel", image.top / "intel")

        return unpack

    def test_a_package_that_owns_its_files(self, image, install):
        install("--layout=owned")
        report = image.doctor("--root", image.top)
        assert (examined(report)["adapter"]["origin"], findings(report)) == ("owned", [])
        assert examined(report)["adapter"]["package_version"] == f"{version()}-1"
        write(image.lib / FILE, "junk")
        finding = image.diagnose("adapter-damaged", arguments=["--root", image.top])
        assert finding["remedy"] == "reinstall the package oneapi-ur-cuda-2025.3"

    def test_the_package_that_it_names_and_its_command_bring_the_adapter(self, image, install):
        image.remove_adapter()
        remedy = image.diagnose("adapter-missing", arguments=["--root", image.top])["remedy"]
        name, command = re.match(r"install the package (\S+) and run '([^']+)'", remedy).groups()
        install()
        assert (image.top / "usr/lib" / name).is_dir()
        run("sh", "-c", f"{image.top}/usr/sbin/{command} --root {image.top}")
        assert findings(image.doctor("--root", image.top)) == []

    def test_a_package_whose_own_adapter_does_not_fit_is_not_synced_again(self, image):
        plain = adapter(image.top / "plain", tables=["Adapter"], links=[], imports=[])
        image.place(plain)
        provenance(image.top / "usr/lib/oneapi-ur-cuda-2025.3/provenance.json", plain)
        script(image.top / "usr/sbin/oneapi-ur-cuda-2025.3", "true")
        remedy = image.diagnose("adapter-release", arguments=["--root", image.top])["remedy"]
        assert (
            remedy.startswith("upgrade the package oneapi-ur-cuda-2025.3") and "sync" not in remedy
        )

    def test_a_sites_own_package_name_is_kept_for_the_next_release(self, image):
        provenance(image.top / "usr/lib/acme-ur-cuda-2025.3/provenance.json", image.lib / FILE)
        loader(image.top / "intel/oneapi/compiler/2026.1/lib", "2026.1", ["Adapter"])
        (finding,) = findings(image.doctor("--root", image.top))
        assert "the package acme-ur-cuda-2026.1 " in finding["remedy"]

    def test_the_sync_command_that_it_prints_works(self, image, install):
        def sync_cures(check, words):
            remedy = image.diagnose(check, words, arguments=["--root", image.top])["remedy"]
            run("sh", "-c", f"{image.top}{remedy} --root {image.top}")
            report = image.doctor("--root", image.top)
            assert (examined(report)["adapter"]["origin"], findings(report)) == ("hook", [])

        install()
        sync_cures("adapter-missing", "is installed, but has not placed")
        write(image.lib / FILE, image.parts.adapter("2025.2").read_bytes())
        sync_cures("adapter-release", "built for oneAPI 2025.2")
        image.remove_adapter()
        link(image.lib / SONAME, "/server-only/adapter.so")
        sync_cures("adapter-missing", "/server-only/adapter.so")

        link(
            image.top / "intel/oneapi/2025.3/lib/libur_loader.so.0",
            "../../compiler/2025.3/lib/libur_loader.so.0",
        )
        (warning,) = findings(image.doctor("--root", image.top))
        assert warning["check"] == "unified-layout"
        run("sh", "-c", f"{image.top}{warning['remedy']} --root {image.top}")
        assert findings(image.doctor("--root", image.top)) == []

        write(image.lib / FILE, (image.lib / FILE).read_bytes() + b"\0", 0o755)
        (warning,) = findings(image.doctor("--root", image.top))
        assert warning["check"] == "adapter-altered"
        run("sh", "-c", f"{image.top}{warning['remedy']} --root {image.top}")
        assert findings(image.doctor("--root", image.top)) == []

    def test_a_new_package_replaces_the_adapter_of_an_older_urpack(self, image, install):
        install()
        image.place(image.parts.build_adapter(image.top / "old" / FILE, build=None))
        (warning,) = findings(image.doctor("--root", image.top))
        assert warning["check"] == "adapter-mends"
        run("sh", "-c", f"{image.top}{warning['remedy']} --root {image.top}")
        report = image.doctor("--root", image.top)
        assert findings(report) == []
        assert examined(report)["adapter"]["package_version"] == f"{version()}-1"

    @pytest.mark.parametrize(
        "text", [b"apps/oneapi\n", "/apps\n".encode("utf-16")], ids=["relative", "utf-16"]
    )
    def test_a_roots_file_that_the_hooks_would_complain_of(self, image, text):
        write(image.top / "etc/oneapi-ur/roots", text)
        assert checks(image.doctor("--root", image.top), "warning") == ["roots-file"]


@pytest.mark.parametrize("name", ['it\'s "$(touch pwned)" `id` %s*', "é\n\x1b[2J\udcff"])
def test_odd_paths_stay_text(parts, tmp_path, name):
    machine = Machine(parts, tmp_path / name)
    machine.path.insert(0, link(machine.top / "stubs/libcuda.so", stubs() / "libcuda.so").parent)
    (machine.lib / SONAME).unlink()
    report = machine.doctor(status=1)
    assert checks(report) == ["stub-library", "adapter-missing"]
    printed = machine.run(URPACK, "doctor", status=1).stdout
    assert "\x1b" not in printed and len(printed.splitlines()) == 9
    for finding in findings(report):
        assert f"  fix: {finding['remedy']}\n" in printed
        machine.apply(finding["remedy"])
    assert findings(machine.doctor()) == [] and not list(tmp_path.rglob("pwned"))


@pytest.mark.parametrize("name", [SONAME, ".oneapi-ur-cuda.receipt", "sycl.conf", "libimf.so"])
def test_a_pipe_in_place_of_a_file_does_not_stop_the_survey(machine, name):
    (machine.lib / name).unlink()
    os.mkfifo(machine.lib / name)
    result = machine.run(URPACK, "doctor", "--static", "--json", status=None, timeout=60)
    assert json.loads(result.stdout)["status"] == ("failed" if name.startswith("lib") else "ok")


def test_a_receipt_cannot_put_words_into_the_report(machine):
    receipt = machine.lib / ".oneapi-ur-cuda.receipt"
    write(receipt, receipt.read_text().replace("package=", "package=$(reboot)"))
    assert examined(machine.doctor())["adapter"]["origin"] == "foreign"


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["--run", "--static"], 2, "--run cannot go with --static"),
        (["--run", "--root", "/"], 2, "--run cannot go with --root"),
        (["--expect-gpus", "2", "--static"], 2, "--expect-gpus cannot go with --static"),
        (["--deadline", "soon"], 2, "--deadline takes a whole number"),
        (["--backend", "cudo"], 2, "did you mean 'cuda'"),
        (["--backend", "opencl"], 2, "cannot examine OpenCL devices"),
        (["--timeout", "0"], 2, "--timeout takes a whole number"),
        (["--root", "/nowhere"], 1, "/nowhere is not a directory"),
    ],
)
def test_wrong_usage(arguments, status, message):
    assert message in urpack("doctor", *arguments, status=status).stderr
