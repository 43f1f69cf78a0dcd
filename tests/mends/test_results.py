"""The mends of wrong results and of GPUs that start unused, by the checks that also run on a GPU."""

import json
import re
import shutil

import pytest

from support import TOP, conda_prefix, run
from support.mended import ADAPTER

HOST = ["native-command", "lazy-start", "quiet-queries", "nvml", "host-import"]
API = """
    null-accessor argument-size local-memory graph-finalize program-binary launch-capabilities
    context-copy buffer-map sub-buffer queue-release group-size
""".split()
LAUNCHES = """
    launch-range last-error rounded-range large-arguments empty-commands heavy-reduction
    program-link kernel-bundles aligned-alloc native-handles first-fill fill-after-cuda
    foreign-fill prepared-memory
""".split()
BUFFERS = ["buffer-migration", "random-buffer-commands", "host-read"]
PROGRAMS = {"host": HOST, "api": API, "launches": LAUNCHES, "buffers": BUFFERS}
CHECKS = {name: program for program, names in PROGRAMS.items() for name in names}
# Each of the other checks has the name of its mend.
MEND_OF = {
    "native-command": "queue",
    "buffer-map": "queue",
    "rounded-range": "group-shape",
    "first-fill": "fill",
    "fill-after-cuda": "fill",
    "foreign-fill": "fill",
    "prepared-memory": "host-import",
    "random-buffer-commands": "buffer-migration",
    "host-read": "buffer-migration",
}
OLDER_2026 = [pytest.param(name, marks=pytest.mark.exhaustive) for name in ("2026.0", "2026.1")]
VERSIONS = ["2025.3", "2026.2", *OLDER_2026]


def check(mended, mend, off=None, **options):
    source = TOP / f"tests/gpu/mends_{CHECKS[mend]}.cpp"
    if mend not in HOST:
        options["UR_ADAPTERS_FORCE_LOAD"] = mended.adapter(off) / "lib/libur_adapter_cuda.so.0"
    return mended.run(source, mend, off=off, **{"MOCK_GPUS": "80,90", **options})


@pytest.mark.parametrize("mend", CHECKS)
@pytest.mark.parametrize("version", VERSIONS)
def test_each_check_passes_with_its_mend(mended_on, version, mend):
    result = check(mended_on(version), mend)
    assert f"{mend}: right" in result.stdout
    # The mock driver refuses a memset of another GPU's memory, and says so.
    assert mend == "foreign-fill" or not result.stderr


@pytest.mark.parametrize("mend", CHECKS)
def test_each_check_fails_without_it(mended_on, mend):
    assert f"{mend}: WRONG" in check(mended_on("2026.2"), mend, off="all", status=1).stdout


def test_buffers_are_right_on_four_gpus(mended_on):
    result = check(mended_on("2026.2"), "random-buffer-commands", MOCK_GPUS="80,80,90,90")
    assert "random-buffer-commands: right" in result.stdout and not result.stderr


@pytest.mark.parametrize("older", [{"MOCK_CUDA": 12000}, {"MOCK_GPUS": "61"}])
def test_an_older_driver_or_gpu_is_not_said_to_take_large_arguments(mended_on, older):
    assert (
        "at most 0 bytes" in check(mended_on("2026.2"), "large-arguments", status=1, **older).stdout
    )


@pytest.mark.slow
def test_the_mends_compile_with_the_oldest_gcc(mended_on, tmp_path):
    tools = conda_prefix("gcc-7") / "bin/x86_64-conda-linux-gnu"
    env = {"CC": f"{tools}-gcc", "CXX": f"{tools}-g++"}
    made = mended_on("2026.2").build(tmp_path, tmp_path / "cache", "--json", env=env)
    record = json.loads(made.stdout)["items"][0]["provenance"]
    assert " 7." in record["toolchain"]["compiler"]
    assert record["source"]["mends"] == mended_on("2026.2").provenance()["mends"]


def test_every_mend_is_applied_and_recorded(mended_on):
    mended = mended_on("2026.2")
    with_all, with_none = mended.provenance(), mended.provenance(off="all")
    names = [mend["name"] for mend in with_all["mends"]]
    assert {MEND_OF.get(name, name) for name in CHECKS} <= set(names)
    assert not with_all.get("mends_dropped") and not with_all.get("mends_off")
    assert not with_none.get("mends") and with_none["mends_off"] == names
    assert with_all["tree_sha256"] == with_none["tree_sha256"]


def test_an_edited_file_keeps_its_line_numbers_and_the_log_its_lines(mended_on):
    lines = (ADAPTER / "platform.cpp").read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if "__LINE__" in line]
    result = check(mended_on("2026.2"), "quiet-queries", UR_LOG_CUDA="level:error", status=1)
    assert f"listing at line {number}\n" in result.stderr
    assert "Unsupported ParamName" in result.stdout


@pytest.mark.parametrize("version", ["2025.2", *VERSIONS])
def test_a_gpu_that_cannot_start_throws_and_leaves_the_others_working(mended_on, version):
    node = {"MOCK_GPUS": "80,80,90,90", "MOCK_STATES": "46,0,2,214", "MOCK_TRACE": 1}
    result = check(mended_on(version), "lazy-start", **node)
    causes = {
        0: "is held by another process, or prohibited (error 46",
        2: "has no free memory (error 2",
        3: "did not start (error 214",
    }
    outcomes = dict(re.findall(r"^  GPU (\d) (.*?)(?=^  GPU|^lazy)", result.stdout, re.M | re.S))
    assert outcomes.pop("1") == "works\n" and len(outcomes) == 3
    for gpu, cause in causes.items():
        line = f"oneapi-ur: NVIDIA GPU {gpu} {cause}"
        assert outcomes[str(gpu)].startswith("throws") and line in outcomes[str(gpu)]
        assert result.stderr.count(line) == 1
    assert re.findall("mock: .*", result.stderr) == ["mock: context on GPU 1"]
    assert len(result.stderr.splitlines()) == 4


@pytest.mark.parametrize("fault", ["context-crash", "context-hang", "context-full", "prohibited"])
def test_listing_survives_whatever_a_context_would_do(mended_on, fault):
    assert not check(mended_on("2026.2"), "quiet-queries", MOCK_FAULT=fault).stderr


def test_without_lazy_start_one_busy_gpu_hides_all_with_one_line(mended_on):
    result = check(mended_on("2026.2"), "lazy-start", off="all", MOCK_STATES="0,46", status=1)
    assert "no CUDA device is listed" in result.stdout
    (line,) = result.stderr.splitlines()
    assert "NVIDIA GPUs are not available: GPU 1 is held by another process" in line


@pytest.mark.parametrize("visible, gpu", [("0", 0), ("1", 1), ("1,0", 1), ("GPU-22222222", 1)])
def test_nvml_answers_for_the_gpu_that_the_job_was_given(mended_on, visible, gpu):
    said = check(mended_on("2026.2"), "nvml", CUDA_VISIBLE_DEVICES=visible).stdout
    assert f"fan {10 * (gpu + 1)}\n  throttle reasons {gpu}\n" in said
    assert f"power {50000 * (gpu + 1)} to {150000 * (gpu + 1)}\n" in said


@pytest.mark.parametrize("trouble", ["missing", "does not start"])
def test_only_its_queries_need_nvml(mended_on, tmp_path, trouble):
    mended = mended_on("2026.2")
    node = {"MOCK_NVML_ERROR": 9}
    if trouble == "missing":
        shutil.copy(mended.driver, tmp_path)
        node = {"LD_LIBRARY_PATH": f"{mended.libdir}:{mended.adapter()}/lib:{tmp_path}"}
    result = check(mended, "nvml", **node)
    assert "works without: right" in result.stdout and "fan" not in result.stdout
    assert not result.stderr
    library = mended.adapter() / "lib/libur_adapter_cuda.so.0"
    assert "nvidia-ml" not in run("readelf", "--dynamic", library).stdout
