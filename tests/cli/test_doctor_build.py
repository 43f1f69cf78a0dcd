"""doctor names the build of an adapter, and warns of one that can give wrong results."""

import pytest

from support import TOP, URPACK, VERSION, need, run, version
from support.machine import FILE, checks, examined, findings, share
from support.packages import pack


def install(machine, adapter):
    machine.remove_adapter()
    run("sh", pack(adapter, "--format=sh")["sh"], "--oneapi-root", machine.root)


def adapter_line(machine):
    return machine.run(URPACK, "doctor").stdout.splitlines()[1].partition(", ")[2]


def test_a_missing_mend_of_speed_is_only_named(machine):
    install(machine, machine.parts.build_adapter(machine.top / FILE, build="9.1 fill=speed"))
    assert adapter_line(machine) == (
        f"placed by the installer of oneapi-ur-cuda-2025.3 (version {version()}-1), "
        "built by urpack 9.1 without the mends fill"
    )
    assert findings(machine.doctor()) == []


def test_a_missing_mend_of_results_is_a_warning_even_in_a_copy_by_hand(machine):
    build = f"{VERSION} fill=speed buffer-map=results $(reboot)=results"
    machine.place(machine.parts.build_adapter(machine.top / FILE, build=build), receipt=False)
    report = machine.doctor()
    assert examined(report)["adapter"]["missing_mends"] == ["buffer-map", "fill"]
    (warning,) = findings(report, "warning")
    assert warning["check"] == "adapter-mends" and warning["cause"].endswith(": buffer-map")
    assert "can give wrong results" in report["run"]["detail"]


def test_a_real_build_says_which_urpack_made_it_and_which_mends_were_off(machine, bench):
    machine.place(bench.adapter().library, receipt=False)
    report = machine.doctor()
    adapter, (warning,) = examined(report)["adapter"], report["run"]["findings"]
    assert adapter["urpack_version"] == VERSION and warning["check"] == "adapter-mends"
    assert "buffer-migration" in adapter["missing_mends"] and "buffer-migration" in warning["cause"]


def test_a_new_package_does_not_vouch_for_an_old_guarded_library(machine, bench):
    old = machine.top / FILE
    old.write_bytes(bench.adapter().library.read_bytes().replace(b"urpack-build", b"\0" * 12))
    install(machine, old)
    assert adapter_line(machine).endswith("built by urpack 0.2.0 or earlier")
    assert checks(machine.doctor(), "warning") == ["adapter-mends"]


def test_a_library_that_urpack_only_packaged_is_no_fault(machine):
    install(machine, machine.parts.build_adapter(machine.top / FILE, build=None))
    report = machine.doctor()
    assert (examined(report)["adapter"]["missing_mends"], findings(report)) == (None, [])


@pytest.mark.parametrize("fixture", ["packages-1/hooks", "packages-1/owned", "packages-2"])
def test_the_packages_of_earlier_urpacks_must_be_upgraded(machine, fixture):
    need("dpkg-deb")
    machine.remove_adapter()
    (package,) = (TOP / "tests/fixtures" / fixture).glob("*.deb")
    run("dpkg-deb", "--extract", package, machine.top / "unpacked")
    share(machine.top / "unpacked", machine.top)
    for command in machine.top.glob("usr/sbin/*"):
        run("sh", command, "sync", "--root", machine.top)
    report = machine.doctor("--root", machine.top, status=None)
    (warning,) = [each for each in findings(report) if each["check"] == "adapter-mends"]
    assert warning["remedy"].startswith("upgrade the package oneapi-ur-cuda-2025.3 ")
