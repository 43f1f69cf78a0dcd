"""The hooks under real rpm and dpkg, in roots that hold nothing but busybox and libc."""

import os
import shutil
import tempfile

import pytest

from support import libraries, need, run, snapshot
from support.placement import (
    FILE,
    LIB,
    NAME,
    RECEIPT,
    SONAME,
    VIEW,
    add_foreign,
    add_view,
    assert_placed,
    ours_in,
)
from support.roots import AS_ROOT, ONEAPI, ROOTS, RUNTIME, runtime_package, stub_package
from support.suites import SUITES, Suite

INTEL = f"{RUNTIME}-2025.3"


@pytest.fixture(scope="session", params=ROOTS)
def kind(request):
    return request.param


@pytest.fixture
def intel(kind, tmp_path):
    return lambda **options: runtime_package(kind, tempfile.mkdtemp(dir=tmp_path), **options)


@pytest.fixture
def ours(kind, packed):
    return lambda *arguments, **options: packed(*arguments, **options)[kind]


@pytest.fixture
def root(kind, tmp_path):
    root = ROOTS[kind](tmp_path / "root")
    yield root
    root.verify()
    assert not (root / "dev").exists()


def said(result):
    return result.stdout + result.stderr


def test_oneapi_first_then_removal(root, intel, ours, packed):
    root.install(intel())
    before = snapshot(root / "opt")
    assert f"{NAME}: placed {FILE} in /{LIB}\n" in root.install(ours()).stdout
    assert_placed(root / LIB, packed())
    root.verify()
    assert root.run(f"/usr/sbin/{NAME}", "status").stdout == f"{NAME}: in place in /{LIB}\n"
    assert f"removed from /{LIB}" in root.remove(NAME).stdout
    assert snapshot(root / "opt") == before


def test_adapter_first(root, intel, ours, packed):
    assert "no oneAPI 2025.3 runtime in /opt/intel/oneapi (not found)" in said(root.install(ours()))
    assert NAME in root.installed() and not (root / "opt").exists()
    root.install(intel())
    assert_placed(root / LIB, packed())


@pytest.mark.parametrize("order", [1, -1])
def test_one_transaction(root, intel, ours, packed, order):
    root.install(*[intel(), ours()][::order])
    assert_placed(root / LIB, packed())
    root.remove(*[INTEL, NAME][::order])
    assert not (root / "opt/intel").exists()


def test_offline_installer_before_and_after(root, ours, packed, add_runtime):
    add_runtime(root / LIB)
    root.install(ours())
    assert_placed(root / LIB, packed())
    shutil.rmtree(root / "opt")
    add_runtime(root / LIB)
    root.run(f"/usr/sbin/{NAME}", "status", status=1)
    root.run(f"/usr/sbin/{NAME}", "sync")
    assert_placed(root / LIB, packed())


def test_upgrade_downgrade_and_reinstall(root, intel, packed, kind):
    root.install(intel())
    view = add_view(root / ONEAPI)
    before = snapshot(root / "opt")
    renamed = packed(3, name=f"{SONAME}.13.0")
    for step in (packed(1), packed(2), renamed, packed(1), packed(1)):
        root.install(step[kind])
        assert_placed(root / LIB, step)
        assert ours_in(view) == ours_in(root / LIB) - {RECEIPT}
        assert (view / SONAME).read_bytes() == step.content
    root.remove(NAME)
    assert snapshot(root / "opt") == before


def test_package_renamed(root, intel, ours, packed):
    root.install(intel(), ours())
    assert f"placed by the package {NAME}" in said(root.install(ours(stem="acme-ur")))
    assert_placed(root / LIB, packed())
    root.remove(NAME)
    assert_placed(root / LIB, packed(stem="acme-ur"))


def test_removing_a_waiting_namesake_leaves_the_adapter(root, intel, ours, packed):
    root.install(intel(), ours())
    root.install(ours(stem="acme-ur"))
    root.remove("acme-ur-cuda-2025.3")
    assert_placed(root / LIB, packed())


def test_oneapi_patch_update_and_removal(root, intel, ours, packed):
    root.install(intel(), ours())
    root.install(intel(patch=2))
    assert_placed(root / LIB, packed())
    root.remove(INTEL)
    assert not (root / "opt/intel").exists()
    root.install(intel())
    assert_placed(root / LIB, packed())


def test_intel_package_under_another_name(root, intel, ours, packed):
    root.install(ours())
    root.install(intel(name="site-oneapi"))
    assert_placed(root / LIB, packed())


def test_unified_layout_comes_and_goes_with_its_package(root, intel, ours, packed, kind, tmp_path):
    view = tmp_path / "view" / VIEW
    view.mkdir(parents=True)
    (view / "libur_loader.so.0").symlink_to("../../compiler/2025.3/lib/libur_loader.so.0")
    root.install(intel(), ours())
    root.install(stub_package(kind, tmp_path, "toolkit", tree=tmp_path / "view"))
    assert (root / VIEW / SONAME).read_bytes() == packed().content
    root.remove("toolkit", INTEL)
    assert not (root / "opt/intel").exists()


def test_unified_layout_made_by_the_runtimes_own_hook(
    root, ours, packed, add_runtime, kind, tmp_path
):
    add_runtime(tmp_path / "tree" / LIB)
    root.install(ours())
    root.install(
        stub_package(kind, tmp_path, INTEL, tree=tmp_path / "tree", post=f"mkdir -p /{VIEW}")
    )
    assert (root / VIEW / SONAME).read_bytes() == packed().content


@pytest.mark.parametrize("together", [True, False])
def test_unified_layout_made_by_a_toolkits_hook(
    root, intel, ours, packed, kind, tmp_path, together
):
    (tmp_path / "tree" / ONEAPI / "basekit").mkdir(parents=True)
    (tmp_path / "tree" / ONEAPI / "basekit/version").touch()
    tree = None if together else tmp_path / "tree"
    toolkit = stub_package(kind, tmp_path, "toolkit", tree=tree, post=f"mkdir -p /{VIEW}")
    root.install(ours())
    for packages in [[intel(), toolkit]] if together else [[intel()], [toolkit]]:
        root.install(*packages)
    assert (root / VIEW / SONAME).read_bytes() == packed().content


def test_foreign_adapter_present_and_later_removed(root, intel, ours, packed, kind, tmp_path):
    add_foreign(tmp_path / "foreign" / LIB)
    root.install(intel(), stub_package(kind, tmp_path, "plugin", tree=tmp_path / "foreign"))
    before = snapshot(root / "opt")
    assert "is not ours" in said(root.install(ours()))
    assert snapshot(root / "opt") == before
    root.remove("plugin")
    assert_placed(root / LIB, packed())


def test_foreign_adapter_installed_over_ours_survives_us(root, intel, ours, kind, tmp_path):
    add_foreign(tmp_path / "foreign" / LIB)
    root.install(intel(), ours())
    root.install(stub_package(kind, tmp_path, "plugin", tree=tmp_path / "foreign"))
    root.remove(NAME)
    assert (root / LIB / SONAME).read_bytes() == b"somebody else's adapter"
    assert not (root / LIB / RECEIPT).exists()


def test_read_only_directory_does_not_fail_the_transaction(root, intel, ours, kind):
    need("unshare")
    root.install(intel())
    install = {
        "rpm": ["rpm", "--root", root.path, "--dbpath", "/var/lib/rpm", "-i"],
        "deb": ["dpkg", f"--root={root.path}", f"--log={root.path}/log", "--path-include=*", "-i"],
    }[kind]
    result = run(
        *AS_ROOT,
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount --bind -o ro "$0" "$0" && "$@"',
        root / "opt",
        *install,
        ours(),
    )
    assert f"cannot write in /{LIB} (Read-only file system)" in said(result)
    assert NAME in root.installed() and not ours_in(root / LIB)


def test_releases_side_by_side(root, intel, ours, packed):
    root.install(ours(), ours(release="2025.2"), intel(), intel(release="2025.2"))
    root.remove(NAME)
    assert_placed(root / ONEAPI / "compiler/2025.2/lib", packed(release="2025.2"))
    assert not ours_in(root / LIB)


def test_redist_follows_its_runtime(root, intel, ours, packed):
    redist = f"{ONEAPI}/redist/lib"
    runtime = {"name": "intel-oneapi-runtime-dpcpp-cpp", "library_directory": redist}
    root.install(ours(release="2025.2"), intel(release="2025.2", **runtime))
    assert_placed(root / redist, packed(release="2025.2"))
    root.install(intel(**runtime))
    assert not ours_in(root / redist)
    root.install(ours())
    assert_placed(root / redist, packed())
    root.install(intel(release="2025.2", **runtime))
    assert_placed(root / redist, packed(release="2025.2"))


def test_root_that_no_trigger_can_name(root, ours, packed, add_runtime, kind, tmp_path):
    odd = '/apps/it\'s 100% "é" $(reboot) `x` \\ *'
    add_runtime(tmp_path / "tree" / odd[1:] / "lib")
    root.install(ours(roots=(odd,)))
    root.install(stub_package(kind, tmp_path, "site-oneapi", tree=tmp_path / "tree"))
    assert_placed(root / odd[1:] / "lib", packed(roots=(odd,)))
    root.remove(NAME)
    assert not ours_in(root / odd[1:] / "lib")


def test_a_libsycl_that_arrives_alone_sets_the_triggers_off(root, ours, packed, kind, tmp_path):
    """In a directory that is too busy to be watched as a whole."""
    options = {"roots": ("/usr/local",)}
    libraries.libsycl(tmp_path / "tree/usr/local/lib", "2025.3", number=10)
    root.install(ours(**options))
    root.install(stub_package(kind, tmp_path, "sycl", tree=tmp_path / "tree"))
    assert_placed(root / "usr/local/lib", packed(**options))
    root.remove("sycl")
    assert not ours_in(root / "usr/local/lib")


def test_list_of_roots_shipped_in_a_package(root, ours, packed, add_runtime, kind, tmp_path):
    (tmp_path / "site/etc/oneapi-ur").mkdir(parents=True)
    (tmp_path / "site/etc/oneapi-ur/roots").write_text("/apps/sycl\n")
    add_runtime(root / "apps/sycl/lib")
    root.install(ours())
    root.install(stub_package(kind, tmp_path, "site", tree=tmp_path / "site"))
    assert_placed(root / "apps/sycl/lib", packed())
    root.remove(NAME)
    assert not ours_in(root / "apps/sycl/lib")


@pytest.fixture
def deb_root(tmp_path, add_runtime):
    root = ROOTS["deb"](tmp_path / "root")
    add_runtime(root / LIB)
    return root


def test_purge_spares_what_the_installer_placed_since(deb_root, packed):
    deb_root.install(packed()["deb"])
    deb_root.remove(NAME)
    run("sh", packed(2)["sh"], "--oneapi-root", deb_root / ONEAPI)
    deb_root.manager("--purge", NAME)
    assert_placed(deb_root / LIB, packed(2))


def test_purge_of_a_package_that_was_unpacked_and_not_configured(deb_root, packed):
    deb_root.install(packed()["deb"])
    deb_root.manager("--unpack", packed(2)["deb"])
    deb_root.manager("--purge", NAME)
    assert not ours_in(deb_root / LIB)


def test_removal_when_the_packages_files_are_already_gone(kind, intel, ours, tmp_path):
    root = ROOTS[kind](tmp_path / "root")
    root.install(intel(), ours())
    shutil.rmtree(root / "usr/lib" / NAME)
    (root / "usr/sbin" / NAME).unlink()
    root.remove(NAME)
    assert not ours_in(root / LIB) and not list((root / "usr").rglob(f"{NAME}*"))


def test_dpkg_without_chroot_stays_inside_the_image(deb_root, packed, add_runtime, tmp_path):
    """The absolute link means one directory to this machine, and another in the image."""
    outside = add_runtime(tmp_path / "data/oneapi/compiler/2025.3/lib")
    inside = add_runtime(deb_root / str(outside)[1:])
    shutil.rmtree(deb_root / "opt/intel")
    os.symlink(tmp_path / "data", deb_root / "opt/intel")
    (deb_root / "bin/busybox").unlink()
    deb_root.manager("--force-script-chrootless", "--install", packed()["deb"])
    assert_placed(inside, packed())
    deb_root.manager("--force-script-chrootless", "--purge", NAME)
    assert not ours_in(inside) and not ours_in(outside)


def test_dnf_installroot(packed, tmp_path):
    need("dnf")
    root = ROOTS["rpm"](tmp_path / "root")
    # dnf cannot be told where the database is, and Debian's rpm looks in the home directory.
    (tmp_path / ".rpmmacros").write_text("%_dbpath /var/lib/rpm\n")

    def dnf(*arguments):
        run(
            *AS_ROOT,
            "dnf",
            "--assumeyes",
            "--noplugins",
            f"--installroot={root.path}",
            "--releasever=9",
            "--disablerepo=*",
            *arguments,
            env={"HOME": tmp_path},
        )

    dnf("install", packed()["rpm"], runtime_package("rpm", tmp_path))
    assert_placed(root / LIB, packed())
    dnf("remove", INTEL)
    assert not (root / "opt/intel").exists()
    root.verify()


@pytest.mark.exhaustive
@pytest.mark.parametrize("suite", SUITES)
def test_older_and_newer_package_managers(suite, kind, intel, ours, packed, tmp_path):
    """In a whole Debian, so with GNU's tools where the other roots have busybox."""
    system = Suite(suite, ["rpm"], tmp_path / "system")
    install, remove = {
        "rpm": (["rpm", "--upgrade", "--nodeps"], ["rpm", "--erase"]),
        "deb": (["dpkg", "--install"], ["dpkg", "--purge"]),
    }[kind]

    def add(package):
        system.run(*install, f"/mnt/{package.name}", binds={package.parent: "/mnt"})

    add(ours())
    for package, version in [(intel(), 1), (ours(2), 2), (intel(patch=1), 2)]:
        add(package)
        assert_placed(system.path / LIB, packed(version))
    system.run(*remove, INTEL)
    assert not (system.path / "opt/intel").exists()
    add(intel())
    assert_placed(system.path / LIB, packed(2))
    system.run(*remove, NAME)
    assert not ours_in(system.path / LIB)
