"""What holds for every command: help, JSON and exit codes."""

import json
import re

import pytest

from support import TOP, URPACK, run, urpack, urpack_json

COMMANDS = [
    "list",
    "update",
    "fetch",
    "build",
    "install",
    "uninstall",
    "cache",
    "pack",
    "audit",
    "repo",
    "mirror",
    "doctor",
    "flags",
]


def test_help_names_every_command():
    assert re.findall(r"^  (\w+) ", urpack("--help").stdout, re.M) == COMMANDS
    assert re.fullmatch(r"urpack \d+\.\d+\.\d+\n", urpack("--version").stdout)
    assert "usage" in urpack(status=2).stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_json_errors(command):
    assert "--json" in urpack(command, "--help").stdout
    assert "--nonsense" in urpack_json(command, "--nonsense", status=2)["error"]["cause"]


@pytest.mark.parametrize(
    "words, message",
    [
        (["biuld"], "did you mean 'build'?"),
        (["build", "--ofline"], "did you mean '--offline'?"),
        (["build", "--off"], "unknown option"),
        (["build", "--source"], "--source needs a value"),
        (["build", "--source", "--dry-run"], "--source needs a value"),
        (["build", "--cache="], "--cache needs a value"),
        (["build", "--dry-run=yes"], "takes no value"),
        (["build", "--jobs", "0"], "from 1 to 4096"),
        (["build", "--jobs", "2", "--jobs", "3"], "twice"),
        (["build", "--backend", "cdua"], "did you mean 'cuda'?"),
        (["build", "--oneapi", "2019.1"], "use one of 2025.0"),
        (["build", "--tracing", "perhaps"], "use one of: auto, on, off"),
        (["build", "stray"], "unexpected argument 'stray'"),
        (["audit"], "needs a FILE"),
    ],
)
def test_wrong_usage_exits_2(words, message):
    result = urpack(*words, status=2)
    assert message in result.stderr and result.stdout == ""


def test_a_result_that_cannot_be_written_is_a_failure():
    assert "cannot write" in run("sh", "-c", '"$0" list >/dev/full', URPACK, status=1).stderr


def test_list_is_the_compatibility_table():
    rows = {
        row["oneapi_version"]: row
        for row in json.loads(urpack("list", "--json").stdout)["releases"]
    }
    assert list(rows) == ["2025.0", "2025.1", "2025.2", "2025.3", "2026.0", "2026.1", "2026.2"]
    assert [version for version in rows if rows[version]["pinned"]] == [
        "2025.2",
        "2025.3",
        "2026.0",
        "2026.1",
        "2026.2",
    ]
    assert rows["2025.3"]["tag"] == "v6.3.0"
    assert (rows["2025.3"]["least_driver"], rows["2026.1"]["least_driver"]) == ("520", "535")
    assert "Codeplay" in rows["2025.1"]["note"]
    assert re.search(
        r"2025\.3 +v6\.3\.0 +commit d5f649b706f6 +1\.0 +11\.8 to 13\.x +520", urpack("list").stdout
    )


def test_the_documented_table_is_the_one_that_list_prints():
    page = (TOP / "docs/reference.md").read_text()
    rows = re.findall(r"^\| (20\d\d\.\d \|.*\|.*\|.*\|.*\|.*\|.*) \|$", page, re.M)
    printed = re.findall(r"^20\d\d\.\d .*", urpack("list").stdout, re.M)
    assert [row.replace("|", " ").split() for row in rows] == [
        row.replace(" - ", "   ").split() for row in printed
    ]
