"""Reading manifests, and the plan that comes of them."""

import json
import re
from pathlib import Path

import pytest

from support import BUILT_IN, TOP, VERSION, libraries, run, urpack, urpack_json, write_json

ITEM = {"backend": "cuda", "oneapi_version": "2025.3"}
CLEAN = json.dumps(
    {"schema": 1, "items": [ITEM], "package": {"vendor": "Zoë"}}, indent=2, ensure_ascii=False
)
DRY_RUN = ["build", "--dry-run", "--cuda", "pinned", "--cache", "cache"]


def plan(*arguments):
    return urpack_json(*DRY_RUN, *arguments)


def complaint(content, *arguments):
    Path("manifest.json").write_bytes(
        content if isinstance(content, bytes) else json.dumps(content).encode()
    )
    return urpack(*DRY_RUN, *arguments, status=1).stderr


def test_dry_run_prints_the_plan_and_touches_nothing():
    text = urpack(*DRY_RUN, env={"PATH": "/nonexistent"}).stdout
    for expected in (
        "2025.3",
        "v6.3.0",
        "d5f649b706f63b5c74e1929bc95db8de91085560",
        "host",
        "pinned CUDA 12.2",
        f"dist/oneapi-ur-cuda-2025.3-2025.3.urpack{VERSION}-1.x86_64.rpm",
        f"dist/oneapi-ur-cuda-2025.3_2025.3.urpack{VERSION}-1_amd64.deb",
    ):
        assert expected in text
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(CLEAN.encode("utf-8-sig"), id="bom"),
        pytest.param(CLEAN.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(CLEAN.replace("\n", "\r").encode(), id="cr"),
        pytest.param(CLEAN.replace("  ", "\t").encode() + b"\n\n", id="tabs"),
        pytest.param(CLEAN.replace("cuda", " CUDA ").encode(), id="capitals"),
        pytest.param(CLEAN.replace("2025.3", "2025.3.2").encode(), id="patch"),
        pytest.param(CLEAN.replace('"2025.3"', "2025.3").encode(), id="unquoted"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    Path("clean.json").write_text(CLEAN)
    Path("saved.json").write_bytes(saved)
    assert plan("--manifest", "saved.json") == plan("--manifest", "clean.json")


def test_the_command_that_it_names_converts_a_manifest_from_utf_16():
    Path("clean.json").write_text(CLEAN)
    command = re.search("'(iconv .*)'", complaint(CLEAN.encode("utf-16")))[1]
    converted = run(*command.split(), input=CLEAN.encode("utf-16"), text=False).stdout
    Path("saved.json").write_bytes(converted)
    assert plan("--manifest", "saved.json") == plan("--manifest", "clean.json")


@pytest.mark.parametrize(
    "content, expected",
    [
        (b'{\n "items": [],\n}', ["line 3", "no comma after the last"]),
        (b"{\n// mine\n}", ["line 2", "no comments"]),
        ("{“schema”: 1}".encode(), ["line 1", "plain double quotes"]),
        (b'{"schema": 1, "schema": 1}', ["duplicate"]),
        (CLEAN.encode("cp1252"), ["line 10", "UTF-8"]),
        (b"", ["line 1"]),
        (b"\x7fELF\x02\0\0\0", ["NUL bytes"]),
        ([], ["the top level", "expected an object"]),
        ({"schema": 2, "new": 1}, ["reads schema 1", "upgrade urpack"]),
        ({"itmes": []}, ["unknown key 'itmes'", "did you mean 'items'?"]),
        ({"items": []}, ["items: expected an item"]),
        ({"items": [{"Backend": "cuda"}]}, ["items[0]", "did you mean 'backend'?"]),
        ({"items": [{"backend": "cuda", "oneapi": "2025.3"}]}, ["did you mean 'oneapi_version'?"]),
        ({"items": [{"backend": "cuda"}]}, ["items[0]", "'oneapi_version' is missing"]),
        (
            {"items": [ITEM, {**ITEM, "backend": "metal"}]},
            ["items[1].backend", "cuda, hip, opencl"],
        ),
        (
            {"items": [{**ITEM, "oneapi_version": "latest"}]},
            ["items[0].oneapi_version", 'such as "2025.3"'],
        ),
        ({"items": [{**ITEM, "oneapi_version": "2031.1"}]}, ["unknown oneAPI release '2031.1'"]),
        (
            {"releases": {"2025.3": {"source": {"sha256": "abc"}}}},
            ["releases.2025.3.source.sha256", "64 hex"],
        ),
        (
            {"releases": {"2025.3": {"source": {"tag": "--upload-pack=x"}}}},
            ["source.tag", "a git tag"],
        ),
        ({"releases": {"2025.3": {"source": {"git": "ext::sh"}}}}, ["source.git", "address"]),
        ({"releases": {"2025.3": {}, "2025.3.1": {}}}, ["two keys mean release 2025.3"]),
        ({"package": {"vendor": "a\nb"}}, ["package.vendor", "one line"]),
        ({"package": {"name": "a b"}}, ["package.name"]),
        ({"package": {"maintainer": "nobody"}}, ["package.maintainer", "Name <user@host>"]),
        ({"package": {"oneapi_roots": "/opt"}}, ["package.oneapi_roots", "a list"]),
        ({"package": {"oneapi_roots": ["opt"]}}, ["package.oneapi_roots[0]", "absolute"]),
        ({"toolchain": {"conda": {"cuda": ["--rc-file=x"]}}}, ["toolchain.conda.cuda[0]"]),
        ({"patches": [{"path": "a.patch"}]}, ["patches[0]", "'sha256' is missing"]),
        ({"patches": [{"sha256": "0" * 64}]}, ["patches[0]", "either 'path' or 'url'"]),
        (
            {"releases": {"2025.3": {"patches": [{"path": "a/", "sha256": "0" * 64}]}}},
            ["releases.2025.3", "patches[0]", "not a directory"],
        ),
        ({"mends": ["a"]}, ["mends", "an object"]),
        ({"items": [{**ITEM, "release": "1-el8"}]}, ["items[0].release", '"1.el8"']),
        ({"items": [{**ITEM, "release": 0}]}, ["items[0].release"]),
        ({"items": [{**ITEM, "release": 1.1}]}, ["items[0].release"]),
        ({"items": [{**ITEM, "toolchain": "gcc"}]}, ["items[0].toolchain", "host or conda"]),
        (
            {"items": [ITEM, {**ITEM, "release": 1, "toolchain": "conda"}]},
            ["items[1]", "the same package", '"release" of its own'],
        ),
        *(
            (
                {"items": [{**ITEM, "changelog": [{"date": day, "text": "x"}]}]},
                ["changelog[0].date"],
            )
            for day in ("2026-02-30", "2026-13-01", "01/02/2026")
        ),
        *(
            pytest.param(CLEAN.encode(name), ["UTF-16 and UTF-32", "iconv"], id=name)
            for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be")
        ),
        pytest.param(b"[" * 100_000, ["maximum parsing depth"], id="deep"),
        pytest.param(b" " * (1 << 20) + b"{}", ["larger than the limit of 1048576"], id="large"),
    ],
)
def test_a_mistake_names_the_file_the_place_and_what_was_expected(content, expected):
    message = complaint(content)
    assert [text for text in ["manifest.json", *expected] if text not in message] == [], message


def test_an_endless_manifest_is_refused():
    assert "larger than the limit" in urpack("list", "--manifest", "/dev/zero", status=1).stderr


def test_the_installers_catalogue_is_a_manifest():
    row = {
        **ITEM,
        "vendor": "nvidia",
        "os": "linux",
        "arch": "x86_64",
        "tag": "any",
        "filename": "a.sh",
        "sha256": "0" * 64,
    }
    write_json(
        Path("manifest.json"),
        {
            "owner": "o",
            "repo": "r",
            "items": [
                row,
                row,
                {**row, "backend": "hip", "vendor": "amd"},
                {**row, "os": "Windows", "backend": "opencl"},
            ],
        },
    )
    items = plan()["items"]
    assert [item["package"] for item in items] == ["oneapi-ur-cuda-2025.3", "oneapi-ur-hip-2025.3"]
    assert items[0]["tag"] == "v6.3.0"
    narrowed = urpack_json("build", "--dry-run", "--cache", "cache", "--backend", "hip")
    assert [item["backend"] for item in narrowed["items"]] == ["hip"]


def test_a_new_tag_does_not_inherit_the_old_pin():
    message = complaint({"releases": {"2025.3": {"source": {"tag": "v6.3.1"}}}})
    assert "known only as v6.3.1" in message and "--allow-unpinned" in message
    (item,) = plan("--allow-unpinned")["items"]
    assert (item["commit"], item["source"]) == (
        None,
        "https://github.com/intel/llvm/archive/v6.3.1.tar.gz",
    )


@pytest.mark.parametrize(
    "checked, value, words",
    [
        ("gpu", "run on a GPU", "only a stand-in ran on a GPU"),
        ("built", "built", "only a stand-in was built"),
    ],
)
def test_a_stand_in_changes_the_words_for_people_and_not_the_value(checked, value, words):
    release = {"source": {"commit": "1" * 40}, "checked": checked}
    releases = {"2031.0": release, "2031.1": {**release, "stand_in": "commit 2222 of May"}}
    write_json(Path("manifest.json"), {"releases": releases})
    rows = urpack_json("list")["releases"][-2:]
    assert [(row["checked"], row["status"], row["stand_in"]) for row in rows] == [
        (value, value, None),
        (value, words, "commit 2222 of May"),
    ]


def test_a_new_address_keeps_the_pin():
    write_json(
        Path("manifest.json"),
        {"releases": {"2025.3": {"source": {"url": "file:///srv/llvm.tar.gz"}}}},
    )
    row = urpack_json("list")["releases"][3]
    assert row["sha256"] == BUILT_IN["releases"]["2025.3"]["source"]["sha256"]
    assert plan()["items"][0]["source"] == "file:///srv/llvm.tar.gz"


@pytest.mark.parametrize("release", ["2025.2", "2025.3", "2026.0", "2026.1", "2026.2"])
def test_pinned_releases_need_no_permission(release):
    assert (
        plan("--oneapi", release)["items"][0]["commit"]
        == BUILT_IN["releases"][release]["source"]["commit"]
    )


def test_releases_before_unified_runtime_point_to_the_plugin():
    assert "Codeplay" in urpack(*DRY_RUN, "--oneapi", "2025.1", status=1).stderr


def test_the_installed_release_is_the_default(tmp_path):
    libraries.loader("oneapi/compiler/2025.2/lib", "2025.2")
    libraries.loader("flat/lib", "2025.2")
    found = urpack_json(*DRY_RUN, env={"ONEAPI_ROOT": tmp_path / "oneapi"})
    assert found["items"][0]["oneapi_version"] == "2025.2"
    for root in ("oneapi", "oneapi/compiler/2025.2", "flat"):
        assert plan("--oneapi-root", root)["items"][0]["oneapi_version"] == "2025.2"
    assert "holds oneAPI 2025.2, not 2025.3" in complaint(
        {}, "--oneapi-root", "oneapi", "--oneapi", "2025.3"
    )
    assert "no oneAPI runtime" in complaint({}, "--oneapi-root", ".")


def test_the_manifest_of_format_1_still_opens():
    items = plan("--manifest", TOP / "tests/fixtures/manifest-1.json")["items"]
    assert [(item["package"], item["tag"]) for item in items] == [("site-ur-cuda-2025.3", "v0.1.0")]
