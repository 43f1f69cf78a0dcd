"""Getting the source: by archive, by git, from --source, and out of the cache."""

import json
import os
import pty
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import ENVIRONMENT, TOP, URPACK, need, snapshot, urpack, urpack_json, write_json
from support.sample import SAMPLE, copy_sample
from support.upstream import (
    Server,
    commit_all,
    git_backend,
    pin,
    pinned_manifest,
    sha256,
    status,
    tar_of,
)

FETCH = ["fetch", "--cache", "cache"]


@pytest.fixture
def server(kit, tmp_path):
    with Server(fallback=git_backend(tmp_path)) as running:
        pinned_manifest(running, kit)
        yield running


@pytest.fixture
def repository(tmp_path):
    need("git")
    copy_sample(tmp_path / "llvm")
    (tmp_path / "llvm/clang/large").write_bytes(os.urandom(1 << 20))
    return commit_all(tmp_path / "llvm")


def fetch(*arguments, **options):
    return urpack_json(*FETCH, *arguments, **options)["items"][0]


def files_of(item):
    top = Path(item["source_directory"])
    return {
        str(path.relative_to(top)): path.read_bytes() for path in top.rglob("*") if path.is_file()
    }


def needed(xpti=True):
    return {
        name: content
        for name, content in files_of({"source_directory": SAMPLE}).items()
        if not name.startswith(("clang/", "unified-runtime/test/", *([] if xpti else ["xpti/"])))
    }


def test_only_what_the_build_needs_is_kept_and_only_once(server):
    item = fetch()
    assert files_of(item) == needed()
    assert item["source"]["pinned"] and item["source"]["sha256"] == sha256(
        server.routes["/llvm.tar.gz"]
    )
    assert server.paths() == ["/llvm.tar.gz", "/cuda.tar.xz", "/umf.deb"]
    assert fetch() == item and len(server.requests) == 3
    assert sorted(path.name.split("-")[0] for path in Path("cache/v1").iterdir()) == [
        "cuda",
        "source",
        "umf",
    ]


def test_nothing_is_kept_of_an_archive_with_another_hash(server):
    server.routes["/llvm.tar.gz"] = other = tar_of(top="other")
    message = urpack(*FETCH, status=1).stderr
    assert sha256(other) in message and "--source" in message
    assert list(Path("cache/v1").iterdir()) == []


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(
            lambda entry: (entry / "tree/unified-runtime/CMakeLists.txt").write_text("x"),
            id="changed",
        ),
        pytest.param(
            lambda entry: (entry / "tree/unified-runtime/LICENSE.TXT").unlink(), id="removed"
        ),
        pytest.param(lambda entry: (entry / "tree/xpti/new").write_text(""), id="added"),
        pytest.param(lambda entry: (entry / "record.json").write_text("{"), id="record cut"),
        pytest.param(lambda entry: (entry / "record.json").unlink(), id="no record"),
    ],
)
def test_a_damaged_entry_is_noticed_and_fetched_again(server, damage):
    damage(Path(fetch()["source_directory"]).parent)
    offline = urpack("build", "--offline", "--cuda", "pinned", "--cache", "cache", status=1)
    assert "damaged" in offline.stderr
    assert "damaged" in urpack(*FETCH).stderr
    assert files_of(fetch()) == needed() and server.paths().count("/llvm.tar.gz") == 2


def test_git_brings_the_commit_without_the_other_directories(server, kit, repository):
    pinned_manifest(server, kit, {"git": f"{server.url}/llvm", "commit": repository})
    item = fetch()
    assert files_of(item) == needed()
    assert item["source"]["commit"] == repository and item["source"]["pinned"]
    assert server.sent < 1 << 18


def test_git_and_the_archive_give_the_same_record(server, kit, repository):
    archive = pin(server, "/llvm.tar.gz", tar_of())
    pinned_manifest(server, kit, {"git": f"{server.url}/llvm", "commit": repository, **archive})
    by_git = fetch()
    assert "/llvm.tar.gz" not in server.paths()
    shutil.rmtree("cache")
    assert fetch(env={"PATH": "/nonexistent"}) == by_git
    shutil.rmtree("cache")
    server.fallback = status(404)
    assert "trying the archive" in urpack(*FETCH).stderr
    assert fetch() == by_git


@pytest.mark.parametrize("failing", [0, 2, 3])
def test_git_is_tried_again_at_each_of_its_steps(server, kit, repository, failing):
    pinned_manifest(server, kit, {"git": f"{server.url}/llvm", "commit": repository})
    serve = server.fallback
    server.fallback = [*[serve] * failing, status(503), serve]
    result = urpack(*FETCH, env={"URPACK_NETWORK_TIMEOUT": 3})
    assert "again, after" in result.stderr and files_of(fetch()) == needed()


@pytest.mark.parametrize("code, tries", [(503, 4), (429, 4), (404, 1), (403, 1)])
def test_git_gives_up_when_a_download_would(server, kit, repository, code, tries):
    pinned_manifest(server, kit, {"git": f"{server.url}/llvm", "commit": repository})
    server.fallback = status(code)
    assert "--source" in urpack(*FETCH, status=1, env={"URPACK_NETWORK_TIMEOUT": 3}).stderr
    assert len(server.requests) == tries


def test_a_commit_alone_is_never_taken_from_an_archive(server, kit, repository):
    source = {"git": f"{server.url}/llvm", "commit": repository, "url": f"{server.url}/llvm.tar.gz"}
    pinned_manifest(server, kit, source)
    assert "install git" in urpack(*FETCH, status=1, env={"PATH": "/nonexistent"}).stderr
    pinned_manifest(server, kit, {**source, "commit": "1" * 40})
    assert "--source" in urpack(*FETCH, status=1).stderr
    assert "/llvm.tar.gz" not in server.paths()


@pytest.mark.parametrize("key, path", [("git", "/llvm"), ("url", "/llvm.tar.gz")])
def test_an_unpinned_release_needs_a_flag_and_prints_its_pin(server, kit, repository, key, path):
    manifest = json.loads(pinned_manifest(server, kit, {key: server.url + path}).read_text())
    assert "--allow-unpinned" in urpack(*FETCH, status=1).stderr and not server.requests
    said = urpack(*FETCH, "--allow-unpinned").stderr
    assert not fetch("--allow-unpinned")["source"]["pinned"]
    source = json.loads(said[said.index("{") :])["releases"]["2025.3"]["source"]
    assert source.get("commit") == repository or source["sha256"] == sha256(server.routes[path])
    manifest["releases"]["2025.3"]["source"] = source
    write_json(Path("manifest.json"), manifest)
    assert fetch()["source"]["pinned"]


def test_source_takes_a_checkout_or_its_runtime_directory_and_leaves_it_alone(server, tmp_path):
    checkout = copy_sample(tmp_path / "my 'checkout' $(x)")
    (checkout / "unified-runtime/build").mkdir()
    (checkout / "unified-runtime/build/CMakeCache.txt").write_text("from a try by hand")
    before = snapshot(checkout)
    for given in (checkout, checkout / "unified-runtime"):
        item = fetch("--source", given)
        assert (
            files_of(item) == needed()
            and not item["source"]["pinned"]
            and item["source"]["tag"] is None
        )
    assert snapshot(checkout) == before


@pytest.mark.parametrize(
    "directory, top, xpti",
    [
        (SAMPLE, "llvm-6", True),
        (SAMPLE, ".", True),
        (SAMPLE / "unified-runtime", "unified-runtime", False),
        (SAMPLE / "unified-runtime", "runtime-main", False),
        (SAMPLE / "unified-runtime", ".", False),
    ],
)
def test_source_takes_an_archive_of_either(server, directory, top, xpti):
    Path("given").write_bytes(tar_of(directory, top, compression="xz"))
    assert files_of(fetch("--source", "given")) == needed(xpti)


def test_source_takes_a_zip_file(server):
    archive = shutil.make_archive("given", "zip", SAMPLE.parent, "llvm")
    assert files_of(fetch("--source", archive)) == needed()


def test_the_pinned_archive_brought_by_hand_counts_as_the_pin(server):
    Path("given").write_bytes(server.routes.pop("/llvm.tar.gz"))
    item = fetch("--source", "given")
    assert item["source"]["pinned"] and item["source"]["tag"] == "v0.1.0"
    assert fetch() == item


@pytest.mark.parametrize("name", ["v0.1.0.tar.gz", "llvm-0.1.0.tar.gz"])
def test_a_file_with_the_name_of_the_pinned_archive_must_have_its_hash(server, kit, name):
    pinned = pin(server, "/intel/llvm/archive/v0.1.0.tar.gz", tar_of())
    pinned_manifest(server, kit, pinned)
    other = pin(server, f"/{name}", tar_of(top="other"))
    Path(name).write_bytes(server.routes[f"/{name}"])
    for given in name, other["url"]:
        said = urpack(*FETCH, "--source", given, status=1).stderr
        assert pinned["sha256"] in said and other["sha256"] in said and "another name" in said
    assert not fetch("--source", Path(name).rename("own.tar.gz"))["source"]["pinned"]


def test_source_takes_an_address_with_or_without_a_hash(server):
    other = pin(server, "/other.tgz", tar_of(top="other"))
    assert other["sha256"] in urpack(*FETCH, "--source", other["url"]).stderr
    assert files_of(fetch("--source", f"{other['url']}#sha256={other['sha256']}")) == needed()
    assert "not 00" in urpack(*FETCH, "--source", f"{other['url']}#sha256=00", status=1).stderr


@pytest.mark.parametrize(
    "given, message",
    [
        ("missing", "cannot read --source missing"),
        (".", "has no unified-runtime"),
        ("manifest.json", "no whole tar, zip or deb archive"),
    ],
)
def test_a_wrong_source_is_named(server, given, message):
    assert message in urpack(*FETCH, "--source", given, status=1).stderr


def test_progress_shows_on_a_terminal_only(server):
    body = server.routes["/llvm.tar.gz"]

    def in_two_parts(handler):
        handler.reply(200, body[:1000], Content_Length=len(body))
        time.sleep(0.1)
        handler.wfile.write(body[1000:])

    server.routes["/llvm.tar.gz"] = in_two_parts
    assert " MB" not in urpack("fetch", "--cache", "other").stderr
    ours, theirs = pty.openpty()
    subprocess.run(
        [URPACK, *FETCH],
        env={**ENVIRONMENT, "TERM": "xterm"},
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    assert b" MB" in os.read(ours, 65536)
    os.close(ours), os.close(theirs)


def test_a_cache_of_format_1_still_opens():
    """Its manifest's addresses lead nowhere, so all must come from the cache."""
    shutil.copytree(TOP / "tests/fixtures/cache-1", "cache")
    manifest = TOP / "tests/fixtures/manifest-1.json"
    item = fetch("--manifest", manifest)
    assert "unified-runtime/LICENSE.TXT" in files_of(item) and item["source"]["pinned"]
