"""Small shared libraries that look, to a linker, like an adapter, a loader, a driver or UMF."""

import tempfile
from pathlib import Path

from support import BUILT_IN, run

# The DT_RPATH of an adapter that urpack builds for oneAPI 2025.3.
SEARCH_PATH = "$ORIGIN" + "".join(
    f":$ORIGIN/../../2025.3/../../{part}/lib" for part in ("umf/1.0", "umf/latest", "tcm/latest")
)


def tables_of(release):
    return BUILT_IN["releases"][release]["tables"]


def table_symbols(tables):
    return [f"urGet{table}ProcAddrTable" for table in tables]


def library(path, soname=None, exports=(), imports=(), links=(), code="", flags=()):
    """Compiles a library whose functions return 0. `links` are paths of other libraries."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    source = "".join(f"int {name}(void) {{ return 0; }}\n" for name in exports)
    source += "".join(f"int {name}(void); void *use_{name} = {name};\n" for name in imports)
    run(
        "gcc",
        "-shared",
        "-fPIC",
        "-s",
        "-o",
        path,
        f"-Wl,-soname,{soname or path.name}",
        "-Wl,--no-as-needed,--build-id,-z,now,-z,relro",
        "-xc",
        "-",
        "-xnone",
        *links,
        *flags,
        input=source + code,
    )
    return path


def adapter(
    directory,
    backend="cuda",
    release="2025.3",
    tables=None,
    mark="",
    filling=None,
    table="EnqueueExp",
    **changes,
):
    """A library that passes the audit. Another `mark` gives other bytes.

    `filling` is the one slot of `table` that it fills.
    """
    driver, symbol = {
        "cuda": ("libcuda.so.1", "cuInit"),
        "hip": ("libamdhip64.so.5", "hipInit"),
        "opencl": ("libOpenCL.so.1", "clGetPlatformIDs"),
    }[backend]
    umf = BUILT_IN["releases"][release]["umf"]["soname"]
    with tempfile.TemporaryDirectory() as scratch:
        options = {
            "soname": f"libur_adapter_{backend}.so.0",
            "exports": table_symbols(tables or tables_of(release)),
            "imports": [symbol, "umfPoolCreate"],
            "links": [
                library(Path(scratch, driver), exports=[symbol]),
                library(Path(scratch, umf), exports=["umfPoolCreate"]),
            ],
            "code": f'#include <stdio.h>\nint mark(void) {{ return puts("mark {mark}"); }}\n',
        }
        if filling is not None:
            options["exports"].remove(name := f"urGet{table}ProcAddrTable")
            options["code"] += (
                f"int {name}(int v, void **t) {{ t[{filling}] = mark; return v != 12; }}"
            )
        path = Path(directory, f"libur_adapter_{backend}.so.0.12.0")
        return library(path, **{**options, **changes})


def signature(release):
    text = f"Intel(R) oneAPI DPC++/C++ Compiler {release}.0" if release else "gcc"
    return f'const char signature[] = "{text}";\n'


def loader(directory, release="2025.3", tables=None, signed=True, lone=False):
    """libur_loader.so.0 in `directory`, with the release's table names and compiler signature.

    Unless it is `lone`, an unsigned libsycl that needs it is added where there is no libsycl.
    """
    real = library(
        Path(directory, "libur_loader.so.0.12.0"),
        soname="libur_loader.so.0",
        exports=table_symbols(tables or tables_of(release)),
        code=signature(signed and release),
    )
    link = Path(directory, "libur_loader.so.0")
    link.unlink(missing_ok=True)
    link.symlink_to(real.name)
    if not lone and not any(Path(directory).glob("libsycl.so.*")):
        library(Path(directory, "libsycl.so.8"), links=[real], flags=["-Wl,-rpath,$ORIGIN"])
    return link


def libsycl(directory, release, number=9, tables=None, needs=None):
    """A signed libsycl that `needs` a loader. With none, the loader is inside it, as from 2026.2."""
    names = [] if needs else table_symbols(tables or tables_of(release))
    code = "".join(f'const char name_{i}[] = "{name}";\n' for i, name in enumerate(names))
    return library(
        Path(directory, f"libsycl.so.{number}"),
        code=signature(release) + code,
        links=[needs] if needs else [],
    )
