"""A site's own patches, on the sample source."""

import json
from pathlib import Path

import pytest

from support import need, urpack, write_json
from support.sample import SAMPLE, build_arguments, copy_sample
from support.upstream import Server, path_with_only, pin, sha256

ADAPTER = "unified-runtime/source/adapters/cuda"


def build(kit, *arguments, source="source"):
    """Returns the provenance's source, with the library, what was said and whether it was cached."""
    words = [*build_arguments(kit, source), "--no-node-program", "--format", "tar", "--json"]
    result = urpack(*words, *arguments)
    item = json.loads(result.stdout)["items"][0]
    (library,) = Path("cache/v1").glob("build-*/tree/lib*")
    facts = {"said": result.stderr, "cached": item["cached"], "file": library}
    return {**item["provenance"]["source"], **facts}


def diff(path, before, after):
    """What git writes for a file of one line; `before` is None for a new one."""
    old, hunk = (f"a/{path}", f"-1 +1 @@\n-{before}") if before else ("/dev/null", "-0,0 +1 @@")
    return f"diff --git a/{path} b/{path}\n--- {old}\n+++ b/{path}\n@@ {hunk}\n+{after}\n"


def marker(text):
    return (
        f'extern "C" __attribute__((visibility("default"))) const char urSampleMark[] = "{text}";'
    )


def test_patches_apply_in_order_are_recorded_and_travel_with_the_source(kit):
    need("patch")
    source = copy_sample(Path("source"), {"source/adapters/cuda/memory.cpp": '#include "mark.h"\n'})
    first = "Subject: from intel/llvm\n---\n" + "".join(
        diff(path, None, marker("first"))
        for path in ("sycl/a.cpp", f"{ADAPTER}/mark.h", "unified-runtime/test/b.cpp")
    )
    second = diff("source/adapters/cuda/mark.h", marker("first"), marker("the second"))
    second = second.rstrip("\n")  # as a copy from a web page ends
    Path("my second.patch").write_text(second)
    with Server() as server:
        write_json(Path("manifest.json"), {"patches": [pin(server, "/1.patch", first.encode())]})
        assert "the patch 1.patch in the cache" in (
            urpack(*build_arguments(kit, source), "--offline", status=1).stderr
        )
        built = build(kit, "--patch", "my second.patch")
    assert "left out: sycl/a.cpp, unified-runtime/test/b.cpp" in built["said"]
    assert built["patches"] == [
        {"name": "1.patch", "sha256": sha256(first.encode())},
        {"name": "my second.patch", "sha256": sha256(second.encode())},
    ]
    assert (
        b"the second" in built["file"].read_bytes() and not (source / ADAPTER / "mark.h").exists()
    )

    # The tree of a source package: its patches are known, and are not applied twice.
    (kept,) = Path("cache/v1").glob("source-*/tree/unified-runtime/urpack-patches")
    again = build(kit, "--offline", source=kept.parents[1])
    assert again["cached"] and again["patches"] == built["patches"]

    Path("my second.patch").write_text(second.replace("the second", 'not; "C++'))
    arguments = [*build_arguments(kit, source), "--offline", "--patch", "my second.patch"]
    assert "mark.h" in urpack(*arguments, "--no-unity", status=1).stderr


@pytest.mark.parametrize(
    "content",
    [
        diff("LICENSE.TXT", "no such line", "x"),
        diff("source/gone.cpp", "a", "b"),
        diff("source/../../../escaped", None, "b"),
    ],
)
def test_a_patch_that_does_not_apply_is_named_and_leaves_nothing(kit, content):
    need("patch")
    Path("bad.patch").write_text(content)
    said = urpack(*build_arguments(kit), "--patch", "bad.patch", status=1).stderr
    assert "the patch bad.patch does not apply" in said
    assert len(list(Path("cache/v1").iterdir())) == 1 and not Path("dist").exists()
    assert not list(Path().rglob("escaped"))


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    "content, said",
    [
        (diff("test/only.cpp", None, "b"), "it changes no file that is built, only test/only.cpp"),
        (diff("clang/a.cpp", "a", "b"), "it changes no file that is built, only clang/a.cpp"),
        (diff("sycl/a.cpp", None, "b"), "it changes no file that is built, only sycl/a.cpp"),
        ("<html>Sign in</html>", "it changes no file that is built"),
        ("\x1f\0\0", "it is not text"),
    ],
)
def test_what_can_change_nothing_is_refused_at_once(kit, content, said, dry_run):
    Path("bad.patch").write_text(content)
    message = urpack(*build_arguments(kit), "--patch", "bad.patch", *dry_run, status=1).stderr
    assert f"bad.patch: {said}" in message and ("leave it out" in message) == ("only" in said)
    assert not Path("cache").exists() and not Path("dist").exists()


def test_a_dry_run_has_the_builds_limit_on_the_number_of_patches(kit):
    options = []
    for number in range(1000):
        Path(f"{number}.patch").write_text(diff(f"source/{number}.h", None, "x"))
        options.append(f"--patch={number}.patch")
    urpack(*build_arguments(kit), "--dry-run", *options[:999], options[0])
    for dry_run in ([], ["--dry-run"]):
        assert "more than 999" in urpack(*build_arguments(kit), *dry_run, *options, status=1).stderr


def test_a_patch_is_checked_before_anything_is_made(kit):
    Path("a.patch").write_text(changed := diff("source/new.h", None, "x"))
    write_json(Path("manifest.json"), {"patches": [{"path": "a.patch", "sha256": "0" * 64}]})
    assert sha256(changed.encode()) in urpack(*build_arguments(kit), status=1).stderr
    Path("manifest.json").unlink()
    arguments = [*build_arguments(kit, SAMPLE), "--patch"]
    assert "the patch b.patch" in urpack(*arguments, "b.patch", status=1).stderr
    path = path_with_only("bin", "cmake", "make", "python3", "cc", "c++", "objcopy")
    assert "- patch" in urpack(*arguments, "a.patch", env={"PATH": path}, status=1).stderr
    assert not Path("cache").exists()
