"""The guarded sample and Intel's real libsycl, among debuggers, profilers and other adapters."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from support import BUILT_IN, ENVIRONMENT, need, oneapi_prefix, run
from support.loaders import SONAME, START, libsycl_in, real_runtime, share

BOTH = ["cuda 1", "opencl 1"]
ALONE = {"ONEAPI_DEVICE_SELECTOR": "cuda:*"}
SICK_DRIVER = {"MOCK_ERROR": "803"}


class Node:
    """A runtime with an adapter beside it, by default its own. It has no plain libcuda.so."""

    def __init__(self, bench, release, adapter=None):
        self.bench, self.libdir = bench, real_runtime(Path(release).absolute(), release)
        self.adapter = share(bench.adapter(adapter or release).library, self.libdir / SONAME)
        self.command = [*START, bench.program, libsycl_in(self.libdir), "local"]

    def environment(self, *first, **variables):
        return self.bench.environment(*first, self.libdir, self.bench.driver, **variables)

    def list_devices(self, *first, **variables):
        result = run(*self.command, env=self.environment(*first, **variables))
        return sorted(result.stdout.splitlines()), result.stderr.splitlines()


def intruder(bench, *flags):
    def make(directory):
        source, library = Path(__file__).with_name("intruder.c"), directory / "intruder.so"
        run("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", *flags, "-o", library, source, "-ldl")
        return library

    return bench.once("".join(["intruder", *flags]), make)


def stray(bench, release, name=SONAME):
    """A directory with that release's adapter."""
    return share(bench.adapter(release).library, Path(f"stray-{release}", name).absolute()).parent


def newest_umf():
    """A directory with the UMF that the adapters of all these releases can load."""
    library = oneapi_prefix("2026.2") / "lib/libumf.so.1"
    return share(library, Path("umf", library.name).absolute()).parent


def program_in(directory, name):
    directory.mkdir(exist_ok=True)
    (directory / name).touch(0o755)
    return directory


@pytest.mark.parametrize("gpus", ["", "90"], ids=["no GPU", "a GPU"])
@pytest.mark.parametrize("release", ["2025.3", "2026.1", "2026.2"])
def test_an_adapter_that_was_released_can_be_got_again(bench, release, gpus):
    """The source frees it once, at the end. On 2026.2 the two users have a loader each."""
    node = Node(bench, release)
    listed, said = node.list_devices(
        LD_PRELOAD=intruder(bench),
        RELEASE_ADAPTERS_OF=node.libdir / "libur_loader.so.0",
        MOCK_GPUS=gpus,
        SAMPLE_TELLS_OF_ITS_END=1,
        **ALONE,
    )
    assert listed == ["cuda 1"] * bool(gpus) + ["released 1"]
    assert said == ["<SAMPLE> the adapter is freed"]


@pytest.mark.parametrize("variables", [{}, ALONE], ids=["beside OpenCL", "alone"])
@pytest.mark.parametrize(
    "release, other", [("2025.3", "2026.2"), ("2026.1", "2025.3"), ("2026.2", "2026.1")]
)
def test_a_stray_adapter_hands_over_to_the_one_beside_the_loader(bench, release, other, variables):
    node, first = Node(bench, release), stray(bench, other)
    variables = {**variables, "UR_ADAPTERS_SEARCH_PATH": first, "UR_LOG_LOADER": "level:info"}
    listed, said = node.list_devices(newest_umf(), **variables)
    assert listed == (["cuda 1"] if "ONEAPI_DEVICE_SELECTOR" in variables else BOTH)
    assert any(f"from {first}/{SONAME}" in line for line in said)
    assert not any("oneapi-ur" in line for line in said)


def test_strays_are_passed_over_on_the_way_to_one_on_the_library_path(bench):
    node = Node(bench, "2026.1", adapter="2026.0")
    strays = [stray(bench, "2025.3"), stray(bench, "2026.0")]
    assert node.list_devices(*strays, stray(bench, "2026.1")) == (BOTH, [])
    listed, (line,) = node.list_devices(*strays)
    assert listed == ["opencl 1"] and "the adapter is for oneAPI 2025.3" in line


def test_a_stray_opencl_adapter_does_not_hide_intels(bench):
    first = stray(bench, "2025.3", "libur_adapter_opencl.so.0")
    listed, said = Node(bench, "2026.1").list_devices(first, ONEAPI_DEVICE_SELECTOR="opencl:*")
    assert (listed, said) == (["opencl 1"], [])


def test_an_adapter_that_the_user_forces_does_not_hand_over(bench):
    forced = stray(bench, "2025.3") / SONAME
    listed, (line,) = Node(bench, "2026.1").list_devices(UR_ADAPTERS_FORCE_LOAD=forced)
    assert listed == [] and "the adapter is for oneAPI 2025.3" in line


@pytest.mark.parametrize("names", [2, 3])
@pytest.mark.parametrize("release", ["2025.2", "2025.3", "2026.1", "2026.2"])
def test_an_adapter_that_is_opened_by_several_names_lists_its_gpu_once(bench, release, names):
    node = Node(bench, release)
    links = [node.libdir / f"libur_adapter_cuda.so.{number}" for number in range(1, names)]
    for link in links:
        link.symlink_to(SONAME)
    forced = ",".join(map(str, [node.adapter, *links]))
    assert node.list_devices(UR_ADAPTERS_FORCE_LOAD=forced) == (["cuda 1"], [])


@pytest.mark.parametrize("first, second", [("2026.2", "2025.3"), ("2026.1", "2026.2")])
def test_two_releases_in_one_process_each_get_their_own_adapter(bench, first, second):
    """A loader that asks by name is given the adapter that the other loader has opened."""
    nodes = {release: Node(bench, release) for release in (first, second)}
    variables = {"LD_PRELOAD": intruder(bench), "USE_FIRST": libsycl_in(nodes[first].libdir)}
    listed, said = nodes[second].list_devices(newest_umf(), nodes[min(nodes)].libdir, **variables)
    assert (listed, said) == (["cuda 1", "first 2", "opencl 1"], [])


def test_every_adapter_exports_the_tables_of_every_release(bench):
    exports = run("nm", "-D", "--defined-only", bench.adapter().library).stdout
    for release in BUILT_IN["releases"].values():
        for table in release.get("tables", []):
            assert f" urGet{table}ProcAddrTable" in exports


def test_a_debugger_can_read_the_stand_in_for_libcuda_so(bench):
    need("gdb")
    node = Node(bench, "2025.3")
    settings = [f"set environment {name}={value}" for name, value in node.environment().items()]
    steps = [
        *settings,
        "set startup-with-shell off",
        "catch syscall exit_group",
        "run",
        "info shared",
    ]
    output = run(
        *("gdb", "-nx", "-batch", "--readnever"),
        *(word for step in [*steps, "continue"] for word in ("-ex", step)),
        *("--args", *node.command[len(START) :]),
        env={"ONEAPI_DEVICE_SELECTOR": "cuda:*"},
        timeout=60,
    ).stdout
    assert "cuda 1" in output and "exited normally" in output
    assert "/fd/" in output and "/proc/self" not in output


def test_a_tool_that_wraps_dlsym_leaves_the_gpu(bench):
    wrapper = intruder(bench, "-DWRAP_DLSYM")
    node = Node(bench, "2025.3")
    assert node.list_devices(LD_PRELOAD=wrapper) == (BOTH, [])
    (line,) = node.list_devices(LD_PRELOAD=wrapper, **SICK_DRIVER)[1]
    assert "(error 803" in line


@pytest.mark.parametrize("variables", [{}, ALONE], ids=["beside OpenCL", "alone"])
@pytest.mark.parametrize(
    "release, name, other",
    [
        ("2025.3", "libur_loader.so.0", "2026.1"),
        ("2026.1", "libur_loader.so.0", "2026.1.0"),
        ("2026.2", "libsycl.so.9", "2026.1"),
        ("2026.2", "libsycl.so.9", None),
    ],
)
def test_the_loader_in_memory_is_judged_and_not_its_file(bench, release, name, other, variables):
    node = Node(bench, release)
    expected = ["cuda 1"] if variables else BOTH
    if other:
        new = share((oneapi_prefix(other) / "lib" / name).resolve(), Path("new"))
        variables = {**variables, "REPLACE_WITH": new}
    assert node.list_devices(
        LD_PRELOAD=intruder(bench), REPLACE=node.libdir / name, **variables
    ) == (expected, [])


def test_a_new_file_does_not_vouch_for_the_old_loader_in_memory(bench):
    node = Node(bench, "2025.3", adapter="2026.1")
    listed, (line,) = node.list_devices(
        newest_umf(),
        LD_PRELOAD=intruder(bench),
        REPLACE=node.libdir / "libur_loader.so.0",
        REPLACE_WITH=share(oneapi_prefix("2026.1") / "lib/libur_loader.so.0", Path("new")),
    )
    assert listed == ["opencl 1"] and "has the function tables of another release" in line


@pytest.mark.parametrize("sink", ["closed pipe", "file at its limit"])
def test_the_line_does_not_kill_a_program_whose_stderr_takes_nothing(bench, sink):
    node = Node(bench, "2025.3")
    environment = {**ENVIRONMENT, **node.environment(**SICK_DRIVER, **ALONE)}
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer if sink == "closed pipe" else "errors", "w") as errors:
        result = subprocess.run(
            node.command,
            env={name: str(value) for name, value in environment.items()},
            stderr=errors,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
            timeout=60,
        )
    assert result.returncode == 0


def test_a_refused_memfd_create_gives_one_line_where_umf_needs_the_plain_name(bench):
    variables = {"LD_PRELOAD": intruder(bench), "REFUSE_MEMFD": 1, **ALONE}
    node = Node(bench, "2025.3")
    listed, (line,) = node.list_devices(**variables)
    assert listed == [] and "a link named libcuda.so" in line
    assert "(memfd_create: Operation not permitted)" in line
    assert node.list_devices(bench.link, **variables) == (["cuda 1"], [])
    assert Node(bench, "2026.1").list_devices(**variables) == (["cuda 1"], [])


def test_the_line_names_only_a_command_that_is_there(bench, tmp_path):
    node, path = Node(bench, "2025.3"), tmp_path / "path"

    def ending():
        (line,) = node.list_devices(PATH=path, **SICK_DRIVER)[1]
        return line.partition("; ")[2]

    assert ending() == ""
    for program, remedy in [
        ("nvidia-smi", "run 'nvidia-smi'"),
        ("urpack", "run 'urpack doctor'"),
        ("oneapi-ur", "run 'oneapi-ur doctor'"),
    ]:
        program_in(path, program)
        assert ending() == remedy
    own = program_in(node.libdir.parent / "bin", "oneapi-ur")
    assert ending() == f"run '{own}/oneapi-ur doctor'"


def test_with_no_doctor_a_misfit_names_the_file_to_replace(bench):
    node = Node(bench, "2026.1", adapter="2026.0")
    (line,) = node.list_devices(PATH="/nonexistent")[1]
    assert line.endswith(f"; replace {node.adapter} with the adapter for that runtime")
