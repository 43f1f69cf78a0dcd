"""sync, status and remove, run by hand."""

import os
import shutil

import pytest

from support import TOP, conda_prefix, libraries, run, snapshot
from support.placement import (
    FILE,
    LIB,
    LINK_NAME,
    NAME,
    RECEIPT,
    SONAME,
    Machine,
    add_foreign,
    add_view,
    assert_placed,
    ours_in,
    receipt_in,
)
from support.roots import ONEAPI


def test_life_cycle(machine, packed):
    view = add_view(machine / ONEAPI)
    before = snapshot(machine.path)
    assert "missing or out of date" in machine.run("status", status=1).stderr
    assert "would place" in machine.run("sync", "--dry-run").stdout
    assert snapshot(machine.path) == before

    result = machine.run("sync", umask=0o077)
    assert (result.stdout, result.stderr) == (f"{NAME}: placed {FILE} in {machine / LIB}\n", "")
    assert_placed(machine / LIB, packed())
    assert (machine / LIB / RECEIPT).stat().st_mode & 0o777 == 0o644
    assert os.readlink(view / SONAME) == f"../../compiler/2025.3/lib/{SONAME}"
    changed = (machine / LIB).stat().st_mtime_ns
    assert "already in place" in machine.run("sync").stdout
    assert "would remove" in machine.run("remove", "--dry-run").stdout
    machine.run("status")
    assert (machine / LIB).stat().st_mtime_ns == changed

    machine.run("remove")
    assert snapshot(machine.path) == before
    assert "nothing to remove" in machine.run("remove").stdout


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["snyc"],
        ["sync", "remove"],
        ["sync", "--oneapi-root"],
        ["sync", "--oneapi-root="],
        ["sync", "--oneapi-root", "/a\nb"],
    ],
)
def test_wrong_usage(machine, words):
    assert "see --help" in machine.run(*words, status=2).stderr


def test_runs_on_glibc_2_17(machine, packed):
    lib = conda_prefix("gcc-7") / "x86_64-conda-linux-gnu/sysroot/lib64"
    on_old_glibc = [lib / "ld-2.17.so", "--library-path", lib]
    run(*on_old_glibc, *machine.argv("sync"))
    assert_placed(machine / LIB, packed())
    run(*on_old_glibc, *machine.argv("check"))
    run(*on_old_glibc, *machine.argv("remove"))
    assert not ours_in(machine / LIB)


def test_no_matching_runtime_names_the_releases_found(tmp_path, packed, add_runtime):
    machine = Machine(tmp_path / "machine", packed())
    add_runtime(machine / ONEAPI / "compiler/2025.2/lib", release="2025.2")
    (machine / ONEAPI / "compiler/latest").symlink_to("2025.2")
    (line,) = machine.run("sync", status=1).stderr.splitlines()
    assert "no oneAPI 2025.3 runtime in /opt/intel/oneapi (has 2025.2)" in line


@pytest.mark.parametrize("change", [slice(1, None), slice(None, -1), None])
def test_other_tables_under_the_same_release_name(machine, add_runtime, change):
    tables = tuple(libraries.tables_of("2025.3"))
    machine.run("sync")
    add_runtime(machine / LIB, tables=tables[change] if change else (*tables, "Graph"))
    assert "out of place" in machine.run("status", status=1).stderr
    assert "other function tables" in machine.run("sync", status=1).stderr
    assert not ours_in(machine / LIB)


def test_same_tables_under_another_signature(machine, add_runtime):
    flat = add_runtime(
        machine / "env/lib", release="2026.1", tables=tuple(libraries.tables_of("2025.3"))
    )
    assert "is oneAPI 2026.1" in machine.run("sync", "--oneapi-root", "/env", status=1).stderr
    assert not ours_in(flat)


def test_runtime_for_another_processor(machine):
    with open(machine / LIB / "libur_loader.so.0", "r+b") as loader:
        loader.seek(18)
        loader.write(b"\x15")
    assert "another processor" in machine.run("sync", status=1).stderr


@pytest.mark.parametrize(
    "root", ["", "/", "/compiler/2025.3", "/compiler/latest", "/2025.3", "/2025.3/.."]
)
def test_spellings_of_a_root(machine, packed, root):
    view = add_view(machine / ONEAPI)
    (machine / ONEAPI / "compiler/latest").symlink_to("2025.3")
    assert machine.run("sync", f"--oneapi-root=/{ONEAPI}{root}").stderr == ""
    assert_placed(machine / LIB, packed())
    assert (view / SONAME).exists()


def test_several_roots_each_once_and_one_failure_fails_the_run(machine, packed, add_runtime):
    sites = [
        machine / LIB,
        add_runtime(machine / "conda/lib"),
        add_runtime(machine / "dpcpp/lib64"),
    ]
    (machine / "conda/lib64").symlink_to("lib")
    machine.list_roots(f"/conda\n/missing\n/dpcpp\n/{ONEAPI}/\n")
    assert len(machine.run("sync").stdout.splitlines()) == 3
    for site in sites:
        assert_placed(site, packed())
    (sites[1] / RECEIPT).write_text("damaged")
    machine.run("remove", status=1)
    assert not ours_in(sites[0]) and not ours_in(sites[2])


def test_unlisted_root_gets_a_warning(machine, add_runtime):
    add_runtime(machine / "conda/lib")
    assert (
        "only once its root is in /etc/oneapi-ur/roots"
        in machine.run("sync", "--oneapi-root", "/conda").stderr
    )
    assert not ours_in(machine / LIB)


@pytest.mark.parametrize("lost", [FILE, SONAME, LINK_NAME, f"../../../2025.3/lib/{SONAME}"])
def test_sync_repairs(machine, packed, lost):
    view = add_view(machine / ONEAPI)
    machine.run("sync")
    (machine / LIB / lost).unlink()
    machine.run("status", status=1)
    machine.run("sync")
    assert_placed(machine / LIB, packed())
    assert (view / SONAME).exists()


@pytest.mark.parametrize("home", [f"{ONEAPI}/umf/1.0/lib", LIB, "usr/lib64"])
def test_status_says_when_umf_is_gone(machine, home):
    (machine / LIB / "libumf.so.1").unlink()
    (machine / home).mkdir(parents=True, exist_ok=True)
    (machine / home / "libumf.so.1").touch()
    machine.run("sync")
    assert "libumf" not in machine.run("status").stderr
    (machine / home / "libumf.so.1").rename(machine / home / "libumf.so.0")
    result = machine.run("status", status=1)
    assert "libumf.so.1 is missing" in result.stderr and "in place" not in result.stdout


def test_quiet_sync_says_only_what_is_news(machine, add_runtime):
    assert "placed" in machine.run("sync", "--quiet").stdout
    result = machine.run("sync", "--quiet")
    assert result.stdout + result.stderr == ""
    add_runtime(machine / LIB, tables=tuple(libraries.tables_of("2025.2")))
    for _ in ("as it removes the adapter", "while there is none"):
        assert "skipped" in machine.run("sync", "--quiet", status=1).stderr


def test_damaged_payload_leaves_the_working_adapter(machine, packed):
    machine.run("sync")
    machine.unpack(packed(2))
    (machine / "usr/lib" / NAME / FILE).write_bytes(b"cut")
    assert "is damaged" in machine.run("sync", status=1).stderr
    assert_placed(machine / LIB, packed())


def test_missing_payload_takes_the_adapter_out(machine):
    machine.run("sync")
    shutil.rmtree(machine / "usr/lib" / NAME)
    assert "is missing" in machine.run("sync", status=1).stderr
    assert not ours_in(machine / LIB)


DAMAGE = {
    "emptied": lambda content: b"",
    "cut in its header": lambda content: content[:100],
    "cut": lambda content: content[:-3000],
    "zeroed": lambda content: bytes(len(content)),
    "one byte": lambda content: content[:5000] + bytes([content[5000] ^ 1]) + content[5001:],
}


def test_a_damaged_copy_of_ours_is_replaced_or_removed(machine, packed):
    before = snapshot(machine / LIB)
    machine.run("sync")
    current = packed()
    steps = [packed(), packed(), packed(2), packed(3, name=f"{SONAME}.13.0"), None]
    for damage, step in zip(DAMAGE.values(), steps):
        (machine / LIB / current.library.name).write_bytes(damage(current.content))
        if current := step:
            machine.unpack(step)
            assert "corrupt" in machine.run("status", status=1).stderr
            assert machine.run("sync").stderr == ""
            assert_placed(machine / LIB, step)
    assert "removed from" in machine.run("remove").stdout
    assert snapshot(machine / LIB) == before


@pytest.mark.parametrize("action, status", [("sync", 1), ("remove", 0)])
def test_another_build_written_over_ours_is_left_and_said_to_be(machine, packed, action, status):
    machine.run("sync")
    (machine / LIB / FILE).write_bytes(packed(2).content)
    said = machine.run(action, status=status).stdout
    assert f"leaves {FILE} in" in said and "removed" not in said
    assert (machine / LIB / SONAME).read_bytes() == packed(2).content


FOREIGN = {
    "same name": {},
    "Intel's links": {"dot": "./"},
    "other version": {"name": f"{SONAME}.11.0"},
    "plain file": {"name": SONAME},
}


@pytest.mark.parametrize("linked_in_view", [False, True])
@pytest.mark.parametrize("form", FOREIGN)
def test_force_sets_aside_and_remove_puts_back(machine, packed, form, linked_in_view):
    if linked_in_view:
        add_foreign(machine / LIB, **FOREIGN[form])
    view = add_view(machine / ONEAPI)
    add_foreign(machine / LIB, **FOREIGN[form])
    before = snapshot(machine / ONEAPI)
    assert "is not ours; --force" in machine.run("sync", status=1).stderr
    machine.run("remove")
    assert snapshot(machine / ONEAPI) == before

    machine.run("sync", "--force")
    renamed = packed(3, name=f"{SONAME}.13.0")
    machine.unpack(renamed)
    machine.run("sync")
    assert (view / SONAME).read_bytes() == renamed.content
    machine.run("remove")
    assert snapshot(machine / ONEAPI) == before


def test_a_newer_foreign_adapter_beats_the_one_set_aside(machine):
    add_foreign(machine / LIB)
    machine.run("sync", "--force")
    add_foreign(machine / LIB, content=b"newer")
    machine.run("sync", status=1)
    assert ours_in(machine / LIB) == {FILE, SONAME, LINK_NAME}
    assert (machine / LIB / LINK_NAME).read_bytes() == b"newer"


def test_foreign_adapter_in_the_view_is_no_success(machine):
    view = add_view(machine / ONEAPI)
    (view / SONAME).write_text("another")
    assert f"still get the other {SONAME}" in machine.run("sync", status=1).stderr
    machine.run("remove")
    assert ours_in(view) == {SONAME}


def test_package_succeeds_its_installer_but_not_the_reverse(machine, packed):
    installer = ["sh", packed()["sh"], "--oneapi-root", machine / ONEAPI]
    run(*installer)
    machine.run("sync")
    assert f"placed by the package {NAME}" in run(*installer, status=1).stderr
    run(*installer, "--uninstall")
    assert_placed(machine / LIB, packed())


def test_receipt_from_a_newer_version_is_respected(machine):
    machine.run("sync")
    receipt = machine / LIB / RECEIPT
    receipt.write_text(receipt.read_text().replace("format=2", "format=3"))
    before = snapshot(machine / LIB)
    for action in ("sync", "status", "remove"):
        assert "newer version" in machine.run(action, status=1).stderr
    assert snapshot(machine / LIB) == before


@pytest.mark.parametrize("steps", [[["remove", "--force"]], [["sync", "--force"], ["remove"]]])
def test_force_gets_past_a_damaged_receipt(machine, steps):
    machine.run("sync")
    (machine / LIB / RECEIPT).write_bytes(bytes(200))
    for words in steps:
        machine.run(*words)
    assert not ours_in(machine / LIB)


@pytest.mark.parametrize("action", ["sync", "remove"])
def test_receipt_of_format_1_still_opens(machine, packed, action):
    """The fixture is what version 0.1.0 wrote for a file with this content. Never rewrite it."""
    view = add_view(machine / ONEAPI)
    before = snapshot(machine / ONEAPI)
    add_foreign(machine / LIB, content=b"an adapter of format 1\n")
    for name in (FILE, SONAME, LINK_NAME):
        (view / name).symlink_to(f"../../compiler/2025.3/lib/{name}")
    shutil.copy(TOP / "tests/fixtures/receipt/format-1", machine / LIB / RECEIPT)
    machine.run(action)
    if action == "sync":
        assert_placed(machine / LIB, packed())
        assert receipt_in(machine / LIB)["unified"] == "1"
    else:
        assert snapshot(machine / ONEAPI) == before
