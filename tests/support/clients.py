"""Real dnf, zypper and apt as clients of a site, with every signature check on.

On the "host", this machine's programs work on a busybox root while all else is read-only. In a
Debian suite they work on the suite's own root, which is set up by the download page's commands.
"""

import os
import re
import shutil
import time

import pytest

from support import libraries, need, roots, run
from support.suites import Suite

MANAGERS = ("dnf", "zypper", "apt")
SUITE_PACKAGES = ("rpm", "dnf", "zypper", "curl", "ca-certificates")

# Debian's rpm would otherwise keep its database in the home directory.
RPM_MACROS = "%_dbpath /var/lib/rpm\n%_pkgverify_level {level}\n"


def without_sudo(commands):
    return f'set -e\nsudo() {{ "$@"; }}\n{commands}'


class Client:
    """A system with a stand-in for oneAPI 2025.3 that is yet to be given the repository.

    Of the suites, only sid has the manager "dnf5".
    """

    def __init__(self, manager, system, directory, packages=SUITE_PACKAGES):
        self.is_dnf5 = manager == "dnf5"
        if self.is_dnf5:
            manager, packages = "dnf", ("rpm", "dnf5", "curl", "ca-certificates")
        self.manager, self.directory = manager, directory
        self.kind = "deb" if manager == "apt" else "rpm"
        self.path = directory / "root"
        self.env = {}
        self.suite = None if system == "host" else Suite(system, packages, self.path)
        runtime = roots.runtime_package(self.kind, directory)
        if not self.suite:
            need("bwrap", "apt-get" if manager == "apt" else manager)
            roots.ROOTS[self.kind](self.path).install(runtime)
        for place in ("root", "etc/yum.repos.d", "etc/zypp/repos.d", "etc/apt/sources.list.d"):
            (self.path / place).mkdir(parents=True, exist_ok=True)
        self.demand_signatures(False)
        if self.suite:
            (directory / f"system.{self.kind}").write_bytes(roots.system_package(self.kind))
            # One at a time: rpm 6.1.0 can lose the first of two file names.
            for package in [directory / "system.rpm"] * (self.kind == "rpm") + [runtime]:
                self.install_file(package)

    def install_file(self, package):
        """Installs or upgrades an unsigned package in our directory, as from another repository."""
        unchecked = ["--nosignature", "--define", "_pkgverify_level digest"]
        program = ["dpkg", "-i"] if self.kind == "deb" else ["rpm", "-U", *unchecked]
        if self.suite:
            return self.suite.run(*program, f"/mnt/{package.name}", binds={self.directory: "/mnt"})
        root = object.__new__(roots.ROOTS[self.kind])
        root.path = self.path
        return root.install(package)

    def install_oneapi(self, release, patch=0, tables=None):
        """As Intel's package of that release would come. Each patch has a loader of other bytes."""
        tree = self.directory / f"oneapi-{release}.{patch}"
        loader = libraries.loader(tree / roots.ONEAPI / f"compiler/{release}/lib", release, tables)
        with open(loader, "ab") as file:
            file.write(bytes(patch))
        name, version = f"{roots.RUNTIME}-{release}", f"{release}.{patch}"
        return self.install_file(roots.stub_package(self.kind, self.directory, name, version, tree))

    def have_glibc(self, version):
        """Makes a client on the host a system that has nothing newer."""
        if self.kind == "deb":
            provides = [f"libc6 (= {version})", "coreutils", "grep"]
        else:
            newer = tuple(f"GLIBC_2.{minor})" for minor in range(int(version[2:]) + 1, 99))
            provides = ["/bin/sh", "coreutils", "grep"]
            provides += [c for c in roots.system_capabilities() if not any(n in c for n in newer)]
        self.install_file(
            roots.stub_package(self.kind, self.directory, "system", "2", provides=provides)
        )

    def demand_signatures(self, wanted):
        (self.path / "root/.rpmmacros").write_text(
            RPM_MACROS.format(level="all" if wanted else "digest")
        )

    def add(self, site, distribution=None):
        name = f"oneapi-ur-{distribution}" if distribution else "oneapi-ur"
        if (
            self.manager == "zypper"
            and self.suite
            and self.suite.name == "sid"
            and (site / "key.asc").exists()
        ):
            pytest.skip(
                "sid's zypper cannot read rpm 6's verdict, and calls even rpmsign's packages unsigned"
            )
        if self.suite:
            commands = site.page_commands(self.manager)[0]
            commands = commands.replace(f"{site.url}/oneapi-ur.", f"{site.url}/{name}.")
            self.suite.run("sh", "-c", without_sudo(commands), env=self.env)
        elif self.manager == "apt":
            self.add_to_apt(site, name)
        else:
            place = "etc/yum.repos.d" if self.manager == "dnf" else "etc/zypp/repos.d"
            shutil.copy(site / f"{name}.repo", self.path / place / "oneapi-ur.repo")
            if (site / "key.asc").exists():
                self.sandboxed(
                    "rpm", "--root", self.path, "--import", site / "key.asc", also=site.path
                )
        self.demand_signatures((site / "key.asc").exists())
        return self

    def add_to_apt(self, site, name):
        for place in (
            "etc/apt/keyrings",
            "etc/apt/preferences.d",
            "etc/apt/apt.conf.d",
            "var/cache/apt",
            "var/lib/apt",
            "var/log/apt",
        ):
            (self.path / place).mkdir(parents=True, exist_ok=True)
        sources = (site / f"{name}.sources").read_text().replace(": /etc/", f": {self.path}/etc/")
        (self.path / "etc/apt/sources.list.d/oneapi-ur.sources").write_text(sources)
        if (site / "key.gpg").exists():
            shutil.copy(site / "key.gpg", self.path / "etc/apt/keyrings/oneapi-ur.gpg")
        (self.directory / "apt.conf").write_text(
            f'Dir "{self.path}"; APT::Sandbox::User "root"; Dpkg::Use-Pty "false";\n'
            f'DPkg::Options {{ "--root={self.path}"; "--log=/dev/null"; }};\n'
        )

    def sandboxed(self, *argv, also=None, **options):
        return run(
            "bwrap",
            "--die-with-parent",
            "--unshare-pid",
            *(
                ["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"]
                if os.geteuid()
                else []
            ),
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            *(
                word
                for place in ("/run", "/tmp", "/var/tmp", "/var/log")
                for word in ("--tmpfs", place)
            ),
            "--bind",
            self.directory,
            self.directory,
            *(["--ro-bind", also, also] if also else []),
            "--chdir",
            self.directory,
            *argv,
            env={"HOME": self.path / "root", "APT_CONFIG": self.directory / "apt.conf", **self.env},
            **options,
        )

    def __call__(self, *arguments, **options):
        # apt-get's upgrade installs no new package, so people are told to use apt's.
        program = {
            "dnf": [
                "dnf",
                "-y",
                "--releasever=1",
                "--noplugins",
                "--setopt=skip_if_unavailable=0",
                "--best",
            ],
            "zypper": ["zypper", "--non-interactive"],
            "apt": ["apt" if arguments == ("upgrade",) else "apt-get", "-y"],
        }[self.manager]
        if self.is_dnf5:
            program = ["dnf5", *(word.replace("noplugins", "no-plugins") for word in program[1:])]
        if self.suite:
            return self.suite.run(*program, *arguments, env=self.env, **options)
        rooted = {"dnf": [f"--installroot={self.path}"], "zypper": ["--root", self.path], "apt": []}
        return self.sandboxed(*program, *rooted[self.manager], *arguments, **options)

    def refresh(self, **options):
        words = {"dnf": "makecache --refresh", "zypper": "refresh", "apt": "update --error-on=any"}
        return self(*words[self.manager].split(), **options)

    def upgrade(self):
        # zypper keeps a mirror list for ten minutes. This stands in for the wait.
        for cached in self.path.glob("var/cache/zypp/raw/*/mirrorlist*"):
            os.utime(cached, (time.time() - 601,) * 2)
        self.refresh()
        return self("update" if self.manager == "zypper" else "upgrade")

    def forget(self):
        """Drops all that was downloaded, so that the next command has to fetch and check it again."""
        for pattern in (
            "var/lib/apt/lists/*_*",
            "var/cache/zypp/*",
            "var/cache/dnf/*/repodata",
            "var/cache/libdnf5/*/repodata",
        ):
            for path in self.path.glob(pattern):
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def forget_key(self, fingerprint, docs):
        """Runs the lines of the docs that make rpm and this package manager drop the site's key."""
        for line in re.findall(rf"^sudo (.*?) +# .*\b{self.manager}\b", docs, re.M):
            line = line.replace("ID", fingerprint[-8:].lower())
            if self.suite:
                self.suite.run("sh", "-c", line)
            else:
                line = line.replace(" /var", f" {self.path}/var")
                self.sandboxed("sh", "-c", line.replace("rpm ", f"rpm --root {self.path} "))

    def adapter(self, release="2025.3"):
        """The bytes that oneAPI's loader would find, or None."""
        placed = self.path / roots.ONEAPI / f"compiler/{release}/lib/libur_adapter_cuda.so.0"
        return placed.read_bytes() if placed.exists() else None
