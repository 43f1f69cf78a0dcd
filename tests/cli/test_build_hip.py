"""The HIP mends compile. There is no sample HIP adapter, so nothing here links or runs them."""

import re
from pathlib import Path

import pytest

from support import TEST_CACHE, TOP, need, run
from support.mend_confs import CONFS, field, mends_of
from support.mended import write_source
from support.sample import real_header, real_tables

HEADERS = TEST_CACHE / "hip-headers"


def applies(step, api):
    """Only conditions on the API can be judged here. Any other is taken to hold."""

    def found(name):
        file, *pattern = step.get(name, [""])
        return bool(re.search(" ".join(pattern), api)) if file == "ur_api.h" else None

    return (
        "hip" in step.get("Backends", ["hip"]) and found("If") is not False and not found("Unless")
    )


def words_in_steps(name, api):
    """Each word of that field, with its mend, in the order of installing."""
    return [
        (mend, word)
        for mend in sorted(mends_of("hip"), key=lambda mend: int(field(mend, "Order")[0]))
        if applies(CONFS[mend][0], api)
        for step in CONFS[mend][1:]
        if applies(step, api)
        for word in step.get(name, [])
    ]


def own_files(name, api):
    return [
        TOP / "src" / (file if file.startswith("adapter/") else f"adapter/mends/{mend}/{file}")
        for mend, file in words_in_steps(name, api)
    ]


def write_generated_headers(version, api):
    """What src/urpack/builder/mends/mending_unit.c would write."""
    code = "".join(path.read_text() for path in TOP.glob("src/adapter/**/*.hpp"))
    lines = ["#pragma once", "#include <ur_ddi.h>", '#include "adapter/shared/driver.hpp"']
    declared = set(re.findall(r"\w+", api))
    for name in set(re.findall(r"UR_HAS\((\w+)", code)):
        lines.append(f"#define UR_HAS_{name} {int(name in declared)}")
    lines += [f"#define URPACK_TABLE_{table}" for table in real_tables(version)]
    lines += [f"#define URPACK_MEND_{mend.replace('-', '_')}" for mend in mends_of("hip")]
    for call in {call for _, call in words_in_steps("Calls", api)}:
        lines.append(f"inline auto *urpack_call_{call} = &{call};")
    tables = " ".join(f"EACH({table})" for table in real_tables(version))
    Path("urpack-api.hpp").write_text(
        "\n".join([*lines, f"#define URPACK_TABLES(EACH) {tables}\n"])
    )


@pytest.mark.parametrize("version", [pytest.param("2025.2", marks=pytest.mark.slow), "2026.2"])
def test_the_hip_mends_compile(version):
    need("g++")
    if not (HEADERS / ".complete").exists():
        pytest.skip(f"{HEADERS} is missing; 'make check' installs it on Debian")
    api = real_header(version, "ur_api.h").read_text()
    include = next(write_source(Path("source"), version).rglob("ur_ddi.h")).parent
    write_generated_headers(version, api)
    # A header that includes one of upstream's own can be compiled only with that source.
    for_edits = [
        path
        for path in own_files("Include", api)
        if not re.search(r'#include "\w+\.hpp"', path.read_text())
    ]
    for name, paths in ("functions.cpp", own_files("Functions", api)), ("edits.cpp", for_edits):
        assert paths
        Path(name).write_text(
            "".join(f'#include "{path}"\n' for path in ["urpack-api.hpp", *paths])
        )
        run(
            *("g++", "-std=c++17", "-w", "-fsyntax-only", "-D__HIP_PLATFORM_AMD__", name),
            *(f"-I{path}" for path in (".", include, HEADERS / "usr/include", TOP / "src")),
            f"-I{TOP}/src/adapter/shared/hip",
        )
