"""The sample source, and what it is built against."""

import shutil

import pytest

from sample.assemble import list_tables
from support import BUILT_IN, TOP, need, oneapi_prefix, release_of, run, urpack_json

SAMPLE = TOP / "tests/sample/llvm"
# This sample only lists devices, so no mend finds its place there. support.mended has one that works.
NO_MENDS = ["--no-mend", "all"]


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    """A directory with stand-ins for CUDA (cuda/) and UMF (umf/). Shared: never write into it."""
    need("cmake", "g++")
    directory = tmp_path_factory.mktemp("kit")
    run(TOP / "tests/sample/make-kit", directory)
    return directory


def build_arguments(kit, source=SAMPLE, cuda=None, mends=False):
    """Builds the sample as oneAPI 2025.3's adapter into ./dist, with ./cache."""
    return [
        "build",
        *([] if mends else NO_MENDS),
        "--oneapi",
        "2025.3",
        "--source",
        source,
        "--cuda",
        cuda or kit / "cuda",
        "--umf",
        kit / "umf",
        "--cache",
        "cache",
    ]


def build_sample(kit, *arguments, source=SAMPLE, cuda=None, **options):
    return urpack_json(*build_arguments(kit, source, cuda), *arguments, **options)


def copy_sample(directory, edits=None):
    """A copy to change. `edits` maps a path below unified-runtime to the text to append."""
    shutil.copytree(SAMPLE, directory)
    for name, text in (edits or {}).items():
        with open(directory / "unified-runtime" / name, "a") as file:
            file.write(text)
    return directory


def real_header(version, name):
    """They moved into a directory of their own in oneAPI 2026."""
    include = oneapi_prefix(version) / "include"
    return include / name if (include / name).exists() else include / "unified-runtime" / name


def real_tables(version):
    """Each table of Intel's runtime with its functions, in the order of its own list of them."""
    names = BUILT_IN["releases"][release_of(version)]["tables"]
    return list_tables(real_header(version, "ur_api_funcs.def"), names)


def sample_with(directory, tables):
    """A copy of the sample with these tables. None stands for a spare slot."""
    include = copy_sample(directory) / "unified-runtime/include"
    header = "#pragma once\n" + "#define SAMPLE_OF_2025_2\n" * ("Global" in tables)
    for table, functions in tables.items():
        members = [
            f"struct ur_pfn{name[2:]}_t *slot{at};" if name else f"void *slot{at};"
            for at, name in enumerate(functions)
        ]
        header += f"struct {table}_table {{ {' '.join(members)} }};\n"
    whole = " ".join(f"{table}_table {table};" for table in tables)
    (include / "ur_ddi.h").write_text(f"{header}struct ur_dditable_t {{ {whole} }};\n")
    (include / "tables.def").write_text("".join(f"TABLE({table})\n" for table in tables))
    return directory


def working_sample(directory, version="2025.3", tables=None):
    """A copy of the sample whose adapter shows its devices to that version's real libsycl."""
    sample_with(directory, tables or real_tables(version))
    shutil.copy(real_header(version, "ur_api.h"), directory / "unified-runtime/include")
    return directory
