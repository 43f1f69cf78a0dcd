"""Each way for the GPU to go missing. Where it can, a test holds doctor against Intel's sycl-ls."""

import json
import re
import shutil

import pytest

from support import BUILD, SANITIZED, URPACK, conda_prefix, faults, run
from support.libraries import library, loader
from support.machine import (
    FILE,
    SONAME,
    build_driver,
    checks,
    findings,
    link,
    provenance,
    share,
    stubs,
    write,
)


def versioned(path, version, *exports, code=""):
    """A library whose symbols have a version."""
    script = write(path.parent / "versions", f"{version} {{ global: *; }};")
    return library(path, exports=exports, code=code, flags=[f"-Wl,--version-script={script}"])


def rebuild_adapter(machine, **options):
    machine.place(machine.parts.build_adapter(machine.top / "new" / FILE, **options))


class TestAdapter:
    def test_no_oneapi(self, machine):
        machine.path = [machine.driver]
        machine.diagnose("oneapi-missing", "/opt/intel/oneapi")
        machine.diagnose("oneapi-missing", "/nowhere", arguments=["--oneapi-root", "/nowhere"])

    def test_none_was_installed(self, machine):
        machine.remove_adapter()
        remedy = machine.diagnose("adapter-missing", machine.lib)["remedy"]
        assert "oneapi-ur-cuda-2025.3" in remedy and "--prefix" in remedy

    def test_only_the_long_name_was_copied(self, machine):
        (machine.lib / SONAME).unlink()
        machine.cure("adapter-missing", FILE)

    def test_a_link_to_a_file_of_another_machine(self, machine):
        machine.remove_adapter()
        link(machine.lib / SONAME, "/usr/lib/server-only/adapter.so")
        machine.diagnose("adapter-missing", "/usr/lib/server-only/adapter.so")

    def test_the_unified_layout_lacks_the_link(self, machine):
        unified = machine.root / "2025.3/lib"
        for path in machine.lib.iterdir():
            if not path.match("*[-_]cuda*"):
                link(unified / path.name, f"../../compiler/2025.3/lib/{path.name}")
        assert checks(machine.doctor(), "warning") == ["unified-layout"]
        machine.path[0] = unified
        machine.cure("unified-layout", unified)

    def test_latest_moved_to_a_release_with_no_adapter(self, machine):
        newer = loader(machine.root / "compiler/2026.1/lib", tables=["Adapter"]).parent
        link(machine.root / "compiler/latest", "2026.1")
        (finding,) = findings(machine.doctor(), "warning")
        assert finding["check"] == "latest-release" and "oneAPI 2026.1" in finding["cause"]
        machine.path[0] = newer
        machine.diagnose("adapter-missing", "oneAPI 2026.1 has no", "one for oneAPI 2025.3")

    @pytest.mark.parametrize("release", ["2026.1", "2031.4"], ids=["known", "unknown"])
    def test_a_release_with_no_adapter_is_named_with_its_package(self, machine, release):
        package = f"oneapi-ur-cuda-{release}"
        newer = loader(machine.root / f"compiler/{release}/lib", release, ["Adapter"]).parent
        report = machine.doctor()
        (finding,) = findings(report, "warning")
        assert finding["check"] == "latest-release" and package in finding["remedy"]
        assert package in [runtime["package"] for runtime in report["runtimes"]]
        machine.path[0] = newer
        assert f"the package {package} " in machine.diagnose("adapter-missing")["remedy"]

    def test_an_older_release_with_no_adapter_is_named_but_is_no_fault(self, machine):
        loader(machine.root / "compiler/2025.2/lib", "2025.2")
        loader(machine.root / "compiler/2025.1/lib", "2025.1", ["Global"])
        printed = machine.run(URPACK, "doctor").stdout
        assert "2025.2, with no adapter (its package is oneapi-ur-cuda-2025.2)" in printed
        assert "oneapi-ur-cuda-2025.1" not in printed and "warning" not in printed

    @pytest.mark.parametrize(
        "damage",
        [
            lambda image: b"",
            lambda image: b"<html>404</html>" * 9,
            lambda image: image[: len(image) // 2],
            lambda image: image[:18] + b"\xb7" + image[19:],
            lambda image: image.replace(b"urGet", b"myGet"),
        ],
        ids=["empty", "page", "cut", "aarch64", "no-adapter"],
    )
    def test_damaged(self, machine, damage):
        write(machine.lib / FILE, damage((machine.lib / FILE).read_bytes()))
        machine.diagnose("adapter-damaged", "libur_adapter_cuda")
        assert machine.gpus_in_sycl_ls() == 0

    def test_changed_since_it_was_placed(self, machine):
        write(machine.lib / FILE, (machine.lib / FILE).read_bytes() + b"\0", 0o755)
        assert checks(machine.doctor(), "warning") == ["adapter-altered"]

    def test_copied_under_a_tight_umask(self, machine):
        (machine.lib / FILE).chmod(0o700)
        machine.heed("adapter-permissions")
        (machine.lib / FILE).chmod(0)
        machine.cure("adapter-permissions")

    def test_from_another_release(self, machine):
        machine.add_runtime("2025.2")
        machine.path.append(machine.root / "umf/0.11/lib")
        machine.place(machine.parts.adapter("2025.2"), receipt=False)
        machine.diagnose("adapter-release", "built for oneAPI 2025.2", "that of oneAPI 2025.3")
        assert machine.gpus_in_sycl_ls() == 0

    @pytest.mark.parametrize("through", ["search path", "both", "force"])
    def test_a_module_of_another_release_is_still_loaded(self, machine, through):
        machine.add_runtime("2025.2")
        machine.path.append(machine.root / "umf/0.11/lib")
        link(machine.root / "compiler/latest", "2025.3")
        old = machine.place(machine.parts.adapter("2025.2"), machine.top / "old", receipt=False)
        if through in ("search path", "both"):
            machine.env["UR_ADAPTERS_SEARCH_PATH"] = old
        if through == "both":
            machine.path.insert(0, old)
        if through == "force":
            machine.env["UR_ADAPTERS_FORCE_LOAD"] = old / FILE
        machine.cure("adapter-release", old)

    def test_equal_tables_do_not_excuse_another_release(self, machine):
        machine.place(machine.parts.adapter(), release="2026.0")
        machine.diagnose("adapter-release", "built for oneAPI 2026.0")

    def test_the_loader_was_overwritten(self, machine):
        (machine.lib / "libur_loader.so.0.12.0").unlink()
        loader(machine.lib, signed=False)
        machine.diagnose("loader-replaced", "not Intel's build")

    def test_the_loader_is_of_another_release(self, machine):
        name = "libur_loader.so.0.12.0"
        write(machine.lib / name, (machine.add_runtime("2025.2") / name).read_bytes())
        machine.diagnose("loader-replaced", "came with oneAPI 2025.3", "that of oneAPI 2025.2")


class TestLibraries:
    @pytest.mark.parametrize("part, name", [("umf", "libumf.so.1"), ("tcm", "libhwloc.so.15")])
    def test_a_module_leaves_one_off_the_path(self, machine, part, name):
        machine.path.remove(getattr(machine, part))
        machine.cure("library-missing", f"needs {name}")

    def test_umf_is_not_installed(self, machine):
        shutil.rmtree(machine.umf)
        assert machine.diagnose("library-missing", "libumf.so.1")["remedy"].endswith(
            "oneapi-umf-1.0"
        )

    def test_one_may_not_be_read(self, machine):
        hwloc = machine.tcm / "libhwloc.so.15"
        write(hwloc, hwloc.read_bytes(), mode=0)
        machine.cure("library-missing", hwloc.name)

    def test_one_is_damaged(self, machine):
        write(machine.tcm / "libhwloc.so.15", "junk")
        machine.diagnose("library-missing", "libhwloc.so.15 cannot be loaded")

    def test_cupti_from_the_build_host(self, machine):
        cupti = library(machine.top / "builder/libcupti.so.12")
        rebuild_adapter(machine, links=[cupti], flags=[f"-Wl,-rpath,{cupti.parent}"])
        assert findings(machine.doctor("--static")) == []
        cupti.unlink()
        assert "urpack build" in machine.diagnose("library-missing", "libcupti.so.12")["remedy"]

    @pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
    def test_only_an_rpath_serves_the_libraries_further_down(self, machine, tags):
        inner = library(machine.lib / "private/libinner.so")
        outer = library(machine.lib / "private/libouter.so", links=[inner])
        rebuild_adapter(machine, links=[outer], flags=[f"-Wl,{tags},-rpath,${{ORIGIN}}/private"])
        hidden = tags == "--enable-new-dtags"
        assert (
            checks(machine.doctor("--static", status=int(hidden))) == ["library-missing"] * hidden
        )
        assert machine.gpus_in_sycl_ls() == 1 - hidden

    def test_an_older_libstdcxx_wins(self, machine):
        newer = versioned(machine.top / "gcc/libstdc++.so.6", "GLIBCXX_3.4.99", "novelty")
        rebuild_adapter(machine, links=[newer], imports=["novelty"])
        system = run("gcc", "-print-file-name=libstdc++.so.6").stdout.strip()
        old = link(machine.top / "anaconda/lib/libstdc++.so.6", system)
        machine.path.insert(0, old.parent)
        finding = machine.diagnose("library-version", "GLIBCXX_3.4.99", old)
        assert (
            "export LD_LIBRARY_PATH=" in finding["remedy"] and "anaconda" not in finding["remedy"]
        )
        assert machine.gpus_in_sycl_ls() == 0
        del machine.path[0]
        machine.env["LD_PRELOAD"] = old
        assert machine.diagnose("library-version", old)["remedy"] == "unset LD_PRELOAD"

    @pytest.mark.parametrize("through", ["LD_LIBRARY_PATH", "LD_PRELOAD"])
    def test_an_older_library_that_wins_is_taken_away(self, machine, through):
        needed = versioned(machine.top / "gcc/libextra.so.1", "EXTRA_2", "novelty")
        rebuild_adapter(machine, links=[needed], imports=["novelty"])
        old = versioned(machine.top / "anaconda/libextra.so.1", "EXTRA_1", "novelty")
        machine.path.append(needed.parent)
        if through == "LD_PRELOAD":
            machine.env[through] = old
        else:
            machine.path.insert(0, old.parent)
        machine.cure("library-version", old)

    def test_a_libstdcxx_too_old_for_urpack_itself(self, machine):
        old = versioned(machine.top / "old/libstdc++.so.6", "GLIBCXX_3.4", "relic")
        path = ":".join(map(str, [old.parent, *machine.path]))
        machine.diagnose("library-version", old, arguments=["--library-path", path])

    def test_built_against_a_newer_umf(self, machine):
        newer = versioned(machine.top / "umf/libumf.so.1", "UMF_1.9", "umfNovelty")
        machine.place(
            machine.parts.build_adapter(machine.top / FILE, umf=newer, imports=["umfNovelty"])
        )
        machine.diagnose("library-version", "UMF_1.9", machine.umf / "libumf.so.1")
        assert machine.gpus_in_sycl_ls() == 0

    def test_built_against_a_umf_with_other_functions(self, machine):
        rebuild_adapter(machine, imports=["umfNovelty"])
        machine.diagnose("library-symbols", "umfNovelty", machine.umf / "libumf.so.1")

    def test_a_umf_without_the_cuda_provider(self, machine):
        names = run("nm", "-Duj", machine.lib / FILE).stdout.split()
        names = [name.split("@")[0] for name in names if name.startswith("umf")]
        other = versioned(
            machine.top / "other/libumf.so.1",
            "UMF_1.0",
            *names,
            code="#include <stdlib.h>\nvoid *umfBaseAlloc(void) { return malloc(1); }\n",
        )
        machine.path.insert(0, other.parent)
        machine.diagnose("umf-provider", other, arguments=["--static"])
        machine.cure("umf-provider", other)

    @pytest.mark.parametrize("cuda", ["cuda-12.4", "cuda-13.1"])
    def test_stubs_on_the_path(self, machine, cuda):
        machine.path.insert(0, stubs(cuda))
        assert checks(machine.doctor(status=1)) == ["stub-library"]
        machine.cure("stub-library", stubs(cuda) / "libcuda.so")

    def test_stubs_behind_the_driver_do_no_harm(self, machine):
        machine.path.append(stubs())
        assert findings(machine.doctor("--static")) == [] and machine.gpus_in_sycl_ls() == 1

    def test_a_stub_left_from_an_image_build(self, machine):
        stub = write(machine.top / "lib/libcuda.so.1", (stubs() / "libcuda.so").read_bytes())
        machine.path.insert(0, stub.parent)
        assert checks(machine.doctor(status=1)) == ["stub-library"]
        assert machine.diagnose("stub-library", stub)["remedy"] == f"rm {stub} && ldconfig"
        machine.own_etc()
        machine.cure("stub-library", stub)

    def test_no_plain_libcuda(self, machine):
        (machine.driver / "libcuda.so").unlink()
        machine.cure("libcuda-link", "UMF opens the driver as libcuda.so")

    def test_no_plain_libcuda_where_only_the_linkers_cache_knows_the_driver(self, machine):
        (machine.driver / "libcuda.so").unlink()
        machine.path.remove(machine.driver)
        write(machine.own_etc() / "ld.so.conf", f"{machine.driver}\n")
        machine.apply("ldconfig")
        machine.cure("libcuda-link", "UMF opens the driver as libcuda.so")

    def test_plain_libcuda_is_a_copy_as_in_wsl(self, machine):
        write(machine.driver / "libcuda.so", (machine.driver / "libcuda.so.1").read_bytes())
        machine.cure("libcuda-link", "another file")


class TestEnvironment:
    @pytest.mark.parametrize(
        "name, value, check",
        [
            ("ONEAPI_DEVICE_SELECTOR", "level_zero:gpu", "device-selector"),
            ("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl", "device-allowlist"),
            ("UR_ADAPTERS_FORCE_LOAD", "/opt/libur_adapter_level_zero.so.0", "force-load"),
            ("CUDA_VISIBLE_DEVICES", "", "visible-devices"),
            ("CUDA_VISIBLE_DEVICES", "3", "visible-devices"),
            ("UR_CUDA_MAX_LOCAL_MEM_SIZE", "max", "local-memory"),
        ],
    )
    def test_a_variable_hides_the_gpu(self, machine, name, value, check):
        machine.env[name] = value
        machine.cure(check, name)

    def test_one_bad_limit_on_local_memory_hides_another(self, machine):
        machine.env |= {"UR_CUDA_MAX_LOCAL_MEM_SIZE": "0", "SYCL_PI_CUDA_MAX_LOCAL_MEM_SIZE": "max"}
        machine.cure("local-memory", "SYCL_PI_CUDA_MAX_LOCAL_MEM_SIZE")

    @pytest.mark.slow
    @pytest.mark.parametrize(
        "name, check, values",
        [
            (
                "ONEAPI_DEVICE_SELECTOR",
                "device-selector",
                [
                    "",
                    "cuda:*",
                    "CUDA:GPU",
                    "cuda",
                    "cuda:1",
                    "cuda:2",
                    "*:cpu",
                    "*:gpu",
                    "!cuda:*",
                    "!*:cpu",
                    "*:*;!cuda:0",
                    "nvidia:*;cuda:*",
                    "opencl:*; cuda:*",
                    "cuda:0.0",
                    "cuda:0, 1",
                    "cuda:foo,0",
                    "cuda:*;",
                ],
            ),
            (
                "SYCL_DEVICE_ALLOWLIST",
                "device-allowlist",
                [
                    "",
                    "junk",
                    "BackendName:cuda",
                    "DeviceType:cpu|DeviceVendorId:0x10de",
                    "DeviceName:{{Intel.*|AMD.*}}",
                    "DeviceName:{{Intel.*|Mock.*}}",
                    "DeviceName:{{",
                ],
            ),
        ],
        ids=["selector", "allowlist"],
    )
    def test_filters_are_read_as_libsycl_reads_them(self, machine, name, check, values):
        machine.env["MOCK_GPUS"] = "80,90"
        for machine.env[name] in values:
            hidden = machine.gpus_in_sycl_ls() == 0
            assert checks(machine.doctor(status=int(hidden))) == [check] * hidden, machine.env

    def test_a_filter_in_a_configuration_file(self, machine):
        file = write(machine.top / "site.conf", "# site\nONEAPI_DEVICE_SELECTOR=opencl:*\n")
        machine.env["SYCL_CONFIG_FILE_NAME"] = file
        machine.cure("device-selector", file)

    def test_a_search_path_with_colons(self, machine):
        machine.remove_adapter()
        own = machine.place(machine.parts.adapter(), machine.top / "own")
        machine.env["UR_ADAPTERS_SEARCH_PATH"] = f"{own}:/usr/lib"
        machine.cure("search-path")

    def test_the_adapter_may_be_forced(self, machine):
        own = machine.place(machine.parts.adapter(), machine.top / "own")
        machine.env["UR_ADAPTERS_FORCE_LOAD"] = own / FILE
        for arguments in [], ["--static"]:
            report = machine.doctor(*arguments)
            assert findings(report) == []
            assert report["runtimes"][0]["adapter"]["path"] == str(own / FILE)


class TestDriver:
    def test_a_login_node(self, machine):
        machine.path.remove(machine.driver)
        report = machine.doctor(status=3)
        assert (report["status"], report["run"]["answer"]) == ("no-gpu", "no-gpu")
        assert checks(report) == checks(report, "note") == ["no-driver"]
        machine.doctor("--static")

    def test_a_fault_on_a_login_node_is_still_a_failure(self, machine):
        machine.path = [machine.lib, machine.umf]
        machine.diagnose("library-missing", "libhwloc")

    def test_a_container_that_was_not_given_the_driver(self, machine):
        machine.path.remove(machine.driver)
        machine.add_pci_gpu("nvidia", "580.95.05")
        (finding,) = findings(machine.doctor(status=3), "warning")
        assert finding["check"] == "no-driver" and "--gpus all" in finding["remedy"]

    @pytest.mark.parametrize(
        "gpu, words",
        [
            (None, "has no NVIDIA GPU"),
            ({"driver": "nouveau"}, "nouveau holds the GPU"),
            ({}, "module is not loaded"),
            ({"driver": "nvidia", "module": "580.95.05"}, "MIG"),
        ],
    )
    def test_a_driver_with_no_gpu(self, machine, gpu, words):
        machine.env = {"CUDA_VISIBLE_DEVICES": ""}
        if gpu is not None:
            machine.add_pci_gpu(**gpu)
        (finding,) = findings(machine.doctor(status=3))
        assert finding["check"] == "no-gpu" and words in finding["cause"]

    def test_a_device_file_of_another_group(self, machine):
        machine.env = {}
        machine.mounts["/dev/nvidiactl"] = write(machine.top / "nvidiactl", "", mode=0)
        machine.apply(machine.diagnose("device-files", "/dev/nvidiactl")["remedy"])
        assert checks(machine.doctor(status=3)) == ["no-gpu"]

    def test_the_libraries_are_off_the_path(self, machine):
        machine.path.remove(machine.driver)
        machine.mounts["/usr/local/nvidia/lib64"] = machine.driver
        machine.cure("driver-path", "/usr/local/nvidia/lib64/libcuda.so.1")

    def test_no_nvml(self, machine):
        (machine.driver / "libnvidia-ml.so.1").unlink()
        assert "compute,utility" in machine.diagnose("driver-incomplete", "libnvidia-ml")["remedy"]
        assert machine.gpus_in_sycl_ls() == 0

    def test_older_than_the_adapter(self, machine):
        machine.remove_adapter()
        own = machine.place(machine.parts.adapter(), machine.top / "own/lib", receipt=False)
        provenance(own.parent / "provenance.json", own / FILE)
        machine.path[-1:] = [own, build_driver(machine.top / "old", without=["cuDeviceGetUuid_v2"])]
        assert "525" in machine.diagnose("driver-symbols", "lacks cuDeviceGetUuid_v2")["remedy"]
        assert machine.gpus_in_sycl_ls() == 0

    @pytest.mark.slow
    @pytest.mark.parametrize(
        "names, tool",
        [
            ("SYSTEM_NOT_READY", "nvidia-fabricmanager"),
            ("SYSTEM_DRIVER_MISMATCH", "reboot"),
            (r"MPS_\w+", "mps"),
            ("UNKNOWN", "nvidia-modprobe"),
            ("ECC_UNCORRECTABLE|NOT_SUPPORTED|CDP_NOT_SUPPORTED|OUT_OF_MEMORY", "dmesg"),
        ],
    )
    def test_errors_are_explained_by_their_meaning_in_nvidias_header(self, machine, names, tool):
        header = conda_prefix("cuda-13.1") / "targets/x86_64-linux/include/cuda.h"
        codes = re.findall(rf"CUDA_ERROR_(?:{names}) += (\d+)", header.read_text())
        assert codes
        for code in codes:
            machine.env["MOCK_ERROR"] = code
            assert tool in machine.diagnose("driver-start", f"cuInit gave {code},")["remedy"]

    def test_a_limit_on_address_space(self, machine):
        # AddressSanitizer needs more address space, and the program for nodes never has it.
        program = BUILD / "node/bin/oneapi-ur" if SANITIZED else URPACK

        def doctor_after(commands, status):
            line = f'{commands}; "$0" doctor --json'
            return findings(
                json.loads(machine.run("sh", "-c", line, program, status=status).stdout)
            )

        machine.env["MOCK_FAULT"] = "reserve"
        (soft,) = doctor_after("ulimit -S -v 8000000", 1)
        assert doctor_after(f"ulimit -S -v 8000000; {soft['remedy']}", 0) == []
        (hard,) = doctor_after("ulimit -v 8000000", 1)
        assert hard["check"] == "driver-start" and "hard limit" in hard["remedy"]

    def test_compatibility_libraries_on_a_gpu_that_has_none(self, machine):
        machine.env["MOCK_ERROR"] = 804
        machine.add_pci_gpu("nvidia", "535.161.08")
        machine.path.insert(
            0, shutil.copytree(machine.driver, machine.top / "compat", symlinks=True)
        )
        remedy = machine.diagnose("driver-start", "580.95.05", "535.161.08")["remedy"]
        assert remedy.startswith("export LD_LIBRARY_PATH=") and "/compat" not in remedy
        machine.apply(remedy)
        assert machine.doctor("--static")["driver"]["library"] == f"{machine.driver}/libcuda.so.1"

    def test_prohibited_mode(self, machine):
        machine.env["MOCK_FAULT"] = "prohibited"
        machine.diagnose("compute-mode", "GPU 0")

    @pytest.mark.parametrize(
        "fault, check, words",
        [
            ("init-crash", "driver-crash", "crashed (Aborted), in cuInit"),
            ("context-crash", "gpu-state", "crashed (Aborted), in cuDevicePrimaryCtxRetain"),
            ("context-full", "gpu-state", "GPU 0 has no free memory"),
        ],
    )
    def test_a_crash_is_survived(self, machine, fault, check, words):
        machine.env["MOCK_FAULT"] = fault
        machine.diagnose(check, words)

    def test_nvml_crashes_as_it_is_loaded(self, machine):
        (machine.driver / "libnvidia-ml.so.1").unlink()
        library(
            machine.driver / "libnvidia-ml.so.1",
            exports=["nvmlInit_v2"],
            code="__attribute__((constructor)) static void crash(void) { __builtin_abort(); }",
        )
        machine.diagnose("adapter-load", "crashed (Aborted), in sycl::device::get_devices")

    @pytest.mark.parametrize(
        "fault, step", [("init-hang", "cuInit"), ("context-hang", "cuDevicePrimaryCtxRetain")]
    )
    def test_a_hang_ends_and_leaves_no_process(self, machine, fault, step):
        machine.env["MOCK_FAULT"] = fault
        outcome = faults.inject([URPACK, "doctor", "--timeout", "3"], env=machine.environment())
        assert outcome.returncode == 1 and f"no answer in 3 s, in {step}" in outcome.stdout

    def test_the_child_cannot_start(self, machine):
        broken = write(machine.top / "broken/libjansson.so.4", "junk").parent
        path = ":".join(map(str, [broken, *machine.path]))
        finding = machine.diagnose("probe-start", "libjansson", arguments=["--library-path", path])
        machine.run("sh", "-c", f"{URPACK.parent}/{finding['remedy']} --library-path {path}")


def copy_of_driver(machine, directory, reads):
    """A driver that reads another variable than one of the mock's: { old name: new name }."""
    image = (machine.driver / "libcuda.so.1").read_bytes()
    for old, new in reads.items():
        image = image.replace(old.encode(), new.encode())
    write(directory / "libcuda.so.1", image)
    link(directory / "libcuda.so", "libcuda.so.1")
    return directory / "libcuda.so.1"


class TestOneDriverHidesAnother:
    BLIND = {"MOCK_GPUS": "NONE_GPUS"}

    def test_in_a_directory_of_its_own(self, machine):
        blind = copy_of_driver(machine, machine.top / "old", self.BLIND)
        machine.path.insert(0, blind.parent)
        machine.cure("driver-shadowed", blind, machine.driver / "libcuda.so.1")
        assert str(blind.parent) not in machine.path

    def test_in_a_directory_that_programs_need(self, machine):
        blind = copy_of_driver(machine, machine.tcm, self.BLIND)
        machine.cure("driver-shadowed", blind)

    def test_the_one_that_works_is_off_the_path_as_in_wsl(self, machine):
        blind = copy_of_driver(machine, machine.top / "system", self.BLIND)
        shutil.copy(machine.driver / "libnvidia-ml.so.1", blind.parent)
        machine.path[-1] = blind.parent
        machine.mounts["/usr/local/nvidia/lib64"] = machine.driver
        machine.cure("driver-shadowed", blind, "/usr/local/nvidia/lib64/libcuda.so.1")

    def test_both_lie_in_directories_that_programs_need(self, machine):
        machine.path.remove(machine.driver)
        share(machine.driver, machine.tcm)
        blind = copy_of_driver(machine, machine.umf, self.BLIND)
        machine.apply(machine.diagnose("driver-shadowed", blind)["remedy"])
        machine.cure("libcuda-link")

    def test_a_stale_copy_needs_no_reboot(self, machine):
        stale = copy_of_driver(machine, machine.top / "old", {"MOCK_ERROR": "COPY_ERROR"})
        machine.env["COPY_ERROR"] = 803
        machine.path.insert(0, stale.parent)
        machine.cure("driver-start", stale, machine.driver / "libcuda.so.1")

    def test_two_that_see_nothing_are_a_login_node(self, machine):
        machine.path.insert(0, copy_of_driver(machine, machine.top / "old", {}).parent)
        machine.env = {}
        assert checks(machine.doctor(status=3)) == ["no-gpu"]


class TestSomethingStandsBetween:
    BYSTANDERS = {f"CUDA_{name}": "1" for name in ("A", "HOME", "MODULE_LOADING", "Z")}

    @pytest.fixture
    def hook(self, machine):
        code = "int cuInit(unsigned flags) { return 999; }"
        return library(machine.top / "hook/libhook.so", code=code)

    def test_a_preloaded_library_takes_the_adapters_calls(self, machine, hook):
        machine.env |= {**self.BYSTANDERS, "LD_PRELOAD": hook}
        machine.cure("interference", f"LD_PRELOAD='{hook}' comes")
        assert self.BYSTANDERS.items() <= machine.env.items()

    def test_a_tool_that_the_driver_loads_crashes(self, machine):
        code = "__attribute__((constructor)) static void crash(void) { __builtin_abort(); }"
        tool = library(machine.top / "libtool.so", code=code)
        machine.env |= {**self.BYSTANDERS, "CUDA_INJECTION64_PATH": tool}
        assert checks(machine.doctor(status=1)) == ["interference"]
        machine.cure("interference", tool)
        assert self.BYSTANDERS.items() <= machine.env.items()

    def test_every_program_of_the_machine_preloads_it(self, machine, hook):
        preload = write(machine.own_etc() / "ld.so.preload", f"# hooks\n{hook}\n")
        assert machine.gpus_in_sycl_ls() == 0
        machine.cure("interference", hook)
        assert preload.read_text().split() == ["#", "hooks"]

    def test_a_bystander_is_not_blamed(self, machine):
        idle = library(machine.top / "libidle.so", exports=["idle"])
        machine.env |= {**self.BYSTANDERS, "LD_PRELOAD": idle, "MOCK_FAULT": "context-full"}
        assert checks(machine.doctor(status=1)) == ["gpu-state"]


def test_the_first_fix_each_time_heals_a_machine_with_many_faults(machine):
    (machine.lib / SONAME).unlink()
    (machine.driver / "libcuda.so").unlink()
    machine.path = [stubs(), machine.lib, machine.tcm, machine.driver]
    machine.env |= {
        "ONEAPI_DEVICE_SELECTOR": "opencl:*",
        "CUDA_VISIBLE_DEVICES": "",
        "UR_CUDA_MAX_LOCAL_MEM_SIZE": "0",
    }
    for check in (
        "stub-library",
        "visible-devices",
        "local-memory",
        "adapter-missing",
        "library-missing",
        "libcuda-link",
        "device-selector",
    ):
        assert machine.gpus_in_sycl_ls() == 0
        machine.apply(machine.diagnose(check)["remedy"])
    assert findings(machine.doctor()) == [] and machine.gpus_in_sycl_ls() == 1
