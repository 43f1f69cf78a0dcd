"""The Makefile's targets for users, and the set-up behind them."""

import os
import re
from pathlib import Path

import pytest

from support import BUILD, TOP, need, run, urpack
from support.mend_confs import mends_of
from support.sample import SAMPLE
from support.upstream import path_with_only


def setup_on(identity, status=0, user=0, repositories=("crb", "crb-source")):
    """Runs it where nothing is installed, and where each package manager only says what it was asked."""
    path = path_with_only("bin", "cat", "dirname", "grep", "sed", "sort", "awk", "env")
    Path("os-release").write_text(f'NAME="A system"\n{identity}\n')
    Path("repositories").write_text("".join(f"{name} A name disabled\n" for name in repositories))
    programs = {name: f'echo "{name} $*" >>calls' for name in ("apt-get", "zypper")}
    programs["dnf"] = 'case $* in *repolist*) cat repositories ;; *) echo "dnf $*" >>calls ;; esac'
    for name, body in {**programs, "id": f"echo {user}"}.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{body}\n")
        Path("bin", name).chmod(0o755)
    return run(
        TOP / "scripts/setup",
        "build",
        env={"PATH": path, "URPACK_OS_RELEASE": "os-release"},
        status=status,
    )


def last_call():
    return Path("calls").read_text().splitlines()[-1]


@pytest.mark.parametrize(
    "identity, command",
    [
        ("ID=ubuntu\nID_LIKE=debian", "apt-get install"),
        ('ID="rocky"\nID_LIKE="rhel centos fedora"', "dnf install -y --enablerepo=crb binutils"),
        ('ID="sles"\nID_LIKE="suse"', "zypper --non-interactive install"),
    ],
)
def test_setup_uses_the_systems_package_manager_and_says_so(identity, command):
    said = re.search("installing (.*)", setup_on(identity).stderr)[1]
    assert last_call().startswith(command) and last_call().endswith(said)


def test_debians_packages_hold_every_library_that_the_makefile_asks_for():
    """dpkg says which package has each library here; set-up must have named that one."""
    need("dpkg-query", "pkg-config")
    setup_on("ID=debian")
    modules = re.search(r"^LIBRARIES := (.*)", (TOP / "Makefile").read_text(), re.M)[1].split()
    for module in [*modules, "gpgme"]:
        file = run("pkg-config", "--variable=pcfiledir", module).stdout.strip() + f"/{module}.pc"
        owner = run("dpkg-query", "--search", file, status=None).stdout.partition(":")[0]
        if not owner:
            pytest.skip(f"{file} is not from a Debian package")
        assert owner in last_call().split()


@pytest.mark.parametrize(
    "wanted",
    [
        "codeready-builder-for-rhel-8-x86_64-rpms",
        "codeready-builder-for-rhel-9-x86_64-eus-rpms",
        "codeready-builder-for-rhel-9-rhui-rpms",
        "rhui-codeready-builder-for-rhel-9-x86_64-rhui-rpms",
    ],
)
def test_setup_finds_codeready_builder_but_not_its_sources(wanted):
    others = [wanted.replace("-rpms", f"-{kind}-rpms") for kind in ("source", "debug")]
    setup_on("ID=rhel", repositories=[*others, wanted])
    assert re.findall(r"--enablerepo=(\S+)", last_call()) == [wanted]


def test_setup_without_root_prints_the_command():
    assert "have root run: dnf install" in setup_on("ID=fedora", status=1, user=1000).stderr
    assert not Path("calls").exists()


def test_setup_on_an_unknown_system_names_what_it_needs():
    assert "libarchive.pc" in setup_on("ID=other", status=1).stderr


def make(*words, **options):
    """urpack is built already, perhaps with other flags, and must not be rebuilt under the other tests."""
    return run(
        "make",
        "-s",
        "-C",
        TOP,
        f"BUILD={BUILD}",
        f"MAKE=make -o {BUILD}/urpack",
        "-o",
        BUILD / "urpack",
        *words,
        **options,
    )


def test_make_packages_passes_its_variables(kit, tmp_path):
    source = tmp_path / "my 'source'"
    source.symlink_to(SAMPLE)
    make(
        "packages",
        f"SOURCE={source}",
        f"CUDA={kit}/cuda",
        f"UMF={kit}/umf",
        f"FLAGS=--no-mend all --cache {tmp_path}/cache --output {tmp_path}/dist",
    )
    for name in ("oneapi-ur-cuda-2025.3", "oneapi-ur"):
        files = Path("dist").glob(f"{name}[-_][0-9]*")
        assert sorted(path.suffix for path in files) == [".deb", ".rpm"]


def test_make_demo_needs_no_network_and_cannot_be_mistaken(kit, tmp_path):
    said = make("demo", f"DEMO={tmp_path}/dist", f"DEMO_WORK={tmp_path}/work").stdout
    assert "The demo worked" in said and "'make packages'" in said.splitlines()[-1]
    names = sorted(path.name for path in Path("dist").iterdir())
    assert len(names) == 2 and all(
        name.startswith("urpack-demo-not-a-real-adapter-") for name in names
    )


@pytest.mark.slow
def test_make_demo_with_a_network_takes_every_mend(tmp_path):
    # pip needs the user's own network settings.
    online = {"http_proxy": "", "https_proxy": "", **os.environ}
    places = [f"DEMO={tmp_path}/dist", f"DEMO_WORK={tmp_path}/work"]
    result = make("demo", *places, env=online, timeout=900)
    assert f"with {len(mends_of('cuda'))} mends" in result.stdout and "lacks" not in result.stderr
    assert all(str(path) in result.stdout for path in tmp_path.glob("dist/*"))


def test_make_install_honours_prefix_and_destdir(tmp_path):
    make("install", f"DESTDIR={tmp_path}/a root", "PREFIX=/opt/tools")
    assert run("a root/opt/tools/bin/urpack", "list").stdout == urpack("list").stdout
