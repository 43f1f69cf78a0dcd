"""The mock NVIDIA driver: libcuda.so.1 and libnvidia-ml.so.1. mock_driver.c lists its settings."""

from pathlib import Path

from support import run

HERE = Path(__file__).parent
PARTS = ["../mock_driver.c", *sorted({part.name for part in HERE.glob("*.c")} - {"nvml.c"})]
# UMF refuses a driver that lacks these.
UNSUPPORTED = ["cuIpcGetMemHandle", "cuIpcOpenMemHandle_v2", "cuIpcCloseMemHandle"]


def compile_library(path, soname, *arguments, code=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-Wall", "-Werror", "-pthread"]
    links = f"-Wl,-soname,{soname},-Bsymbolic,--build-id,--no-as-needed"
    run("gcc", *flags, links, "-o", path, *arguments, "-xc", "-", "-ldl", input=code)
    return path


def build_libcuda(path, without=(), unsupported=()):
    """It lacks the functions in `without`, and those in `unsupported` give "not supported"."""
    code = "".join(
        f"__attribute__((weak)) int {name}(void) {{ return 801; }}\n"
        for name in sorted({*UNSUPPORTED, *unsupported})
    )
    hidden = [f"-D{name}=hidden_{name}" for name in without]
    sources = [HERE / part for part in PARTS]
    return compile_library(Path(path), "libcuda.so.1", *hidden, *sources, code=code)


def build_nvml(path):
    return compile_library(Path(path), "libnvidia-ml.so.1", HERE / "nvml.c")
