"""Real dnf, zypper and apt as clients of a site, with every signature check on.

On the "host", this machine's programs work on a busybox root while all else is read-only. In a
Debian suite they work on the suite's own root, which is set up by the download page's commands.
"""

import os
import re
import shutil
import time
from functools import cache
from pathlib import Path

import pytest

from support import ENVIRONMENT, libraries, need, roots, run
from support.suites import Suite

MANAGERS = ("dnf", "zypper", "apt")
RELEASE = "oneapi-ur-release"
SUITE_PACKAGES = ("rpm", "dnf", "zypper", "curl", "ca-certificates")

SETTINGS = {
    "dnf": "etc/yum.repos.d/oneapi-ur.repo",
    "zypper": "etc/zypp/repos.d/oneapi-ur.repo",
    "apt": "etc/apt/sources.list.d/oneapi-ur.sources",
}
APT_DIRECTORIES = [
    *(f"etc/apt/{name}" for name in ("keyrings", "preferences.d", "apt.conf.d")),
    *(f"var/{name}/apt" for name in ("cache", "lib", "log")),
]

# Debian's rpm would otherwise keep its database in the home directory.
RPM_MACROS = "%_dbpath /var/lib/rpm\n%_pkgverify_level {level}\n"


def without_sudo(commands):
    return f'set -e\nsudo() {{ "$@"; }}\n{commands}'


@cache
def rpm_program():
    """A tree with this machine's rpm, which oneapi-ur-release runs inside a root."""
    tree = roots.lasting_directory()
    program = shutil.which("rpm", path=ENVIRONMENT["PATH"])
    needed = re.findall(r"(/\S+) \(0x", run("ldd", program).stdout)
    settings = [path for path in Path("/usr/lib/rpm").glob("*") if path.is_file()]
    run("cp", "--parents", "--dereference", program, f"{program}keys", *needed, *settings, tree)
    (tree / "etc/rpm").mkdir(parents=True)
    (tree / "etc/rpm/macros").write_text(RPM_MACROS.format(level="all"))
    return tree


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
            (directory / "apt.conf").write_text(
                f'Dir "{self.path}"; APT::Sandbox::User "root"; Dpkg::Use-Pty "false";\n'
                f'DPkg::Options {{ "--root={self.path}"; "--log=/dev/null"; }};\n'
            )
        self.settings = self.path / SETTINGS[manager]
        for place in ("root", self.settings.parent, *(APT_DIRECTORIES * (manager == "apt"))):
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
        if not self.suite:
            shutil.copy(site / f"{name}{self.settings.suffix}", self.settings)
            return self.trust(site)
        commands = site.page_commands(self.manager)[0]
        commands = commands.replace(f"{site.url}/oneapi-ur.", f"{site.url}/{name}.")
        # The last line would ask questions.
        commands, installs, package = commands.partition(f"\nsudo {self.manager} install ")
        self.suite.run("sh", "-c", without_sudo(commands), env=self.env)
        self.demand_signatures((site / "key.asc").exists())
        if installs:
            self("install", package)
        return self

    def trust(self, site):
        """Takes the site's keys by hand."""
        is_signed = (site / "key.asc").exists()
        if is_signed and self.manager == "apt":
            shutil.copy(site / "key.gpg", self.path / "etc/apt/keyrings/oneapi-ur.gpg")
        elif is_signed:
            shutil.copy(site / "key.asc", self.path / "root")
            self.rpm("--import", (Path("/") if self.suite else self.path) / "root/key.asc")
        self.demand_signatures(is_signed)
        return self

    def rpm(self, *arguments):
        if self.suite:
            return self.suite.run("rpm", *arguments)
        return self.sandboxed("rpm", "--root", self.path, *arguments)

    def install_release(self, site=None):
        """Installs oneapi-ur-release from the repository, or as the file at the top of `site`."""
        if self.kind == "rpm" and not self.suite:
            shutil.copytree(rpm_program(), self.path, dirs_exist_ok=True)
        if not site:
            self.refresh()
            self("install", RELEASE)
        elif self.kind == "deb":
            self.install_file(Path(shutil.copy(site / f"{RELEASE}.deb", self.directory)))
        else:
            self.trust(site)("install", f"{site.url}/{RELEASE}.rpm")
        return self

    def trusted_keys(self, keyring):
        """Each key and subkey that rpm or apt has for the site, with its expiry or 0."""
        if self.kind == "deb":
            keys = self.path / "etc/apt/keyrings/oneapi-ur.gpg"
        else:
            keys = self.directory / "trusted.asc"
            keys.write_text(self.rpm("-q", "gpg-pubkey", "--qf=%{description}\\n").stdout)
        shown = keyring.gpg("--with-colons", "--show-keys", keys).stdout
        found = re.findall(r"^[ps]ub:(?:[^:]*:){5}(\d*):.*\nfpr:+(\w+):", shown, re.M)
        return {fingerprint: int(expiry or 0) for expiry, fingerprint in found}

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
            # A .sources file names its keyring from the top of the machine, not of the root.
            *(["--bind", self.path / "etc/apt", "/etc/apt"] if self.manager == "apt" else []),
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
        # dnf looks for a key's file on the machine, even when it works on another root.
        if self.settings.exists() and (
            key := re.search("file://(/etc/.*)", self.settings.read_text())
        ):
            rooted["dnf"].append(f"--setopt=oneapi-ur.gpgkey=file://{self.path}{key[1]}")
        return self.sandboxed(*program, *rooted[self.manager], *arguments, **options)

    def refresh(self, **options):
        words = {"dnf": "makecache --refresh", "zypper": "refresh", "apt": "update --error-on=any"}
        return self(*words[self.manager].split(), **options)

    def upgrade(self):
        # zypper keeps the mirror list of an earlier site for ten minutes. This stands in for the wait.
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

    def adapter(self, release="2025.3"):
        """The bytes that oneAPI's loader would find, or None."""
        placed = self.path / roots.ONEAPI / f"compiler/{release}/lib/libur_adapter_cuda.so.0"
        return placed.read_bytes() if placed.exists() else None
