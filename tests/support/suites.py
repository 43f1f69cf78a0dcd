"""Throw-away Debian systems, for the oldest and newest rpm, dpkg and package managers.

    system = Suite("trixie", ["rpm", "dnf"], tmp_path / "root")
    system.run("rpm", "-K", "/mnt/a.rpm", binds={dist: "/mnt"})

Making an image takes a minute or two and needs Debian's mirror, so these are for slow tests. Each
is kept under TEST_CACHE; remove TEST_CACHE/suites to take in a newer sid.
"""

import fcntl
import hashlib
import os
import re
from pathlib import Path

import pytest

from support import TEST_CACHE, need, run

SUITES = ("bullseye", "trixie", "sid")
LEFT_OUT = ("/usr/share/doc/*", "/usr/share/info/*", "/usr/share/locale/*")


def suites(slow=()):
    """Another Debian's programs seldom behave differently, so most cases are exhaustive."""
    return [
        pytest.param(suite, marks=pytest.mark.slow if suite in slow else pytest.mark.exhaustive)
        for suite in SUITES
    ]


def suite_image(suite, packages=()):
    """The path of a tar archive of a minimal system with apt and those packages."""
    need("mmdebstrap")
    packages = ",".join(sorted({"apt", *packages}))
    key = hashlib.sha256(packages.encode()).hexdigest()[:12]
    image = TEST_CACHE / "suites" / f"{suite}-{key}.tar"
    image.parent.mkdir(parents=True, exist_ok=True)
    with open(image.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.exists():
            draft = image.with_suffix(".part")
            # mmdebstrap reads none of this machine's apt settings. One that uses a snapshot or a
            # cache for a mirror has set this, and the image comes from the same mirror.
            expiry = run("apt-config", "dump", "Acquire::Check-Valid-Until").stdout.splitlines()
            made = run(
                "mmdebstrap",
                "--verbose",
                "--variant=apt",
                "--format=tar",
                f"--include={packages}",
                *(f"--aptopt={line}" for line in expiry),
                *(f"--dpkgopt=path-exclude={pattern}" for pattern in LEFT_OUT),
                suite,
                draft,
                # The one step that leaves this machine, so it gets the user's own proxy.
                env={name: os.environ.get(name, "") for name in ("http_proxy", "https_proxy")},
                timeout=1800,
                status=None,
            )
            if expired := re.search(r"Release file for \S+ is expired.*", made.stderr):
                pytest.skip(f"the mirror's {suite} is out of date: {expired[0]}")
            assert made.returncode == 0, made.stderr[-4000:]
            draft.rename(image)
    return image


class Suite:
    """A private copy of an image at `path`. It has no package source until a test adds one."""

    def __init__(self, suite, packages, path):
        need("bwrap")
        self.name = suite
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        run("tar", "-xf", suite_image(suite, packages), "-C", self.path, "--exclude=./dev/*")
        # The image's own filter would also drop files of the packages under test.
        (self.path / "etc/dpkg/dpkg.cfg.d/99mmdebstrap").unlink()
        # The clients under test have every check on.
        (self.path / "etc/apt/apt.conf.d/99mmdebstrap").unlink(missing_ok=True)
        for sources in [
            self.path / "etc/apt/sources.list",
            *self.path.glob("etc/apt/sources.list.d/*"),
        ]:
            sources.unlink(missing_ok=True)

    def run(self, *argv, binds=None, directory="/", **options):
        """Runs a program as root inside. `binds` maps our paths to paths inside, writable."""
        return run(
            "bwrap",
            "--die-with-parent",
            "--unshare-pid",
            *(["--unshare-user", "--uid", "0", "--gid", "0"] if os.geteuid() else []),
            "--bind",
            self.path,
            "/",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            *(word for ours, inside in (binds or {}).items() for word in ("--bind", ours, inside)),
            "--chdir",
            directory,
            "--setenv",
            "HOME",
            "/root",
            *argv,
            **options,
        )
