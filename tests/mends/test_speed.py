"""The mends that are about speed and clocks, by the checks that also run on a GPU."""

import re
from pathlib import Path

import pytest

from support import TOP, conda_prefix, run

CHECKS = Path(__file__).with_name("speed_on_mock.cpp")
OLDER_2026 = [pytest.param(name, marks=pytest.mark.exhaustive) for name in ("2026.0", "2026.1")]

# What each check must find wrong with an adapter that lacks the mend.
FAULTS = {
    "fill": ["a large fill is one pass", "USM", "buffers", "USM in a graph", "buffers in a graph"],
    "barrier": ["a barrier visits few streams"],
    "group-shape": ["the groups of odd cubes lie along the rows"],
    "event-times": [
        "profiling leaks no events",
        "a submission does not wait",
        "times are within 100 ns in an old process",
    ],
    "submit-time": ["a profiled command records two events"],
}


def mend_of(check):
    return "queue" if check in ("barrier", "event-times", "submit-time") else check


@pytest.mark.parametrize("mend", FAULTS)
@pytest.mark.parametrize("version", ["2025.3", "2026.2", *OLDER_2026])
def test_each_check_passes_with_its_mend(mended_on, version, mend):
    mended = mended_on(version)
    assert mend_of(mend) in [applied["name"] for applied in mended.provenance()["mends"]]
    result = mended.run(CHECKS, mend, MOCK_GPUS="80,90")
    assert ": right" in result.stdout and not result.stderr


@pytest.mark.parametrize("mend", FAULTS)
def test_each_check_fails_without_it(mended_on, mend):
    mended = mended_on("2026.2")
    assert mend_of(mend) in mended.provenance(off="all")["mends_off"]
    said = mended.run(CHECKS, mend, off="all", status=1).stdout
    assert all(f"{fault}: WRONG" in said for fault in FAULTS[mend])


def test_fills_are_right_where_the_driver_compiles_no_ptx(mended_on):
    assert ": right" in mended_on("2026.2").run(CHECKS, "fill", CUDA_DISABLE_PTX_JIT=1).stdout


def test_times_that_are_read_after_hours_have_no_jump_and_keep_few_events(mended_on):
    assert "300 ns: right" in mended_on("2026.2").run(CHECKS, "long-run").stdout
    assert (
        "300 ns: WRONG" in mended_on("2026.2").run(CHECKS, "long-run", off="all", status=1).stdout
    )


def test_the_fill_kernel_is_valid_ptx():
    code = (TOP / "src/adapter/mends/fill/cuda_kernel.hpp").read_text()
    Path("fill.ptx").write_text(re.search(r'R"\((.*?)\)";', code, re.S)[1])
    for gpu in "sm_50", "sm_90":
        assert not run(conda_prefix("cuda-12.4") / "bin/ptxas", "-arch", gpu, "fill.ptx").stderr


def test_an_adapter_with_no_mends_has_none_of_their_code(mended_on):
    mended = mended_on("2026.2")
    with_all, with_none = (
        (mended.adapter(off) / "lib/libur_adapter_cuda.so.0").read_bytes() for off in (None, "all")
    )
    for trace in b"urpack_fill", b"nvmlDeviceGetHandleByPciBusId":
        assert trace in with_all and trace not in with_none
