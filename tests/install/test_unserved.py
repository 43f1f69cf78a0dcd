"""A release of oneAPI that has no adapter is never passed over in silence."""

import shutil

import pytest

from support import snapshot, urpack, urpack_json, write_json
from support.clients import MANAGERS, Client
from support.placement import FILE, LIB, NAME, SONAME, assert_placed
from support.roots import ONEAPI, ROOTS, RUNTIME, runtime_package, stub_package

NEXT = "oneapi-ur-cuda-2026.1"
NEXT_LIB = f"{ONEAPI}/compiler/2026.1/lib"
NEXT_RELEASE = {"release": "2026.1"}


def notices(result):
    return [line for line in (result.stdout + result.stderr).splitlines() if "no adapter" in line]


def next_release(kind, directory, patch=0):
    """As Intel's come: several packages, each with files in the release's directory."""
    (directory / "tools" / NEXT_LIB).mkdir(parents=True, exist_ok=True)
    (directory / "tools" / NEXT_LIB / "libimf.so").touch()
    return [
        runtime_package(kind, directory, patch=patch, **NEXT_RELEASE),
        stub_package(kind, directory, "tools-2026.1", f"1.{patch}", directory / "tools"),
    ]


def test_status_names_the_package_and_check_fails(machine, add_runtime):
    machine.run("sync")
    assert not notices(machine.run("check"))
    add_runtime(machine / NEXT_LIB, **NEXT_RELEASE)
    before = snapshot(machine.path)
    line = (
        f"{NAME}: no adapter for oneAPI 2026.1 in {machine / NEXT_LIB}; "
        f"programs there get no GPU until you install {NEXT}"
    )
    assert notices(machine.run("status")) == [line]
    assert notices(machine.run("check", status=1)) == [line]
    assert snapshot(machine.path) == before


def test_check_fails_until_the_new_package_has_placed_its_adapter(machine, packed, add_runtime):
    add_runtime(machine / NEXT_LIB, **NEXT_RELEASE)
    machine.run("sync")
    machine.unpack(packed(**NEXT_RELEASE))
    machine.command = packed().command
    assert f"run '{NEXT} sync'" in machine.run("check", status=1).stderr
    machine.command = packed(**NEXT_RELEASE).command
    machine.run("sync")
    machine.command = packed().command
    assert not notices(machine.run("check"))


def test_a_runtime_that_was_replaced_in_place_is_named(machine, add_runtime):
    redist = add_runtime(machine / ONEAPI / "redist/lib")
    machine.run("sync")
    add_runtime(redist, **NEXT_RELEASE)
    (line,) = notices(machine.run("status", status=1))
    assert str(redist) in line and line.endswith(NEXT)


def test_an_adapter_written_over_that_of_an_earlier_release_counts(machine, add_runtime):
    redist = add_runtime(machine / ONEAPI / "redist/lib")
    machine.run("sync")
    add_runtime(redist, **NEXT_RELEASE)
    (redist / SONAME).unlink()
    (redist / SONAME).write_text("as pip writes it")
    assert not notices(machine.run("status", status=1))


def test_no_package_is_named_where_none_can_exist(machine, add_runtime):
    for release in ("2025.1", "2025.2"):
        add_runtime(machine / ONEAPI / f"compiler/{release}/lib", release="2025.2")
    machine.run("sync")
    (line,) = notices(machine.run("check", status=1))
    assert "2025.1" not in line and line.endswith("install oneapi-ur-cuda-2025.2")


@pytest.mark.parametrize("kind", ROOTS)
@pytest.mark.parametrize("libdir", [LIB, f"{ONEAPI}/redist/lib"])
def test_the_package_of_an_absent_release_is_quiet_on_a_healthy_node(
    kind, libdir, packed, tmp_path
):
    root = ROOTS[kind](tmp_path / "root")
    root.install(runtime_package(kind, tmp_path, library_directory=libdir))
    result = root.install(
        packed(release="2025.2")[kind], packed()[kind], packed(**NEXT_RELEASE)[kind]
    )
    said = (result.stdout + result.stderr).splitlines()
    assert [line for line in said if line.startswith("oneapi-ur")] == [
        f"{NAME}: placed {FILE} in /{libdir}"
    ]
    checked = root.run(f"/usr/sbin/{NEXT}", "check")
    assert checked.stdout + checked.stderr == ""
    assert "install it" not in root.run(f"/usr/sbin/{NEXT}", "status", status=1).stderr

    root.run(f"/usr/sbin/{NAME}", "remove")
    assert f"run '{NAME} sync'" in root.run(f"/usr/sbin/{NEXT}", "check", status=1).stderr
    shutil.rmtree(root / ONEAPI)
    assert "no oneAPI 2026.1 runtime" in root.run(f"/usr/sbin/{NEXT}", "check", status=1).stderr


def test_list_names_the_package(machine, add_runtime, tmp_path):
    add_runtime(machine / NEXT_LIB, **NEXT_RELEASE)
    add_runtime(machine / ONEAPI / "compiler/2031.4/lib")
    machine.run("sync")
    manifest = {"schema": 1, "package": {"oneapi_roots": [str(machine / ONEAPI)]}}
    write_json(tmp_path / "manifest.json", manifest)
    installed = urpack_json("list")["installed"]
    assert [(each["oneapi_version"], each["missing_packages"]) for each in installed] == [
        ("2025.3", []),
        ("2026.1", [NEXT]),
        ("2031.4", ["oneapi-ur-cuda-2031.4"]),
    ]
    first, second = notices(urpack("list"))
    assert NEXT in first and "oneapi-ur-cuda-2031.4" in second and "urpack update" in second


@pytest.mark.parametrize("kind", ROOTS)
def test_a_release_that_comes_with_its_adapter_is_no_news(kind, packed, tmp_path):
    root = ROOTS[kind](tmp_path / "root")
    root.install(runtime_package(kind, tmp_path), packed()[kind])
    result = root.install(*next_release(kind, tmp_path), packed(**NEXT_RELEASE)[kind])
    assert not notices(result)
    assert_placed(root / NEXT_LIB, packed(**NEXT_RELEASE))


@pytest.mark.slow
@pytest.mark.parametrize("manager", MANAGERS)
def test_the_transaction_prints_one_line(manager, packed, tmp_path):
    client = Client(manager, "host", tmp_path)
    kind, root = client.kind, object.__new__(ROOTS[client.kind])
    root.path = client.path

    def install(*packages):
        files = [shutil.copy(package, tmp_path / f"new-{package.name}") for package in packages]
        unsigned = ["--allow-unsigned-rpm"] if manager == "zypper" else []
        return notices(client("install", *unsigned, *files))

    ours = [packed(), packed(release="2025.2"), packed(backend="hip")]
    root.install(*(each[kind] for each in ours))
    # One of our own packages is upgraded in the same transaction.
    (line,) = install(*next_release(kind, tmp_path), packed(2)[kind])
    assert f"oneAPI 2026.1 in /{NEXT_LIB};" in line
    assert sorted(line.split(" install ")[1].split()) == [NEXT, "oneapi-ur-hip-2026.1"]
    assert_placed(root / LIB, packed(2))

    (line,) = install(*next_release(kind, tmp_path, patch=1))
    assert NEXT in line

    root.remove(NAME, "oneapi-ur-cuda-2025.2", "oneapi-ur-hip-2025.3")
    assert not (root / "var/lib/oneapi-ur").exists()
    assert f"{RUNTIME}-2026.1" in root.installed()
