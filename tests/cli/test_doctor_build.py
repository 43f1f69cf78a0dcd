"""doctor names the build of an adapter, and warns of one that can give wrong results."""

import pytest

from support import TOP, VERSION, need, run
from support.machine import FILE, examined, findings, share


def test_a_missing_mend_of_results_is_a_warning_even_in_a_copy_by_hand(machine):
    build = f"{VERSION} fill=speed buffer-map=results $(reboot)=results"
    machine.place(machine.parts.build_adapter(machine.top / FILE, build=build), receipt=False)
    report = machine.doctor()
    assert examined(report)["adapter"]["missing_mends"] == ["buffer-map", "fill"]
    (warning,) = findings(report, "warning")
    assert warning["check"] == "adapter-mends" and warning["cause"].endswith(": buffer-map")
    assert "can give wrong results" in report["run"]["detail"]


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
