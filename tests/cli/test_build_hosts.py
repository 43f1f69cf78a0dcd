"""Compilers as sites set them, the number of cores, and what a build shows while it runs."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from support import ENVIRONMENT, URPACK, conda_prefix, need, run, urpack
from support.libraries import SEARCH_PATH
from support.sample import build_arguments, copy_sample
from support.upstream import Server, commit_all, git_backend, path_with_only, pinned_manifest

# Something for the stack protector and for fortify to guard.
COPIER = """
#include <cstring>
extern "C" __attribute__((visibility("default"))) int urSampleCopy(const char *text, size_t size)
{
	char copy[64];
	return std::strcmp(static_cast<char *>(std::memcpy(copy, text, size)), text);
}
"""


def arguments_for(kit, *more):
    source = Path("source")
    if not source.exists():
        copy_sample(source, {"source/adapters/cuda/memory.cpp": COPIER})
    return [*build_arguments(kit, source), "--no-node-program", "--format", "tar", *more]


def build(kit, *arguments, **options):
    """Returns the provenance, and the library."""
    result = urpack(*arguments_for(kit, "--json", *arguments), **options)
    (library,) = Path("cache/v1").glob("build-*/tree/lib*")
    return json.loads(result.stdout)["items"][0]["provenance"], library


def check_shipped(library):
    """Hardened, with no path of this machine, and with the search path that UMF needs."""
    facts = run("readelf", "-W", "--dynamic", "--segments", "--dyn-syms", library).stdout
    assert re.findall(r"\((R\w*PATH)\).*\[(.*)]", facts) == [("RPATH", SEARCH_PATH)]
    for sign in ("GNU_RELRO", "BIND_NOW", "__stack_chk_fail", "__memcpy_chk"):
        assert sign in facts
    assert os.getcwd().encode() not in library.read_bytes()


def test_a_compiler_of_several_words_that_adds_a_search_path(kit):
    extra = f"+ -rpath {os.getcwd()}/apps/lib64 --enable-new-dtags"
    Path("site.specs").write_text(f"*link_libgcc:\n{extra}\n\n")
    record, library = build(kit, env={"CXX": f"g++ -specs={os.getcwd()}/site.specs"})
    check_shipped(library)
    assert "libstdc++.so.6" in record["library"]["needed"]


@pytest.mark.slow
def test_gcc_7_from_a_conda_environment(kit):
    """It has its own search path, C++ library and binutils, and those under longer names."""
    prefix = conda_prefix("gcc-7")
    path = path_with_only("bin", "cmake", "make", "python3", "sh", "uname")
    env = {"PATH": f"{prefix}/bin:{path}"}
    env |= {"CC": "x86_64-conda-linux-gnu-cc", "CXX": "x86_64-conda-linux-gnu-c++"}
    record, library = build(kit, env=env)
    assert " 7." in record["toolchain"]["compiler"] and record["toolchain"]["unity"]
    assert "libstdc++.so.6" not in record["library"]["needed"]
    assert bytes(prefix) not in library.read_bytes()
    check_shipped(library)


def test_a_compiler_whose_module_is_not_loaded_is_named(kit):
    said = urpack(*build_arguments(kit), env={"CXX": "mpicxx-9"}, status=1).stderr
    assert "mpicxx-9, which $CXX names" in said and "unset CXX" in said


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    words = [str(word) for word in (URPACK, *arguments)]
    env, shown = {**ENVIRONMENT, "TERM": "xterm"}, b""
    with subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL, stderr=theirs) as program:
        os.close(theirs)
        try:
            while block := os.read(ours, 4096):
                shown += block
        except OSError:  # how a terminal ends
            pass
    os.close(ours)
    assert program.returncode == 0, shown
    return shown.decode()


@pytest.mark.slow
def test_progress_is_shown_and_the_bytes_do_not_depend_on_the_jobs(kit):
    arguments = arguments_for(kit, "--debug-symbols")
    plain = urpack(*arguments, "--jobs", 1).stderr
    steps = re.findall(r"^urpack: (\w+) oneapi-ur-cuda-2025\.3(?:,| in) \d+ s$", plain, re.M)
    assert steps == ["configuring", "compiling", "built"] and "\033" not in plain

    os.rename("cache", "first")
    shown = on_terminal(*arguments, "--jobs", 3)
    assert re.search(r"\r\033\[Kconfiguring \S+, \d+ s\r.*\r\033\[Kcompiling \S+, \d+ s\r", shown)
    assert "\r\033[Kurpack: built " in shown

    def made(cache):
        return {path.name: path.read_bytes() for path in Path(cache).glob("v1/build-*/tree/*")}

    assert len(made("first")) == 2 and made("first") == made("cache")


@pytest.mark.parametrize("option", [["--cuda", "pinned"], ["--tracing", "on"]])
def test_an_option_that_the_backend_would_ignore_is_refused(option):
    said = urpack("build", "--backend", "hip", "--dry-run", *option, status=2).stderr
    assert option[0] in said and "hip" in said


@pytest.mark.parametrize("trouble", ["no git", "insteadOf"])
def test_the_archive_serves_where_git_cannot(kit, tmp_path, trouble):
    need("git")
    with Server(fallback=git_backend(tmp_path)) as server:
        manifest = json.loads(pinned_manifest(server, kit).read_text())
        commit = commit_all(copy_sample(tmp_path / "llvm"))
        manifest["releases"]["2025.3"]["source"] |= {"git": f"{server.url}/llvm", "commit": commit}
        Path("manifest.json").write_text(json.dumps(manifest))
        Path(".gitconfig").write_text(
            f'[url "ssh://git@127.0.0.1:9/"]\ninsteadOf = {server.url}/\n'
        )
        env = {"PATH": "/nonexistent"} if trouble == "no git" else {"HOME": tmp_path}
        urpack("fetch", "--cache", "cache", env=env)
    assert server.paths()[0] == "/llvm.tar.gz"
