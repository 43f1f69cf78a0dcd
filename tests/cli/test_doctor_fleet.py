"""doctor on nodes with several GPUs, as a health check, and with oneAPI on shared storage."""

import json
import os
import socket
from datetime import datetime, timezone

import pytest

from support import ENVIRONMENT, TOP, URPACK, run
from support.machine import checks, examined, findings, script, write
from support.packages import pack


@pytest.fixture
def node(machine):
    """Four GPUs, which its adapter starts when they are used."""
    machine.env = {"MOCK_GPUS": "80,80,80,80", "MOCK_LAZY": "1"}
    return machine


def test_busy_full_and_broken_are_told_apart(node):
    node.env["MOCK_STATES"] = "46,2,214,0"
    report = node.doctor()
    assert [(gpu["index"], gpu["state"], gpu["error"]) for gpu in report["gpus"]] == [
        (0, "busy", 46),
        (1, "full", 2),
        (2, "broken", 214),
        (3, "ok", None),
    ]
    assert report["gpus"][1]["uuid"] == "GPU-22222222-2222-2222-2222-222222222222"
    assert report["run"]["detail"] == "the adapter starts on 1 GPU"
    assert checks(report) == checks(report, "warning") == ["gpu-state"] * 3
    assert report["host"] == socket.gethostname()
    when = datetime.strptime(report["time"], "%Y-%m-%dT%H:%M:%S%z")
    assert abs((datetime.now(timezone.utc) - when).total_seconds()) < 600


def test_expected_gpus(node):
    node.doctor("--expect-gpus", "4")
    node.env["MOCK_STATES"] = "0,214"
    node.diagnose("gpu-count", "3 of the 4 expected", arguments=["--expect-gpus", "4"])
    node.doctor("--expect-gpus", "3")
    node.env["ONEAPI_DEVICE_SELECTOR"] = "cuda:0"
    node.diagnose("gpu-count", "1 of the 3 expected", arguments=["--expect-gpus", "3"])
    node.path.remove(node.driver)
    node.diagnose("gpu-count", "no GPU or no driver", arguments=["--expect-gpus", "1"])


@pytest.mark.parametrize("visible, left", [(None, "0,2,3"), ("3,1", "3")])
def test_an_adapter_that_starts_all_gpus_or_none_is_given_the_free_ones(node, visible, left):
    node.env = {"MOCK_GPUS": "80,80,80,80", "MOCK_MODE": 3, "MOCK_STATES": "0,46"}
    if visible:
        node.env["CUDA_VISIBLE_DEVICES"] = visible
    node.cure("gpu-state", "GPU 1 is held by another process")
    assert node.env["CUDA_VISIBLE_DEVICES"] == left


def test_a_gpu_that_is_listed_and_cannot_be_used_is_no_yes(node):
    (node.driver / "libcuda.so").unlink()
    assert node.gpus_in_sycl_ls() == 4
    node.diagnose("libcuda-link")


def test_the_gpus_of_other_jobs_are_never_started(node):
    node.env |= {"CUDA_VISIBLE_DEVICES": "", "MOCK_FAULT": "context-hang"}
    cause = node.diagnose("visible-devices", arguments=["--timeout", "200"])["cause"]
    assert cause.endswith("has 4")


@pytest.mark.parametrize("device, check", [("0x1bb3", "open-module"), ("0x1eb8", "no-gpu")])
def test_a_gpu_too_old_for_the_open_kernel_module(node, device, check):
    node.env = {}
    write(node.add_pci_gpu("nvidia", "580.95.05") / "device", f"{device}\n")
    banner = "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.95.05\n"
    node.mounts["/proc/driver"] = write(node.top / "proc/nvidia/version", banner).parents[1]
    assert checks(node.doctor(status=3)) == [check]


class TestDeadline:
    def test_it_cuts_short_every_try_at_a_driver_that_hangs(self, node):
        node.env |= {"MOCK_FAULT": "init-hang", "CUDA_MODULE_LOADING": "LAZY"}
        arguments = ["--timeout", "3000", "--deadline", "8"]
        node.diagnose("driver-crash", "gave no answer", arguments=arguments)

    def test_it_holds_where_something_else_hangs(self, node):
        hanging = script(node.top / "ldconfig", "exec sleep 3000")
        node.mounts[os.path.realpath("/sbin/ldconfig")] = hanging
        printed = node.run(URPACK, "doctor", "--deadline", "1", "--json", status=1).stdout
        report = json.loads(printed)
        assert (report["status"], report["host"]) == ("failed", socket.gethostname())
        assert report["error"]["cause"] == "doctor did not finish in 1 s"


def test_library_path_measures_the_loader_as_the_variable_does(node):
    """The loader's own libraries are found only through the examined path."""
    support = node.top / "support"
    support.mkdir()
    for name in "libimf.so", "libsvml.so", "libirng.so", "libintlc.so.5":
        (node.lib / name).rename(support / name)
    path = ":".join(map(str, [*node.path, support]))
    node.path = []
    assert findings(node.doctor("--library-path", path)) == []


def test_easybuilds_module_and_an_adapter_that_needs_umf_on_the_path(node):
    node.path = [node.driver]
    arguments = ["--oneapi-root", node.root]
    (note,) = findings(node.doctor(*arguments))
    assert f"{node.umf} and {node.tcm} too, without which there is no GPU" in note["cause"]
    (node.root / "easybuild").mkdir()
    node.apply(node.diagnose("environment", node.umf, arguments=arguments)["remedy"])
    assert findings(node.doctor()) == []


class TestSharedTree:
    @pytest.fixture
    def prefix(self, node):
        """The adapter and oneapi-ur in a prefix of their own, and a node with no module loaded."""
        node.remove_adapter()
        installer = pack(node.parts.adapter(), "--format", "sh")["sh"]
        run("sh", installer, "--oneapi-root", node.root, "--prefix", node.top / "own")
        node.path = [node.driver]
        return node.top / "own"

    def doctor(self, node, prefix, status=0):
        result = node.run(prefix / "bin/oneapi-ur", "doctor", "--json", status=status)
        return json.loads(result.stdout)

    def test_the_prefixs_program_uses_the_prefixs_oneapi(self, node, prefix):
        report = self.doctor(node, prefix)
        assert examined(report)["prefix"] == str(node.lib.parent)
        assert (examined(report)["adapter"]["origin"], checks(report)) == (
            "prefix",
            ["environment"],
        )
        node.apply(findings(report)[0]["remedy"])
        assert node.gpus_in_sycl_ls() == 4

    def test_a_shell_with_only_oneapi_loaded_is_told_of_the_prefix(self, node, prefix):
        node.path += [node.lib, node.umf, node.tcm]
        (finding,) = findings(self.doctor(node, prefix, status=1))
        assert (finding["check"], finding["remedy"]) == ("adapter-missing", f". {prefix}/env.sh")

    @pytest.mark.parametrize(
        "gres, asked",
        [
            ("gpu:h100:4(S:0-1,3)", ""),
            ("gpu:a100:3,shard:9,gpu:l4:2", "State=DRAIN Reason=urpack: 4 of the 5 expected GPUs"),
        ],
    )
    def test_the_slurm_example(self, node, prefix, gres, asked):
        example = (TOP / "examples/slurm-health-check.sh").read_text()
        edited = example.replace("ONEAPI_UR=oneapi-ur", f"ONEAPI_UR={prefix}/bin/oneapi-ur")
        script(node.top / "bin/sinfo", f'case $* in *%G) echo "{gres}" ;; *) echo none ;; esac')
        script(node.top / "bin/scontrol", 'echo "$@"')
        node.env |= {"PATH": f"{node.top}/bin:{ENVIRONMENT['PATH']}", "SLURMD_NODENAME": "n1"}
        printed = node.run(write(node.top / "check", edited, 0o755)).stdout
        assert asked in printed and bool(printed) == bool(asked)
