"""urpack update, against git's own server on loopback."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from support import BUILT_IN, URPACK, need, run, snapshot, urpack, urpack_json, write_json
from support.mended import write_source
from support.sample import copy_sample
from support.upstream import Server, commit_all, git_backend, path_with_only, pinned_manifest

MANIFEST = Path("manifest.json")
ITEM = {"backend": "cuda", "oneapi_version": "2025.3"}
# The sample that these repositories hold takes none.
NO_MENDS = {"mends": {"off": ["all"]}}


class Upstream:
    """A repository whose first commit has the tag v0.1.0."""

    def __init__(self, directory, server):
        self.directory, self.server = copy_sample(directory / "llvm"), server
        self.first = commit_all(self.directory)
        self.url = f"{server.url}/llvm"
        self.source = {"tag": "v0.1.0", "commit": self.first, "git": self.url}

    def git(self, *words):
        who = ["-c", "user.name=urpack tests", "-c", "user.email=tests@urpack.invalid"]
        return run("git", "-C", self.directory, *who, *words).stdout.strip()

    def release(self, *tags, annotated=False):
        """Makes a commit, moves or adds those tags to it, and returns it."""
        (self.directory / "unified-runtime/VERSION").write_text(self.git("rev-parse", "HEAD"))
        self.git("add", "-A")
        self.git("commit", "-qm", tags[0])
        for tag in tags:
            self.git("tag", "-f", *(["-m", tag] if annotated else []), tag)
        return self.git("rev-parse", "HEAD")

    def manifest(self, items=(ITEM,), **source):
        source = {key: value for key, value in {**self.source, **source}.items() if value}
        releases = {"2025.3": {"source": source}}
        write_json(MANIFEST, {"items": items, **NO_MENDS, "releases": releases})


@pytest.fixture
def upstream(tmp_path):
    need("git")
    with Server(fallback=git_backend(tmp_path)) as server:
        made = Upstream(tmp_path, server)
        made.manifest()
        yield made


def written(version="2025.3"):
    return json.loads(MANIFEST.read_text())["releases"][version]


def refused(complaint, *arguments, status=1, **options):
    """Asserts the cause, that there is a remedy, and that the manifest stays. Gives the remedy."""
    before = MANIFEST.read_bytes()
    error = urpack_json("update", *arguments, status=status, **options)["error"]
    assert complaint in error["cause"] and error["remedy"], error
    assert MANIFEST.read_bytes() == before
    return error["remedy"]


@pytest.mark.parametrize("annotated", [False, True])
def test_the_highest_patch_tag_is_pinned_by_its_commit(upstream, annotated):
    upstream.release("v0.1.9")
    commit = upstream.release("v0.1.10", annotated=annotated)
    upstream.release("v0.1.11-rc1", "nightly-2026-12-01", "v0.10.0-rc1", annotated=annotated)
    before = MANIFEST.read_text()

    planned = urpack_json("update", "--dry-run")
    assert MANIFEST.read_text() == before and not planned["written"]
    assert urpack_json("update") == {**planned, "written": True}
    assert planned["changed"] and planned["new_tags"] == []
    assert planned["releases"] == [
        {
            "oneapi_version": "2025.3",
            "state": "updated",
            "reason": None,
            "git": upstream.url,
            "tag": "v0.1.10",
            "commit": commit,
            "old_tag": "v0.1.0",
            "old_commit": upstream.first,
        }
    ]
    expected = before.replace("v0.1.0", "v0.1.10").replace(upstream.first, commit)
    assert MANIFEST.read_text() == expected

    inode = MANIFEST.stat().st_ino
    assert urpack("update").stdout == (
        f"oneAPI 2025.3: v0.1.10 ({commit[:12]}), as before\nmanifest.json: nothing to change\n"
    )
    assert MANIFEST.stat().st_ino == inode


LAYOUTS = {
    "tabs, CRLF, a mark and other spellings": (
        '\ufeff{\r\n\t"package": {"vendor": "Caf\\u00e9 \\"}{\\" é"},\r\n'
        '\t"mends": {"off": ["all"]},\r\n'
        '\t"items": [ {"oneapi_version": 2025.3, "backend": "CUDA"} ],\r\n'
        '\t"releases": {\r\n\t\t"v2025.3.2" : {\r\n\t\t\t"s\\u006furce": {\r\n'
        '\t\t\t\t"git": "@GIT@",\r\n\t\t\t\t"tag"  :  "v0.1.0"'
        "\r\n\t\t\t}\r\n\t\t}\r\n\t}\r\n}\r\n\r\n"
    ),
    "one line, with what described the old source": (
        '{"releases":{"2025.3":{"checked":"gpu","note":"ours","source":{'
        f'"url":"@GIT@.tar.gz","sha256":"{"0" * 64}",'
        '"tag":"v0.1.0","git":"@GIT@","mirrors":["@GIT@.tgz"]'
        '}}},"mends":{"off":["all"]},"items":[{"backend":"cuda","oneapi_version":"2025.3"}]}\n'
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_rest_of_the_file_keeps_its_order_and_its_values(upstream, layout):
    commit = upstream.release("v0.1.1")
    old = LAYOUTS[layout].replace("@GIT@", upstream.url).encode()
    MANIFEST.write_bytes(old)
    said = urpack("update").stdout

    expected = json.loads(old)
    (release,) = expected["releases"].values()
    release.pop("checked", None)
    kept = {key: value for key, value in release["source"].items() if key in ("tag", "git")}
    release["source"] = {**kept, "tag": "v0.1.1", "commit": commit}
    assert MANIFEST.read_text() == json.dumps(expected, indent=2, ensure_ascii=False) + "\n"
    assert (b"mirrors" in old) == ("source.url, source.sha256, source.mirrors, checked" in said)


def test_a_tag_with_no_commit_gets_one(upstream):
    upstream.manifest(commit=None)
    assert "was v0.1.0 with no commit" in urpack("update").stdout
    assert written()["source"] == upstream.source


def test_a_moved_tag_is_an_error_until_that_commit_is_accepted(upstream):
    moved = upstream.release("v0.1.0", annotated=True)
    remedy = refused(f"has moved: it is pinned as {upstream.first}")
    refused("has moved", "--oneapi", "2025.3", "--tag", "v0.1.0")
    refused("has moved", "--accept", upstream.first)
    later = upstream.release("v0.1.1")
    refused("has moved", "--dry-run")

    assert remedy.endswith(f"--accept {moved}")
    urpack("update", *remedy.split()[-2:])
    assert written()["source"]["commit"] == later


def test_a_later_release_is_suggested_and_added_once_told(upstream):
    upstream.manifest(
        [{**ITEM, "release": "3.el8", "toolchain": "conda"}, {**ITEM, "backend": "hip"}]
    )
    upstream.release("v0.0.5", "v0.2.0", "v2.0.0")
    commit = upstream.release("v0.2.1", annotated=True)
    found = urpack_json("update")
    assert not found["changed"]
    assert [(tag["tag"], tag["oneapi_version"]) for tag in found["new_tags"]] == [
        ("v0.2.1", "2025.4"),
        ("v2.0.0", "2027.0"),
    ]
    refused("it has v0.2.1 (likely 2025.4), v2.0.0 (likely 2027.0)", "--oneapi", "2025.5")
    refused("has no tag v0.2.2", "--oneapi", "2025.4", "--tag", "v0.2.2")
    refused("v0.1.0 belongs to oneAPI 2025.3", "--oneapi", "2025.4", "--tag", "v0.1.0")

    before = MANIFEST.read_text()
    suggested = shlex.split(urpack("update").stdout.splitlines()[2])
    assert urpack_json(*suggested[1:])["releases"][0]["state"] == "added"
    by_tag = MANIFEST.read_text()
    MANIFEST.write_text(before)
    urpack("update", "--oneapi", "2025.4.0")
    assert MANIFEST.read_text() == by_tag == json.dumps(json.loads(by_tag), indent=1)

    model = BUILT_IN["releases"]["2025.3"]
    assert written("2025.4") == {
        "source": {"tag": "v0.2.1", "commit": commit, "git": upstream.url},
        "umf": {key: value for key, value in model["umf"].items() if key != "version"},
        "cuda": model["cuda"],
    }
    assert json.loads(by_tag)["items"][2:] == [
        {"backend": "cuda", "oneapi_version": "2025.4", "release": "1.el8", "toolchain": "conda"},
        {"backend": "hip", "oneapi_version": "2025.4"},
    ]
    assert [tag["tag"] for tag in urpack_json("update")["new_tags"]] == ["v2.0.0"]
    assert not urpack_json(*suggested[1:])["changed"]


def test_a_known_release_that_is_not_built_yet_joins_the_items(upstream):
    commit = upstream.release("v7.0.3")
    manifest = json.loads(MANIFEST.read_text())
    manifest["releases"]["2026.0"] = {"source": {"git": upstream.url, "tag": "v7.0.0"}}
    write_json(MANIFEST, manifest)
    assert urpack_json("update")["new_tags"][0]["oneapi_version"] == "2026.0"
    urpack("update", "--oneapi", "2026.0")
    assert written("2026.0") == {"source": {"git": upstream.url, "tag": "v7.0.3", "commit": commit}}
    assert json.loads(MANIFEST.read_text())["items"][1] == {**ITEM, "oneapi_version": "2026.0"}


def test_two_releases_that_share_a_source_both_follow_it(upstream):
    commit = upstream.release("v7.1.9")
    assert urpack_json("update")["new_tags"][0]["oneapi_version"] == "2026.1"
    versions = ["2026.0", "2026.1"]
    manifest = {
        "items": [{**ITEM, "oneapi_version": version} for version in versions],
        "releases": {version: {"source": {"git": upstream.url}} for version in versions},
    }
    write_json(MANIFEST, {**manifest, **NO_MENDS})
    for version in versions:
        assert urpack_json("update", "--oneapi", version, "--tag", "v7.1.9", "--dry-run")["changed"]
    urpack("update")
    assert [written(version)["source"]["commit"] for version in versions] == [commit, commit]


def test_with_no_items_each_release_is_followed_and_a_server_is_asked_once(upstream):
    releases = {
        version: {"source": {"git": upstream.url, "commit": upstream.first}}
        for version, release in BUILT_IN["releases"].items()
        if "unavailable" not in release
    }
    releases["2025.3"]["source"]["tag"] = "v0.1.0"
    releases["2026.0"]["source"]["tag"] = "v0.2.0"
    releases["2026.1"]["source"]["tag"] = "v0.3.0"
    write_json(MANIFEST, {"releases": releases, **NO_MENDS})
    upstream.release("v0.1.1", "v0.2.1", "v6.0.1")

    found = {row["oneapi_version"]: row for row in urpack_json("update")["releases"]}
    assert [version for version in found if found[version]["state"] == "updated"] == [
        "2025.3",
        "2026.0",
    ]
    assert "Codeplay" in found["2025.0"]["reason"]
    assert "names no tag" in found["2025.2"]["reason"]
    assert "neither v0.3.0 nor a later" in found["2026.1"]["reason"]
    assert sum("info/refs" in path for path in upstream.server.paths()) == 1


@pytest.mark.slow
def test_build_takes_the_pins_of_a_patch_and_of_a_new_release(upstream, kit):
    pinned_manifest(upstream.server, kit, upstream.source)
    commits = [upstream.release(tag, annotated=True) for tag in ("v0.1.1", "v2.0.0")]
    urpack("update")
    urpack("update", "--oneapi", "2027.0")
    built = urpack_json("build", "--cache", "cache", "--cuda", "pinned", "--format", "deb")
    sources = [item["provenance"]["source"] for item in built["items"]]
    assert [(source["commit"], source["pinned"]) for source in sources] == [
        (commit, True) for commit in commits
    ]
    assert len(list(Path("dist").glob("oneapi-ur-cuda-2027.0_*.deb"))) == 1


def test_a_tag_whose_source_loses_a_mend_of_results_is_not_pinned(upstream):
    manifest = json.loads(MANIFEST.read_text())
    write_json(MANIFEST, {**manifest, "mends": {}})
    write_source(Path("working"), "2025.3")
    shutil.copytree("working", upstream.directory, dirs_exist_ok=True)
    upstream.release("v0.1.1")
    assert "mend" not in urpack("update").stderr and written()["source"]["tag"] == "v0.1.1"

    kernel = upstream.directory / "unified-runtime/source/adapters/cuda/kernel.hpp"
    kernel.write_text(kernel.read_text().replace("std::memcpy(ArgPointers", "memcpy(ArgPointers"))
    upstream.release("v0.1.2")
    for option in [], ["--dry-run"]:
        assert "mends.off" in refused("- argument-size: kernel.hpp has 0 places", *option)
    write_json(MANIFEST, {**manifest, "mends": {"off": ["argument-size"]}})
    urpack("update")
    assert written()["source"]["tag"] == "v0.1.2"


def test_what_cannot_be_followed_is_an_error_with_a_way_on(upstream, tmp_path):
    refused("--tag needs", "--tag", "v0.1.0", status=2)
    refused("not a oneAPI release", "--oneapi", "v0.2.0", status=2)
    refused("cannot read typo.json", "--manifest", "typo.json")
    assert refused("only git", env={"PATH": path_with_only("bin")}) == "install git"
    refused("cannot make", env={"TMPDIR": tmp_path / "missing"})
    MANIFEST.write_bytes(MANIFEST.read_text().encode("utf-16"))
    assert "UTF-8" in refused("manifest.json")

    upstream.manifest(git=None, url=f"{upstream.url}.tar.gz")
    refused("names no git server")
    upstream.manifest(tag=None)
    refused("names no tag")
    assert "--tag" in refused("names no tag", "--oneapi", "2025.3")
    urpack("update", "--oneapi", "2025.3", "--tag", "v0.1.0")
    assert written()["source"] == upstream.source

    upstream.git("tag", "-d", "v0.1.0")
    refused("has no tags")


def test_a_password_is_never_shown_and_nothing_is_left_behind(upstream, tmp_path):
    secret = upstream.url.replace("://", "://user:hunter2@")
    upstream.release("v0.1.1", "v0.2.0")
    (tmp_path / "tmp").mkdir()
    for git, status in ((secret, 0), (f"{secret}-missing", 1)):
        upstream.manifest(git=git)
        result = urpack("update", "--json", status=status, env={"TMPDIR": tmp_path / "tmp"})
        assert upstream.url in result.stdout and "hunter2" not in result.stdout + result.stderr
        assert written()["source"]["git"] == git and not snapshot(tmp_path / "tmp")


def test_a_linked_file_keeps_its_link_mode_and_owner(upstream):
    commit = upstream.release("v0.1.1")
    real = MANIFEST.rename("kept in git.json")
    MANIFEST.symlink_to(real)
    real.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(real, 4321, 4321)
    before = real.stat()
    urpack("update")
    after = real.stat()
    assert MANIFEST.is_symlink() and written()["source"]["commit"] == commit
    assert after.st_mode == before.st_mode
    assert (after.st_uid, after.st_gid) == (before.st_uid, before.st_gid)


def test_a_failed_write_or_an_edit_meanwhile_loses_nothing(upstream):
    need("prlimit")
    upstream.release("v0.1.1")
    roots = [f"/apps/oneapi/{number}" for number in range(1000)]
    write_json(MANIFEST, {**json.loads(MANIFEST.read_text()), "package": {"oneapi_roots": roots}})
    before = MANIFEST.read_text()
    result = run("prlimit", "--fsize=10000", URPACK, "update", status=1)
    assert "cannot write" in result.stderr and MANIFEST.read_text() == before
    assert not list(Path().glob(".*.part"))

    serve = upstream.server.fallback

    def edit_then_serve(handler):
        MANIFEST.write_text(before + "\n")
        serve(handler)

    upstream.server.fallback = edit_then_serve
    assert "was changed while" in urpack("update", status=1).stderr
    assert MANIFEST.read_text() == before + "\n"


def test_a_missing_manifest_is_made_and_holds_only_what_differs(upstream):
    """The built-in pins name GitHub, so a mock git answers with the local tags."""
    commit = upstream.release("v6.3.999")
    MANIFEST.unlink()
    path = path_with_only("bin")
    answer = f"echo '{upstream.git('ls-remote', '--tags', '.')}'"
    Path(path, "git").write_text(f'#!/bin/sh\ncase "$*" in *ls-remote*) {answer} ;; esac\n')
    Path(path, "git").chmod(0o755)
    assert urpack_json("update", "--dry-run", env={"PATH": path})["changed"]
    assert not MANIFEST.exists()
    urpack("update", env={"PATH": path})
    releases = {"2025.3": {"source": {"tag": "v6.3.999", "commit": commit}}}
    assert MANIFEST.read_text() == json.dumps({"schema": 1, "releases": releases}, indent=2) + "\n"
    assert urpack_json("update", env={"PATH": path})["changed"] is False
