"""/etc/oneapi-ur/roots as people save it, read by placement and by doctor alike."""

import json

import pytest

from support import urpack
from support.placement import LIB, NAME, Machine, ours_in

ROOTS = ["/apps/one api", "/données/日本語/𝒳#1"]
CLEAN = "".join(f"{root}\n" for root in ROOTS)
COMMENTED = "# Our trees\n\n" + CLEAN

SAVED = {
    "clean": CLEAN,
    "no final newline": CLEAN.strip(),
    "comments": f"  # /apps/unwanted\n{ROOTS[0]} # new\n{ROOTS[1]}\t#old\n",
    "CRLF": COMMENTED.replace("\n", "\r\n"),
    "CR": COMMENTED.replace("\n", "\r"),
    "BOM": "\ufeff" + CLEAN,
    "two files joined": "".join(f"\ufeff{root}\r\n" for root in ROOTS),
    "spacing": f" \t{ROOTS[0]}  \n \n\t{ROOTS[1]}\t\n",
    "quotes": f"\"{ROOTS[0]}\"  # why\n '{ROOTS[1]}'\n",
    "slashes": f"{ROOTS[0]}/\n/{ROOTS[1]}//\n",
}


@pytest.fixture
def cluster(tmp_path, packed, add_runtime):
    machine = Machine(tmp_path / "machine", packed())
    for root in [*ROOTS, "/apps/unwanted"]:
        add_runtime(machine / root[1:] / "lib")
    return machine


@pytest.mark.parametrize("form", SAVED)
def test_reads_like_the_clean_file(cluster, form):
    cluster.list_roots(SAVED[form])
    result = cluster.run("sync", "--dry-run")
    assert [line.split(f" in {cluster.path}")[1] for line in result.stdout.splitlines()] == [
        f"{root}/lib" for root in ROOTS
    ]
    assert result.stderr == ""
    report = urpack("doctor", "--static", "--json", "--root", cluster.path, status=None).stdout
    report = json.dumps(json.loads(report), ensure_ascii=False)
    assert [root for root in [*ROOTS, "/apps/unwanted"] if root in report] == ROOTS


@pytest.mark.parametrize(
    "line", ["apps/one api", "~/intel/oneapi", "$ONEAPI_ROOT", "ROOT=/apps", "“/apps”"]
)
def test_a_line_that_is_no_absolute_path_is_named(cluster, line):
    cluster.list_roots(f"{line}\n{ROOTS[1]}\n")
    assert f"ignored '{line}', which is not an absolute path" in cluster.run("sync").stderr
    assert ours_in(cluster / ROOTS[1][1:] / "lib")


@pytest.mark.parametrize(
    "content",
    [CLEAN.encode("utf-16"), CLEAN.encode() + bytes(100)],
    ids=["UTF-16", "cut by a crash"],
)
def test_a_file_that_is_no_text_fails_the_run_and_doctor_agrees(cluster, add_runtime, content):
    add_runtime(cluster / LIB)
    cluster.list_roots(content)
    (said,) = [
        line for line in cluster.run("sync", status=1).stderr.splitlines() if "iconv" in line
    ]
    assert ours_in(cluster / LIB) and not ours_in(cluster / ROOTS[0][1:] / "lib")
    report = urpack("doctor", "--static", "--json", "--root", cluster.path, status=None).stdout
    assert ROOTS[0] not in report and said.removeprefix(f"{NAME}: ").strip() in report


def test_a_directory_in_its_place_is_named(cluster):
    (cluster / "etc/oneapi-ur/roots").mkdir(parents=True)
    assert "not a readable file" in cluster.run("sync", status=1).stderr


def test_lines_are_neither_patterns_nor_commands(cluster, tmp_path):
    cluster.list_roots("/apps/*\n/$(touch ran)\n/`touch ran`; touch ran\n")
    assert "/apps/* (not found)" in cluster.run("sync", status=1).stderr
    assert not list(tmp_path.rglob("ran"))
