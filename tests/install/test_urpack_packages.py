"""urpack's own .deb, .rpm and make install: built on other Debian suites, and used away from the checkout."""

import re
import shutil
from pathlib import Path

import pytest

from support import TOP, VERSION, need, run, urpack
from support.linters import lintian, rpmlint
from support.packages import FILE, NAME, files_of
from support.sample import SAMPLE, build_arguments
from support.suites import SUITES, Suite

pytestmark = pytest.mark.exhaustive

BUILDER = [
    "build-essential",
    "debhelper",
    "pkg-config",
    "libarchive-dev",
    "libcurl4-openssl-dev",
    "libgpgme-dev",
    "libjansson-dev",
    "librpm-dev",
    "rpm",
    "cpio",
    "cmake",
    "python3",
]
INSTALLED = ("bin/urpack", "share/man/man1/urpack.1", "share/bash-completion/completions/urpack")


def copy_of_tree(directory):
    """What a commit of the working tree would hold."""
    need("git")
    for name in run("git", "-C", TOP, "ls-files", "-z", "-co", "--exclude-standard").stdout.split(
        "\0"
    )[:-1]:
        Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(TOP / name, Path(directory, name), follow_symlinks=False)
    return Path(directory)


def release_tree():
    return copy_of_tree(f"urpack-{urpack('--version').stdout.split()[1]}")


def assert_built_the_adapter(directory):
    for package in (
        f"{NAME}-2025.3.urpack{VERSION}-1.x86_64.rpm",
        f"{NAME}_2025.3.urpack{VERSION}-1_amd64.deb",
    ):
        assert files_of(Path(directory, "dist", package))[f"usr/lib/{NAME}/{FILE}"].startswith(
            b"\x7fELF"
        )


class Builder(Suite):
    """A system with the build dependencies, which sees the test's directory as /mnt."""

    def __init__(self, suite):
        # Debian 11's security archive lists a libarchive-dev that it does not serve.
        older = {"libarchive-dev", "libarchive13", "libxml2-dev"} if suite == "bullseye" else set()
        super().__init__(
            suite, {*BUILDER} - older | {f"{name}/{suite}" for name in older}, "system"
        )

    def shell(self, script):
        return self.run(
            "sh", "-ec", script, binds={Path.cwd(): "/mnt"}, directory="/mnt", timeout=900
        )

    def build_adapter(self, kit):
        """Where the suite's CMake is too old for that, packs what this machine built."""
        assert all(list((self.path / "usr").glob(f"{name}*")) for name in INSTALLED)
        shutil.copytree(SAMPLE, self.path / "srv/llvm")
        shutil.copytree(kit, self.path / "srv/kit")
        if self.name == "bullseye":
            urpack(*build_arguments(kit))
            library = self.path / "srv" / FILE
            library.write_bytes(
                files_of(next(Path("dist").glob(f"{NAME}_*.deb")))[f"usr/lib/{NAME}/{FILE}"]
            )
            self.run("urpack", "pack", "--library", FILE, directory="/srv")
        else:
            self.run("urpack", *build_arguments(Path("kit"), "llvm"), directory="/srv")
        assert_built_the_adapter(self.path / "srv")


def assert_no_compiler_warning(result):
    assert not re.findall(r".*\.[ch]:\d+:\d+: warning:.*", result.stdout + result.stderr)


@pytest.mark.parametrize("suite", SUITES)
def test_its_deb(kit, suite):
    system, tree = Builder(suite), release_tree()
    assert_no_compiler_warning(system.shell(f"cd {tree} && dpkg-buildpackage --no-sign"))
    shutil.rmtree(tree)
    assert "W:" not in lintian(*Path().glob("urpack_*.dsc"), *Path().glob("urpack_*.deb"))
    system.shell("dpkg --install urpack_*.deb")
    system.build_adapter(kit)


def test_its_rpm(kit):
    system, tree = Builder("trixie"), release_tree()
    run("tar", "-czf", f"{tree}.tar.gz", tree)
    shutil.rmtree(tree)
    # Debian's rpm database is empty, so it knows of no dependency, and its rpm comes without eu-strip.
    system.shell(f"rpmbuild -ta --nodeps --nodebuginfo --define '_topdir /mnt/top' {tree}.tar.gz")
    rpmlint(*Path("top").glob(f"*RPMS/**/{tree}-*.rpm"), overrides=TOP / "specs/urpack.rpmlintrc")
    system.shell(f"rpm --install --nodeps --nosignature top/RPMS/*/{tree}-*.rpm")
    system.build_adapter(kit)


def test_make_install_from_a_clone(kit, tmp_path):
    origin = copy_of_tree("origin").resolve()
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "--all"], ["commit", "--message", "Copy"]):
        run(*git, *step)
    run("git", "clone", origin.as_uri(), "clone")
    run("make", "-C", "clone", "-j2", "install", "PREFIX=/opt/u", f"DESTDIR={tmp_path}/stage d")
    shutil.rmtree("clone")
    assert {str(path) for path in Path("stage d").rglob("*") if path.is_file()} == {
        f"stage d/opt/u/{name}" for name in INSTALLED
    }
    run("stage d/opt/u/bin/urpack", *build_arguments(kit))
    assert_built_the_adapter(".")
