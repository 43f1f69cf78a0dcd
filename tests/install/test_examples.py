"""The files of examples/, each run as far as a machine with no GPU or Slurm allows."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import BUILD, ENVIRONMENT, TOP, conda_prefix, need, roots, run
from support.clients import MANAGERS, SUITE_PACKAGES, Client
from support.machine import Machine, script
from support.placement import borrow, real_versioned
from support.sites import pack

EXAMPLES = TOP / "examples"


@pytest.fixture
def adapter(site):
    content = pack("dist")
    site.publish("dist")
    return content


@pytest.fixture
def base_image(tmp_path):
    yield Client("apt", "trixie", tmp_path / "base")
    shutil.rmtree(tmp_path / "base")


@pytest.mark.exhaustive
@pytest.mark.parametrize("manager", MANAGERS)
def test_the_playbook_installs_and_is_idempotent(manager, site, adapter, tmp_path):
    node = Client(manager, "trixie", tmp_path / "node", (*SUITE_PACKAGES, "ansible", "python3-apt"))

    def changes():
        # Ansible would take apt on any Debian, and dnf finds no release number there.
        played = node.suite.run(
            "ansible-playbook",
            "--inventory=localhost,",
            "--connection=local",
            "/mnt/ansible.yml",
            "-e",
            f"site={site.url} manager={manager}",
            binds={shutil.copytree(EXAMPLES, "copy", dirs_exist_ok=True): "/mnt"},
        )
        return int(re.search(r"changed=(\d+)", played.stdout)[1])

    (node.path / "etc/dnf/vars").mkdir(parents=True, exist_ok=True)
    (node.path / "etc/dnf/vars/releasever").write_text("1\n")
    assert changes() > 0 and node.adapter() == adapter
    assert changes() == 0
    node.suite.run("/usr/sbin/oneapi-ur-cuda-2025.3", "remove")
    assert changes() == 1 and node.adapter() == adapter
    shutil.rmtree(node.path)


@pytest.mark.exhaustive
def test_the_containerfile_builds_and_fails_without_oneapi(base_image, site, adapter, tmp_path):
    need("buildah")
    if os.geteuid():
        pytest.skip("buildah needs root here")

    def buildah(*arguments, **options):
        storage = [
            "--root",
            tmp_path / "base/store",
            "--runroot",
            tmp_path / "base/run",
            "--storage-driver=vfs",
        ]
        return run("buildah", *storage, *arguments, env={"BUILDAH_ISOLATION": "chroot"}, **options)

    def build(**options):
        buildah("commit", "--disable-compression", container, "localhost/base")
        return buildah(
            "build",
            "--pull-never",
            "--network=host",
            "--build-arg=BASE=localhost/base",
            f"--build-arg=SITE={site.url}",
            "--tag=localhost/gpu",
            EXAMPLES,
            **options,
        )

    container = buildah("from", "scratch").stdout.strip()
    buildah("copy", container, base_image.path, "/")
    build()
    built = buildah("mount", buildah("from", "localhost/gpu").stdout.strip()).stdout.strip()
    assert (
        Path(built, roots.ONEAPI, "compiler/2025.3/lib/libur_adapter_cuda.so.0").read_bytes()
        == adapter
    )

    shutil.rmtree(Path(buildah("mount", container).stdout.strip(), roots.ONEAPI))
    failed = build(status=1)
    assert "Setting up oneapi-ur-cuda-2025.3" in failed.stdout


@pytest.mark.slow
def test_the_scripts_of_the_apptainer_definition_install_the_adapter(base_image, site, adapter):
    definition = (EXAMPLES / "apptainer.def").read_text().replace("{{ SITE }}", site.url)
    sections = dict(re.findall(r"^%(\w+)\n([^%]*)", definition, re.M))
    base_image.suite.run("sh", "-ec", sections["test"], status=127)
    base_image.suite.run("sh", "-ec", sections["post"] + sections["test"])
    assert base_image.adapter() == adapter


def test_the_apptainer_definitions_environment_gives_sycl_ls(tmp_path):
    root = tmp_path / "oneapi"
    compiler, umf, tcm = real_versioned(root)
    borrow(["libur_adapter_opencl.so*"], compiler)
    for component in umf.parent, tcm.parent:
        component.with_name("latest").symlink_to(component.name)
    compiler.with_name("bin").mkdir()
    shutil.copy(conda_prefix("oneapi-2025.3") / "bin/sycl-ls", compiler.with_name("bin"))
    (section,) = re.findall(
        r"^%environment\n([^%]*)", (EXAMPLES / "apptainer.def").read_text(), re.M
    )
    vendors = {"OCL_ICD_VENDORS": conda_prefix("oneapi-2025.3") / "etc/OpenCL/vendors"}
    listed = run(
        "sh", "-ec", section.replace(f"/{roots.ONEAPI}", str(root)) + "sycl-ls", env=vendors
    )
    assert "[opencl:cpu]" in listed.stdout


def test_the_chroot_script_fills_an_image_from_outside(site, adapter, tmp_path):
    need("curl")
    image = Client("dnf", "host", tmp_path / "image")
    copy = shutil.copy(EXAMPLES / "warewulf-chroot.sh", image.directory)
    image.sandboxed(copy, "root", site.url, "--releasever=1")
    assert image.adapter() == adapter


@pytest.mark.parametrize(
    "fault, gres, reason, action",
    [
        (None, "gpu:1", "none", None),
        (None, "gpu:1", "urpack: failure: earlier", "State=RESUME"),
        (None, "gpu:1", "bad memory", None),
        (
            "adapter",
            "gpu:1",
            "none",
            "State=DRAIN Reason=urpack: oneAPI 2025.3 has no CUDA adapter",
        ),
        ("adapter", "gpu:1", "bad memory", None),
        ("adapter", "gpu:1", "urpack: earlier", None),
        ("driver", "gpu:1", "none", "State=DRAIN Reason=urpack: no GPU or no driver"),
        ("driver", "(null)", "none", None),
    ],
)
def test_the_health_check_acts_on_doctors_exit_status(parts, fault, gres, reason, action, tmp_path):
    node = Machine(parts, tmp_path / "node")
    script(tmp_path / "bin/sinfo", f'case $* in *%G) echo "{gres}" ;; *%E) echo "{reason}" ;; esac')
    script(tmp_path / "bin/scontrol", 'echo "$@"')
    node.env |= {
        "PATH": f"{tmp_path}/bin:{BUILD}/node/bin:{ENVIRONMENT['PATH']}",
        "SLURMD_NODENAME": "node1",
    }
    if fault == "adapter":
        node.remove_adapter()
    if fault == "driver":
        node.path.remove(node.driver)
    asked = node.run(EXAMPLES / "slurm-health-check.sh").stdout
    assert asked.startswith(f"update NodeName=node1 {action}") if action else asked == ""
