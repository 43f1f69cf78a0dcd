"""Puts the working sample adapter into the sample source, for one of Intel's runtimes.

The tests and demo.py both use this, so it needs nothing but Python's own library.
"""

import re
import shutil
from pathlib import Path

SAMPLE = Path(__file__).with_name("llvm")
ADAPTER = Path(__file__).with_name("adapter")


def list_tables(functions_file, names):
    """Each table with its functions, in the order of the runtime's ur_api_funcs.def."""
    tables = {}
    for function in re.findall(r"_UR_API\((ur(?!Loader)\w+)\)", functions_file.read_text()):
        homes = [
            name
            for name in names
            if name.endswith("Exp") == function.endswith("Exp")
            and function.startswith("ur" + re.sub("Exp$", "", name))
        ]
        tables.setdefault(max(homes, key=len, default="Global"), []).append(function)
    return tables


def table_headers(tables, defined):
    """ur_ddi.h, which Intel ships only from 2026, and the tables.def that fills its tables."""
    header, listing = '#pragma once\n#include "ur_api.h"\n', ""
    header += "#define SAMPLE_OF_2025_2\n" * ("Global" in tables)
    for table, functions in tables.items():
        members = slots = ""
        for function in functions:
            member = "pfn" + re.sub("^" + re.sub("Exp$", "", table), "", function[2:])
            header += (
                f"#define HAS_{function}\ntypedef decltype(&{function}) ur_pfn{function[2:]}_t;\n"
            )
            members += f"ur_pfn{function[2:]}_t {member}; "
            slots += (
                f"DEFINED({member}, {function}) " if function in defined else f"MISSING({member}) "
            )
        header += (
            f"struct {table}_table {{ {members}}};\n"
            f'extern "C" ur_result_t urGet{table}ProcAddrTable(ur_api_version_t, {table}_table *);\n'
        )
        listing += f"TABLE({table}, {slots})\n"
    whole = " ".join(f"{table}_table {table};" for table in tables)
    return f"{header}struct ur_dditable_t {{ {whole} }};\n", listing


def make_pools_in_one_call(platform):
    """As the source of oneAPI 2025.2 does, which lazy-start has a variant for."""
    text, count = re.subn(
        r"UR_CHECK_ERROR\((umf::CreateProviderPool[^;]*)\);\s*UR_CHECK_ERROR\((umf::[^;]*)\);",
        r"auto CreateDeviceMemoryProvidersPools = [&] { UR_CHECK_ERROR((\1)); return \2; };\n"
        r"UR_CHECK_ERROR(CreateDeviceMemoryProvidersPools());",
        platform.read_text(),
    )
    assert count == 1
    platform.write_text(text)


def assemble(directory, api_header, tables):
    """`api_header` is the runtime's own ur_api.h, and `tables` is what list_tables() gave."""
    top = shutil.copytree(SAMPLE, directory) / "unified-runtime"
    adapter, include = top / "source/adapters/cuda", top / "include"
    shutil.rmtree(adapter)
    shutil.rmtree(include)
    shutil.copytree(ADAPTER, adapter)
    if "Global" in tables:
        make_pools_in_one_call(adapter / "platform.cpp")
    # From oneAPI 2026 the source's headers have a directory of their own, as the runtime's have.
    if api_header.parent.name == "unified-runtime":
        include /= "unified-runtime"
    include.mkdir(parents=True)
    shutil.copy(api_header, include)

    code = "".join(path.read_text() for path in ADAPTER.glob("*.cpp"))
    defined = re.findall(r"^ur_result_t\s(ur\w+)\(", code, re.M)
    if "urEnqueueKernelLaunchWithArgsExp" in api_header.read_text():
        defined.remove("urEnqueueKernelLaunch")
    header, listing = table_headers(tables, defined)
    (include / "ur_ddi.h").write_text(header)
    (include / "tables.def").write_text(listing)
    return directory
