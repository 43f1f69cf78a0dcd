"""doctor for the HIP backend: Intel's real loader on a mock of ROCm. No AMD GPU is involved."""

import json
import os
import shutil

import pytest

from support import URPACK, conda_prefix, need, run
from support.libraries import library, table_symbols, tables_of
from support.machine import (
    HERE,
    MOCK_TABLES,
    Machine,
    checks,
    examined,
    findings,
    interface_of,
    link,
    script,
    share,
    write,
)

SONAME = "libur_adapter_hip.so.0"
# The mock CUDA adapter becomes one for HIP, which takes no memory from UMF.
AS_HIP = {
    "cuInit": "hipInit",
    "cuDeviceGetCount": "hipGetDeviceCount",
    "cuDevicePrimaryCtxRetain": "hipDevicePrimaryCtxRetain",
    "BACKEND_CUDA": "4",
    "UR_CUDA_": "UR_HIP_",
    "0x10de": "0x1002",
}
NO_UMF = "".join(
    f"int umfCUDAMemoryProviderParams{name}(void) {{ return 0; }}\n"
    for name in ("Create", "SetContext", "SetMemoryType", "SetDevice")
) + (
    'int umfMemoryProviderCreate(void) { return 0; }\nconst void *umfCUDAMemoryProviderOps(void) { return ""; }\n'
)


def build_rocm(directory, major):
    hsa = library(directory / "libhsa-runtime64.so.1", exports=["hsa_init"])
    real = library(
        directory / f"libamdhip64.so.{major}.4.{major}0403",
        soname=f"libamdhip64.so.{major}",
        code=(HERE / "mock_hip.c").read_text(),
        links=[hsa],
        flags=[f"-DROCM_MAJOR={major}", "-Wl,-rpath,$ORIGIN"],
    )
    link(directory / f"libamdhip64.so.{major}", real.name)
    return directory


@pytest.fixture(scope="module")
def amd_parts(tmp_path_factory):
    """The libraries of ROCm 6 in lib/, and an adapter that was built for them."""
    top = tmp_path_factory.mktemp("amd")
    code = (HERE / "mock_adapter.c").read_text()
    for old, new in AS_HIP.items():
        code = code.replace(old, new)
    library(
        top / SONAME,
        exports=table_symbols(set(tables_of("2025.3")) - MOCK_TABLES),
        links=[write(top / "no_umf.c", NO_UMF), build_rocm(top / "lib", 6) / "libamdhip64.so.6"],
        code=code,
        flags=interface_of("2025.3"),
    )
    return top


def add_amd(machine, amd_parts):
    machine.rocm = share(amd_parts / "lib", machine.top / "rocm/lib")
    machine.path.append(machine.rocm)
    machine.env["MOCK_AMD_GPUS"] = "gfx90a:sramecc+:xnack-"
    shutil.copy(amd_parts / SONAME, machine.lib)


def add_amd_gpu(machine, driver="amdgpu"):
    """An MI300 is a processing accelerator to PCI, and no display controller."""
    return machine.add_pci_gpu(driver, vendor="0x1002", kind="0x120000")


@pytest.fixture
def node(parts, amd_parts, tmp_path):
    """Has one AMD GPU and the HIP adapter, and nothing of NVIDIA's."""
    machine = Machine(parts, tmp_path)
    machine.backend, machine.env = "hip", {}
    machine.remove_adapter()
    machine.path.remove(machine.driver)
    add_amd(machine, amd_parts)
    return machine


def test_a_healthy_node(node):
    node.env["MOCK_AMD_GPUS"] = "gfx90a:xnack-,gfx90a,gfx942:sramecc+,gfx940"
    assert node.run(URPACK, "doctor").stdout.splitlines()[1:7] == [
        f"Adapter      {node.lib / SONAME}, not from a urpack package",
        "Driver       6.4.60403, with HIP 6.4",
        "GPU          2 x Mock gfx0 GPU, gfx90a (-fsycl-targets=amd_gpu_gfx90a)",
        "GPU          1 x Mock gfx0 GPU, gfx942 (-fsycl-targets=amd_gpu_gfx942)",
        "GPU          1 x Mock gfx0 GPU, gfx940 (icpx has no target for it)",
        "Can run:     yes; the adapter starts on 4 GPUs",
    ]
    assert node.gpus_in_sycl_ls() == 4
    report = node.doctor()
    assert (report["backend"], findings(report)) == ("hip", [])
    assert report["driver"] == {
        "library": str(node.rocm / "libamdhip64.so.6"),
        "version": "6.4.60403",
        "cuda_version": None,
        "hip_version": "6.4",
    }


def test_no_adapter_with_rocm_5(node):
    (node.lib / SONAME).unlink()
    node.path[-1] = build_rocm(node.top / "rocm-5/lib", 5)
    report = node.doctor(status=1)
    assert (checks(report), report["gpus"][0]["arch"]) == (["adapter-missing"], "gfx90a")
    assert "oneapi-ur-hip-2025.3" in findings(report)[0]["remedy"]
    del node.env["MOCK_AMD_GPUS"]
    assert checks(node.doctor(status=1)) == ["adapter-missing", "no-gpu"]


def test_rocm_is_off_the_library_path(node):
    node.path.remove(node.rocm)
    node.env["ROCM_PATH"] = node.rocm.parent
    node.cure("driver-path", node.rocm / "libamdhip64.so.6")


def test_rocm_is_of_another_major_version(node):
    node.path[-1] = build_rocm(node.top / "rocm-7/lib", 7)
    assert node.gpus_in_sycl_ls() == 0
    assert checks(node.doctor(status=1)) == ["driver-version"]
    finding = node.diagnose("driver-version", "for ROCm 6", "has ROCm 7", arguments=["--static"])
    assert finding["remedy"].startswith("install ROCm 6")
    node.env["ROCM_PATH"] = node.rocm.parent
    node.cure("driver-path")


def test_an_image_with_rocm_in_opt(node):
    share(node.rocm, node.top / "opt/rocm-6.4.3/lib")
    (finding,) = [
        finding
        for finding in findings(node.doctor("--root", node.top, status=1))
        if finding["check"] == "driver-path"
    ]
    assert finding["remedy"] == "export LD_LIBRARY_PATH=/opt/rocm-6.4.3/lib"


@pytest.mark.parametrize("place", ["core", "core-7.14"])
def test_rocm_in_the_layout_of_its_core_sdk(node, place):
    node.path.remove(node.rocm)
    share(node.rocm, node.top / f"opt/rocm/{place}/lib")
    remedies = [each["remedy"] for each in findings(node.doctor("--root", node.top, status=1))]
    assert f"export LD_LIBRARY_PATH=/opt/rocm/{place}/lib" in remedies


def test_an_override_of_the_architecture_is_named(node):
    node.env["HSA_OVERRIDE_GFX_VERSION"] = "10.3.0"
    (finding,) = findings(node.doctor())
    assert (finding["check"], finding["severity"]) == ("arch-override", "warning")
    assert finding["cause"].endswith("='10.3.0' makes ROCm take GPU 0, a gfx90a, for a gfx1030")
    for node.env["MOCK_AMD_GPUS"], notes in ("gfx1031", ["arch-override"]), ("gfx1030", []):
        report = node.doctor()
        assert checks(report) == checks(report, "note") == notes
    node.env["MOCK_AMD_GPUS"] = "gfx90a"
    node.heed("arch-override")


def test_a_full_gpu(node):
    node.env["MOCK_FULL"] = node.env["MOCK_AMD_GPUS"]
    (gpu,) = node.doctor("--expect-gpus", "1", status=1)["gpus"]
    assert (gpu["uuid"], gpu["state"], gpu["error"]) == ("GPU-" + "a" * 16, "full", 2)


def test_the_hsa_runtime_is_missing(node, amd_parts):
    (node.rocm / "libhsa-runtime64.so.1").unlink()
    node.diagnose("driver-incomplete", "libhsa-runtime64.so.1")
    node.env["ROCM_PATH"] = share(amd_parts / "lib", node.top / "whole/lib").parent
    node.cure("driver-incomplete")


@pytest.mark.parametrize(
    "name, value, check",
    [
        ("ROCR_VISIBLE_DEVICES", "", "visible-devices"),
        ("HIP_VISIBLE_DEVICES", "-1", "visible-devices"),
        ("CUDA_VISIBLE_DEVICES", "7", "visible-devices"),
        ("GPU_DEVICE_ORDINAL", "7", "visible-devices"),
        ("ONEAPI_DEVICE_SELECTOR", "cuda:*", "device-selector"),
        ("SYCL_DEVICE_ALLOWLIST", "DeviceVendorId:0x10de", "device-allowlist"),
        ("UR_HIP_MAX_LOCAL_MEM_SIZE", "0", "local-memory"),
    ],
)
def test_a_variable_hides_the_gpu(node, name, value, check):
    harmless = {"ROCR_VISIBLE_DEVICES": "0", "ONEAPI_DEVICE_SELECTOR": "hip:*"}
    node.env |= {**harmless, name: value}
    node.cure(check, name)
    assert harmless.keys() - {name} <= node.env.keys()


@pytest.mark.parametrize("job", [{}, {"SLURM_JOB_ID": "7"}], ids=["shell", "job"])
def test_a_second_mask_counts_among_the_gpus_that_the_first_left(node, job):
    node.env |= {"MOCK_AMD_GPUS": "gfx90a,gfx90a,gfx90a,gfx90a", **job}
    node.env |= {"ROCR_VISIBLE_DEVICES": "1", "CUDA_VISIBLE_DEVICES": "1"}
    node.cure("visible-devices", "ROCR_VISIBLE_DEVICES='1'; without it ROCm has 1")
    assert node.gpus_in_sycl_ls() == 1


def test_the_fix_for_a_full_gpu_stays_within_cudas_mask(node):
    node.env |= {"MOCK_AMD_GPUS": "gfx906,gfx908,gfx90a,gfx942", "MOCK_FULL": "gfx90a"}
    node.env["CUDA_VISIBLE_DEVICES"] = "2,3"
    node.heed("gpu-state")
    assert [gpu["arch"] for gpu in node.doctor()["gpus"]] == ["gfx942"]


def test_it_does_not_start(node):
    node.env["MOCK_ERROR"] = 3
    assert "rocminfo" in node.diagnose("driver-start", "hipInit gave 3, hipErrorMock")["remedy"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a file of another group")
def test_joining_the_group_of_dev_kfd(node):
    need("usermod")
    etc, render = node.own_etc(), 61234
    write(etc / "group", f"root:x:0:\nrender:x:{render}:\n")
    kfd = node.mounts["/dev/kfd"] = write(node.top / "kfd", "", mode=0o660)
    os.chown(kfd, 1, render)
    remedy = node.diagnose("device-files", "/dev/kfd")["remedy"]
    run("sh", "-c", remedy.replace("usermod", f"usermod --prefix {node.top}"))
    groups = [
        int(line.split(":")[2])
        for line in (etc / "group").read_text().splitlines()
        if line.endswith(":root")
    ]
    logged_in_again = node.run(URPACK, "doctor", "--json", extra_groups=groups)
    assert findings(json.loads(logged_in_again.stdout)) == []

    write(etc / "group", "root:x:0:\n")
    assert f"--group-add {render}" in node.diagnose("device-files")["remedy"]

    # As a rootless container shows every group of the host.
    write(etc / "group", "root:x:0:\nnogroup:x:65534:\n")
    os.chown(kfd, 65534, 65534)
    remedy = node.diagnose("device-files")["remedy"]
    assert "keep-groups" in remedy and "nogroup" not in remedy


def test_only_the_render_nodes_of_amd_gpus_count(node):
    del node.env["MOCK_AMD_GPUS"]
    (add_amd_gpu(node) / "drm/renderD129").mkdir(parents=True)
    for number in 128, 129:
        node.mounts[f"/dev/dri/renderD{number}"] = write(node.top / f"node{number}", "", mode=0)
    assert node.diagnose("device-files")["cause"].endswith("open /dev/dri/renderD129")


@pytest.mark.parametrize(
    "driver, loaded, words",
    [
        ("vfio-pci", False, "vfio-pci holds the GPU in place of amdgpu"),
        (None, False, "amdgpu kernel module is not loaded"),
        ("amdgpu", True, "/dev/kfd"),
    ],
)
def test_a_gpu_on_the_bus_that_rocm_does_not_show(node, driver, loaded, words):
    del node.env["MOCK_AMD_GPUS"]
    add_amd_gpu(node, driver)
    if loaded:
        node.mounts["/sys/module/amdgpu/refcnt"] = write(node.top / "refcnt", "0\n")
    (finding,) = findings(node.doctor(status=3), "warning")
    assert finding["check"] == "no-gpu" and words in finding["cause"]


def test_a_login_node(node):
    node.path.remove(node.rocm)
    (finding,) = findings(node.doctor(status=3))
    assert finding["check"] == "no-driver" and "no AMD GPU" in finding["cause"]


class TestCompiling:
    @pytest.fixture
    def developer(self, node):
        node.env |= {
            "PATH": f"{node.top}/shim:/usr/bin:/bin",
            "ROCM_PATH": conda_prefix("rocm-6.4"),
        }
        script(node.top / "shim/icpx", "true")
        return node

    def test_with_the_device_libraries(self, developer):
        report = developer.doctor()
        assert (report["compile"]["answer"], findings(report)) == ("yes", [])
        assert report["toolkits"][0]["root"] == str(conda_prefix("rocm-6.4"))

    def test_without_them(self, developer):
        del developer.env["ROCM_PATH"]
        report = developer.doctor()
        assert (report["compile"]["answer"], checks(report)) == ("no", ["toolkit-missing"])

    def test_a_gpu_that_icpx_does_not_know(self, developer):
        developer.env["MOCK_AMD_GPUS"] = "gfx940"
        (finding,) = findings(developer.doctor())
        assert finding["check"] == "toolkit-version" and "gfx940" in finding["cause"]

    @pytest.mark.slow
    def test_the_real_compiler_builds_the_kernel_for_a_gpu_that_does_nothing(self, developer):
        developer.env["PATH"] = f"{conda_prefix('oneapi-2025.3')}/bin:/usr/bin:/bin"
        report = developer.doctor("--run", status=1)
        assert report["compile"]["answer"] == "yes" and checks(report) == ["kernel-run"]


class TestChoiceOfBackend:
    def test_one_tree_with_both_adapters_serves_each_kind_of_node(self, machine, amd_parts):
        add_amd(machine, amd_parts)
        assert machine.doctor()["backend"] == "cuda"
        add_amd_gpu(machine)
        assert machine.doctor()["backend"] == "hip"
        machine.add_pci_gpu("nvidia")
        report = machine.doctor()
        assert (report["backend"], checks(report)) == ("cuda", ["other-backend"])

        other = machine.run("sh", "-c", f"{URPACK.parent}/{findings(report)[0]['remedy']} --json")
        report = json.loads(other.stdout)
        assert (examined(report)["adapter"]["path"], findings(report)) == (
            str(machine.lib / SONAME),
            [],
        )

    def test_amd_graphics_change_nothing_for_the_cuda_adapter(self, machine):
        add_amd_gpu(machine)
        assert findings(machine.doctor()) == []
        machine.path.remove(machine.driver)
        report = machine.doctor(status=3)
        assert (report["backend"], checks(report)) == ("cuda", ["no-driver", "other-backend"])

    def test_with_no_adapter_the_gpu_decides(self, machine):
        machine.remove_adapter()
        add_amd_gpu(machine)
        assert machine.doctor(status=1)["backend"] == "hip"
        machine.add_pci_gpu("nvidia")
        assert machine.doctor(status=1)["backend"] == "cuda"
