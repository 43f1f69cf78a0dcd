"""How a build chooses mends. tests/mends has what they do."""

import re
from pathlib import Path

import pytest

from support import (
    TOP,
    conda_prefix,
    oneapi_prefix,
    snapshot,
    urpack,
    urpack_json,
    write_json,
)
from support.mend_confs import field, mends_of
from support.mended import mended_on, write_source  # noqa: F401
from support.sample import SAMPLE, build_arguments

ADAPTER = Path("source/unified-runtime/source/adapters/cuda")
OF_CUDA = mends_of("cuda")


@pytest.fixture
def build():
    """The arguments that build a copy of the working sample, which is in ./source."""
    return [
        *("build", "--oneapi", "2025.3", "--source", write_source(Path("source"), "2025.3")),
        *("--cuda", conda_prefix("cuda-12.4"), "--umf", oneapi_prefix("2025.3")),
        *("--tracing", "off", "--cache", "cache", "--format", "tar", "--no-node-program"),
    ]


def edit(path, before, after):
    assert before in path.read_text()
    path.write_text(path.read_text().replace(before, after))


def planned(*arguments):
    return urpack_json(*arguments, "--dry-run")["items"][0]


def lacking(record):
    return {mend["name"]: mend["reason"] for mend in record["mends_lacking"]}


COPY = "std::memcpy(ArgPointers"
CALL = "cuMemcpy2DAsync("


@pytest.mark.parametrize(
    "mend, file, before, after",
    [
        ("argument-size", "kernel.hpp", COPY, "memcpy(ArgPointers"),
        ("argument-size", "kernel.hpp", COPY, f"// {COPY}"),
        ("argument-size", "kernel.hpp", COPY, f"our{COPY}"),
        ("argument-size", "kernel.hpp", COPY, f"{COPY}[Index], Arg, 0); {COPY}"),
        ("host-import", "enqueue.cpp", CALL, f"/* {CALL} */ other("),
        ("host-import", "enqueue.cpp", CALL, f'other("{CALL}", '),
        ("host-import", "enqueue.cpp", CALL, "cuMemcpy2DAsyncBatch("),
        ("lazy-start", "platform.cpp", "cuEventRecord(EvBase", "cuEventRecord(First"),
    ],
    ids="reworded comment longer-name twice call-in-comment call-in-string longer-call half".split(),
)
def test_a_lost_mend_of_results_stops_a_build_and_a_dry_run(build, mend, file, before, after):
    edit(ADAPTER / file, before, after)
    source = snapshot(Path("source"))
    dry = urpack(*build, "--dry-run", status=1).stderr
    assert not Path("cache").exists()
    said = urpack(*build, status=1).stderr
    assert said == dry and f"  - {mend}: " in said and f"--no-mend {mend}" in said
    assert not Path("dist").exists() and snapshot(Path("source")) == source

    remedy = [word for pair in re.findall(r"(--no-mend) ([-\w]+)", said) for word in pair]
    plan = planned(*build, *remedy)
    assert lacking(plan)[mend] == "off" and mend not in plan["mends"]


def test_a_source_that_takes_no_mend_is_told_to_turn_all_off(kit):
    said = urpack(*build_arguments(kit, SAMPLE, mends=True), status=1).stderr
    assert "add --no-mend all" in said and not Path("dist").exists()


def test_a_lost_mend_of_speed_is_only_a_warning(build):
    edit(ADAPTER / "command_buffer.cpp", "auto SyncPoints", "auto Points")
    said = urpack(*build, "--dry-run")
    assert re.search("warning: .* graph-finalize, which is only for speed", said.stderr)
    assert "lacks      graph-finalize\n" in said.stdout
    (mend,) = planned(*build)["mends_lacking"]
    assert (mend["corrects"], mend["reason"]) == ("speed", "unrecognised")


def test_a_cured_source_lacks_nothing_but_a_comment_is_no_cure(build):
    edit(ADAPTER / "command_buffer.cpp", "auto SyncPoints", "const auto &SyncPoints")
    edit(ADAPTER / "kernel.hpp", COPY, f"/* if (Size > ParamSizes[Index]) */ {COPY}")
    plan = planned(*build)
    assert "graph-finalize" not in plan["mends"] and "argument-size" in plan["mends"]
    assert not plan["mends_lacking"]


@pytest.mark.slow
def test_a_mend_that_does_not_compile_is_named(build):
    for name in "ur_ddi.h", "tables.def":
        edit(Path("source/unified-runtime/include") / name, "pfnContextMemcpyExp", "pfnRenamed")
    said = urpack(*build, status=1).stderr
    assert "the mend context-copy does not compile" in said and "--no-mend context-copy;" in said
    assert "plain build" not in said and not Path("dist").exists()


def test_a_plan_with_no_source_says_that_it_tried_no_mend():
    arguments = ["build", "--oneapi", "2025.3", "--cuda", "pinned", "--cache", "cache"]
    plan = planned(*arguments)
    assert sorted(plan["mends"]) == OF_CUDA and "mends_lacking" not in plan
    assert "no mend was tried" in urpack(*arguments, "--dry-run").stdout


def test_the_manifest_and_the_option_turn_mends_off_together(build):
    write_json(Path("manifest.json"), {"mends": {"off": ["argument-size"]}})
    plan = planned(*build, "--no-mend", "graph-finalize")
    assert lacking(plan) == {"argument-size": "off", "graph-finalize": "off"}
    assert planned(*build, "--no-mend", "all")["mends"] == []
    assert "'host-import'?" in urpack(*build, "--no-mend", "host-imprt", status=2).stderr


def test_each_name_that_was_released_is_still_accepted(build):
    released = """
        native-command buffer-map buffer-migration sub-buffer null-accessor argument-size
        graph-finalize queue-release quiet-queries program-binary host-import lazy-start nvml
        local-memory launch-capabilities context-copy group-size event-times submit-time fill
        fill-2d barrier group-shape free-memory
    """.split()
    write_json(Path("manifest.json"), {"mends": {"off": released}})
    assert not set(released) & set(planned(*build)["mends"])


def test_the_name_of_a_mend_that_was_folded_into_another_turns_nothing_off(build):
    write_json(Path("manifest.json"), {"mends": {"off": ["barrier"]}})
    (line,) = urpack(*build, "--dry-run").stderr.splitlines()
    assert "warning: barrier is now a part of the mend queue, which stays on" in line
    assert not planned(*build)["mends_lacking"]


def test_a_mend_is_left_out_with_the_one_that_it_needs(build):
    mend, needed = next((mend, other) for mend in OF_CUDA for other in field(mend, "Needs"))
    said = urpack(*build, "--no-mend", needed, "--dry-run").stderr
    assert re.search(f"warning: .* lacks the mend {mend}[,:].* it needs the mend {needed}", said)
    assert lacking(planned(*build, "--no-mend", needed))[mend] == "needs another"


IN_CI = {"queue"}


@pytest.mark.parametrize(
    "mend",
    [
        pytest.param(mend, marks=pytest.mark.slow if mend in IN_CI else pytest.mark.exhaustive)
        for mend in OF_CUDA
    ],
)
def test_an_adapter_that_lacks_one_mend_works_and_says_which(mended_on, mend):  # noqa: F811
    mended = mended_on("2026.2")
    record = mended.provenance(off=mend)
    assert record["mends_off"] == [mend] and lacking(record).pop(mend) == "off"
    assert sorted([*lacking(record), *(kept["name"] for kept in record["mends"])]) == OF_CUDA
    library = (mended.adapter(mend) / "lib/libur_adapter_cuda.so.0").read_bytes()
    line = re.search(rb"urpack-build-1 [^\0]*", library)[0].decode()
    assert f"{mend}={field(mend, 'Corrects')[0]}" in line.split()

    check = "host-import" if "host-import" not in lacking(record) else "quiet-queries"
    assert f"{check}: right" in mended.run(TOP / "tests/gpu/mends_host.cpp", check, off=mend).stdout
