"""The man page, the bash completion and urpack's own packaging keep in step with the program."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from support import BUILT_IN, TOP, URPACK, VERSION, need, run, urpack

PAGE = (TOP / "docs/urpack.1").read_text().replace("\\-", "-")
REFERENCE = (TOP / "docs/reference.md").read_text()
SECTIONS = {text.partition("\n")[0]: text for text in re.split(r"^\.S[HS] ", PAGE, flags=re.M)}


def commands():
    return re.findall(r"^  ([a-z]+) ", urpack("--help").stdout, re.M)


def options_in(section):
    return dict(re.findall(r'^\.TP\n\.BI? (--\S+)(?: " (\S+)")?', section, re.M))


def test_man_page_has_each_command_with_exactly_its_options():
    # test_node_program.py checks the page of oneapi-ur, which has the other two.
    for command in set(commands()) - {"doctor", "flags"}:
        text = urpack(command, "--help").stdout
        section = SECTIONS[re.match(r"usage: urpack (.*) \[OPTION]", text)[1]]
        documented = options_in(SECTIONS["Every command"]) | options_in(section)
        for group in re.findall(r"the (\w+) options", section):
            documented |= options_in(SECTIONS[f"{group.capitalize()} options"])
        if "Takes\n.BR --manifest" in section:
            documented["--manifest"] = "FILE"
        assert documented == dict(re.findall(r"^  (--\S+) (\S*)", text, re.M)), command
    assert [title.split()[0] for title in SECTIONS if title[:1].islower()] == commands()


def test_man_page_and_help_name_each_format():
    offered = urpack("pack", "--library", "x", "--format", "unheard-of", status=2).stderr
    formats = set(re.search(r"use one of: (.*)", offered)[1].split(", "))
    assert (
        set(re.search(r"some of (\S+)", urpack("pack", "--help").stdout)[1].split(",")) == formats
    )
    assert set(re.split(", | and ", re.search(r"Some of (.*), with", PAGE)[1])) == formats


def test_reference_names_each_key_of_a_manifest():
    keys = set(re.findall(r'(?:MAY|MUST)\("(\w+)"', (TOP / "src/lib/model/schema.c").read_text()))
    assert set(BUILT_IN) < keys
    quoted = " ".join(re.findall(r"`([^`\n]+)`", REFERENCE))
    assert keys - set(re.findall(r"\w+", quoted)) == set()


def test_reference_has_a_row_for_each_command():
    table = REFERENCE.partition("| Command |")[2].partition("\n\n")[0]
    assert set(re.findall(r"^\| `([a-z]+)", table, re.M)) == set(commands())


def test_man_page_renders_without_a_warning():
    need("groff")
    assert run("groff", "-man", "-ww", "-z", "-Tutf8", TOP / "docs/urpack.1").stderr == ""


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_each_link_in_the_docs_leads_somewhere():
    broken = []
    for page in [*TOP.glob("*.md"), *TOP.glob("docs/**/*.md")]:
        for name, anchor in re.findall(r"]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken, "\n".join(broken)


def test_no_user_page_sends_its_reader_into_the_internals():
    assert [page.name for page in TOP.glob("docs/*.md") if "](internals/" in prose(page)] == []


def test_a_changed_adapter_has_a_new_version():
    """Package managers bring a node a new adapter only under a higher version."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, (TOP / "src/adapter").rglob("*"))):
        digest.update(f"{path.relative_to(TOP)}\0".encode() + path.read_bytes())
    for release in BUILT_IN["releases"].values():
        digest.update(json.dumps(release.get("source"), sort_keys=True).encode())
    lines = (TOP / "tests/adapter-versions").read_text().splitlines()
    versions = [line.split()[0] for line in lines if not line.startswith("#")]
    assert len(set(versions)) == len(versions)
    assert lines[-1] == f"{VERSION} {digest.hexdigest()[:16]}", "see tests/adapter-versions"


def test_all_give_one_version():
    version = urpack("--version").stdout.split()[1]
    spec = (TOP / "specs/urpack.spec").read_text()
    assert f'"urpack {version}"' in PAGE.partition("\n")[0]
    assert set(re.findall(r"\b\d+\.\d+\.\d+\b", spec.partition("%changelog")[0])) == {version}
    assert (TOP / "debian/changelog").read_text().startswith(f"urpack ({version})")
    assert re.search("^## (.*)", (TOP / "CHANGELOG.md").read_text(), re.M)[1] == version


@pytest.mark.parametrize(
    "words, offers",
    [
        (["pa"], ["pack"]),
        (["pack", "--li"], ["--library", "--license"]),
        (["pack", "--layout", ""], ["hooks", "owned"]),
        (["pack", "--layout", "="], ["hooks", "owned"]),
        (["pack", "--layout", "=", "o"], ["owned"]),
        (["pack", "--format", "rpm,d"], ["rpm,deb", "rpm,dsc"]),
        (["pack", "--oneapi", "2025.3"], ["2025.3"]),
        (["pack", "--library", "p"], ["p dir", "p file"]),
        (["pack", "--release", ""], []),
        (["build", "--oneapi", "a"], ["all"]),
        (["flags", "--arch", ""], []),
        (["build", "--cuda", "p"], ["p dir", "pinned"]),
        (["audit", "--json", "p f"], ["p file"]),
        (["list", ""], ["--help", "--json", "--manifest"]),
        (["nonsense", ""], []),
    ],
)
def test_completion(words, offers):
    Path("p dir").mkdir()
    Path("p file").touch()
    script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _urpack; printf "%s\\n" "${COMPREPLY[@]}"'
    result = run("bash", "-c", script, TOP / "specs/urpack.bash", URPACK, *words)
    assert sorted(filter(None, result.stdout.splitlines())) == offers
    assert not result.stderr
