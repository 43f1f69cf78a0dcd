"""How a build chooses mends. tests/mends has what they do."""

import json
from pathlib import Path

import pytest

from support import conda_prefix, oneapi_prefix, snapshot, urpack, urpack_json, write_json
from support.mended import write_source
from support.sample import build_arguments


def edit(path, before, after):
    assert before in path.read_text()
    path.write_text(path.read_text().replace(before, after))


@pytest.mark.slow
def test_a_mend_applies_wholly_or_not_at_all_and_not_to_a_cured_source():
    source = write_source(Path("source"), "2025.3")
    adapter = source / "unified-runtime/source/adapters/cuda"
    # One of a mend's four places, a cure, a place that is there twice, and a call that is gone.
    edit(adapter / "memory.cpp", "DeviceIdx", "index")
    edit(adapter / "command_buffer.cpp", "auto Sync", "const auto &Sync")
    edit(adapter / "kernel.hpp", "// Fault: a later", "void addArg() {} // Fault: a later")
    edit(adapter / "enqueue.cpp", "must(cuMemcpy2DAsync(&copy, stream));", "")
    before = snapshot(source)
    said = urpack(
        *("build", "--oneapi", "2025.3", "--source", source, "--cuda", conda_prefix("cuda-12.4")),
        *("--umf", oneapi_prefix("2025.3"), "--tracing", "off", "--cache", "cache"),
        *("--format", "tar", "--no-node-program", "--json"),
    )
    record = json.loads(said.stdout)["items"][0]["provenance"]["source"]
    unrecognised = ["sub-buffer", "null-accessor", "host-import"]
    dropped = {mend["name"]: mend["reason"] for mend in record["mends_dropped"]}
    assert dropped == {"graph-finalize": "cured", **dict.fromkeys(unrecognised, "unrecognised")}
    applied = {mend["name"] for mend in record["mends"]}
    assert "argument-size" in applied and not applied & dropped.keys()
    assert all(f"lacks the mend {name}" in said.stderr for name in unrecognised)
    assert "graph-finalize" not in said.stderr and snapshot(source) == before


def test_the_plan_names_the_mends_and_a_misspelt_one_is_refused(kit):
    arguments = [*build_arguments(kit), "--dry-run"]
    wanted = urpack_json(*arguments, "--no-mend", "host-import")["items"][0]["mends"]
    assert "graph-finalize" in wanted and "host-import" not in wanted
    assert urpack_json(*arguments, "--no-mend", "all")["items"][0]["mends"] == []
    assert "'host-import'?" in urpack(*arguments, "--no-mend", "host-imprt", status=2).stderr


def test_the_manifest_and_the_option_turn_mends_off_together(kit):
    arguments = [*build_arguments(kit), "--dry-run"]
    everything = urpack_json(*arguments)["items"][0]["mends"]
    write_json(Path("manifest.json"), {"mends": {"off": everything[:2]}})
    assert (
        urpack_json(*arguments, "--no-mend", everything[2])["items"][0]["mends"] == everything[3:]
    )
