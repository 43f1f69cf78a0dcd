"""Release numbers and changelogs: from the command line, the manifest and a site."""

import gzip
import shutil
import time
from pathlib import Path

import pytest

from support import (
    TOP,
    URPACK,
    VERSION,
    libraries,
    need,
    run,
    snapshot,
    urpack,
    urpack_json,
    version,
    write_json,
)
from support.packages import HOSTILE, NAME, deb_field, files_of, pack, rpm_query, rpm_tag


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """Three adapters that differ in their bytes."""
    return [libraries.adapter(tmp_path_factory.mktemp("library"), mark=mark) for mark in "abc"]


def item(**keys):
    return {"items": [{"backend": "cuda", "oneapi_version": "2025.3", **keys}]}


def publish(*flags):
    need("createrepo_c")
    url = "https://example.org/repo"
    urpack("repo", "dist", "--output", "site", "--base-url", url, "--unsigned", *flags)


def week(library, *flags, manifest=None, formats="rpm,deb", node=False, **options):
    """Packs against the site into an empty dist/, publishes, and gives the files' names."""
    shutil.rmtree("dist", ignore_errors=True)
    if manifest:
        flags += ("--manifest", write_json(Path("week.json"), manifest))
    if not node:
        flags += ("--no-node-program",)
    urpack("pack", "--library", library, "--site", "site", "--format", formats, *flags, **options)
    publish()
    return sorted(path.name for path in Path("dist").iterdir())


def packages(release):
    return [
        f"{NAME}-2025.3.urpack{VERSION}-{release}.x86_64.rpm",
        f"{NAME}_2025.3.urpack{VERSION}-{release}_amd64.deb",
    ]


def changelog(deb):
    """(version, day, lines) of each entry, as dpkg reads them."""
    need("dpkg-parsechangelog")
    text = files_of(Path(deb))[f"usr/share/doc/{NAME}/changelog.Debian.gz"]
    Path("changelog").write_bytes(gzip.decompress(text))
    parsed = run("dpkg-parsechangelog", "--file", "changelog", "--all", "--format", "rfc822")
    assert not parsed.stderr
    entries = []
    for stanza in parsed.stdout.strip().split("\n\n"):
        lines = stanza.splitlines()
        fields = dict(line.split(": ", 1) for line in lines if line[0] != " " and ": " in line)
        day = time.strftime("%Y-%m-%d", time.gmtime(int(fields["Timestamp"])))
        changes = [line[5:] for line in lines if line.startswith("   * ")]
        entries.append((fields["Version"], day, changes))
    return entries


def test_a_release_may_name_a_distribution(builds):
    made = pack(builds[0], "--release", "1.el8", "--format", "rpm,deb,tar")
    assert [made["rpm"].name, made["deb"].name] == packages("1.el8")
    assert rpm_tag(made["rpm"], "RELEASE") == "1.el8"
    assert deb_field(made["deb"], "Version") == f"2025.3.urpack{VERSION}-1.el8"
    assert made["tar"].name == "oneapi-ur-cuda-linux-x86_64-2025.3.el8.tar.gz"


def test_the_command_line_goes_before_the_manifest(builds):
    manifest = item(release="4.el9")
    assert rpm_tag(pack(builds[0], manifest=manifest)["rpm"], "RELEASE") == "4.el9"
    assert rpm_tag(pack(builds[0], "--release", "2", manifest=manifest)["rpm"], "RELEASE") == "2"


def test_the_manifests_changelog_gives_the_words_and_the_date(builds):
    notes = [{"date": "2027-02-03", "text": HOSTILE}, {"date": "2027-01-09", "text": "First."}]
    made = pack(builds[0], manifest=item(changelog=notes))
    ((_, day, changes),) = changelog(made["deb"])
    assert (day, changes[:2]) == ("2027-02-03", [HOSTILE, "2027-01-09: First."])
    assert rpm_tag(made["rpm"], "CHANGELOGTEXT") == "\n".join(f"- {line}" for line in changes)
    assert "* Wed Feb 03 2027 " in rpm_query(made["rpm"], "--changelog")
    assert rpm_tag(made["rpm"], "BUILDTIME") == "1801612800"


def test_only_what_changed_gets_a_new_release(builds):
    assert week(builds[0]) == packages(1)
    assert week(builds[0], env={"SOURCE_DATE_EPOCH": 1900000000}) == []
    result = urpack_json("pack", "--library", builds[0], "--site", "site")
    assert result["files"] == []
    assert [(file["file"], file["release"]) for file in result["unchanged"]] == [
        (name, "1") for name in packages(1)
    ]
    assert week(builds[1]) == packages(2)
    # Back to the first: its old release would be no upgrade.
    assert week(builds[0]) == packages(3)
    assert week(builds[0], "--layout", "owned") == packages(4)
    assert week(builds[0], "--layout", "owned", "--release", "9") == packages(9)
    assert week(builds[0], "--layout", "owned", "--release", "9") == []


def test_the_changelog_goes_on_from_the_sites(builds):
    notes = [{"date": "2027-01-09", "text": "First."}]
    week(builds[0], manifest=item(changelog=notes))
    notes.insert(0, {"date": "2027-02-03", "text": "Second."})
    week(builds[0], manifest=item(changelog=notes))
    rpm, deb = week(
        builds[1], manifest=item(changelog=notes), env={"SOURCE_DATE_EPOCH": 1900000000}
    )
    third, second, first = changelog(Path("dist", deb))
    assert third[:2] == (f"2025.3.urpack{VERSION}-3", "2030-03-17")
    assert len(third[2]) == 1 and "a library built elsewhere" in third[2][0]
    assert second == (f"2025.3.urpack{VERSION}-2", "2027-02-03", ["Second."])
    assert first[:2] == (f"2025.3.urpack{VERSION}-1", "2027-01-09") and first[2][0] == "First."
    assert rpm_query(Path("dist", rpm), "--changelog").count(f" - {version()}-") == 3


def test_a_change_that_nothing_dates_has_its_day_and_can_be_made_again(builds):
    need("faketime")
    week(builds[0])
    command = [URPACK, "pack", "--library", builds[1], "--site", "site"]
    # faketime's library is loaded before the sanitizer's.
    env = {"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
    shutil.rmtree("dist")
    run("faketime", "2031-07-07 15:00", *command, env=env)
    assert changelog(Path("dist", packages(2)[1]))[0][1] == "2031-07-07"
    publish()
    run("faketime", "2033-01-01", *command, "--rewrite", "--output", "again", env=env)
    assert snapshot("again") == snapshot("dist")


def test_a_format_that_the_site_lacks_joins_its_release(builds):
    week(builds[0], formats="rpm,tar")
    week(builds[1], formats="rpm")
    tar = "oneapi-ur-cuda-linux-x86_64-2025.3.tar.gz"
    assert week(builds[1], formats="rpm,deb,tar") == [packages(2)[1], tar]
    assert week(builds[1], formats="rpm,deb,tar") == []


def test_each_distribution_counts_by_itself_above_the_plain_numbers(builds):
    week(builds[0])
    assert week(builds[0], "--release", "1.el8") == packages("2.el8")
    assert week(builds[1], "--release", "1.el8") == packages("3.el8")
    assert week(builds[2], "--release", "1.el9") == packages("2.el9")
    assert week(builds[1], "--release", "1.el8") == []
    assert week(builds[2]) == packages(4)


def test_what_was_withdrawn_does_not_come_back(builds):
    week(builds[0])
    names = week(builds[1])
    publish(*(word for name in names for word in ("--withdraw", name)))
    assert week(builds[1]) == []
    assert week(builds[2]) == packages(3)


def test_packages_from_before_the_record_keep_their_numbers(builds):
    shutil.copytree(next((TOP / "tests/fixtures/packages-1").iterdir()), "dist")
    (old,) = Path("dist").glob("*.rpm")
    taken = int(rpm_tag(old, "RELEASE"))
    publish()
    assert week(builds[0]) == packages(taken + 1)
    assert week(builds[0]) == []


@pytest.mark.parametrize(
    "name, complaint",
    [
        ("site", "Not a directory"),
        ("site/listing.json", "is damaged"),
        ("site/a.rpm", "no listing.json"),
    ],
)
def test_what_is_no_site_is_refused(builds, name, complaint):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("{")
    result = urpack("pack", "--library", builds[0], "--site", "site", status=1)
    assert complaint in result.stderr and "fix: " in result.stderr
    assert not Path("dist").exists()


def test_the_node_programs_package_is_published_once_and_never_clashes(builds):
    def of_node(names):
        return [name for name in names if not name.startswith(NAME)]

    (first,) = of_node(week(builds[0], formats="deb", node=True))
    assert first.startswith(f"oneapi-ur_{VERSION}.1.")
    assert of_node(week(builds[1], formats="deb", node=True, env={"SOURCE_DATE_EPOCH": 9})) == []
    (second,) = of_node(week(builds[1], "--compression", "xz", formats="deb", node=True))
    run("dpkg", "--compare-versions", first.split("_")[1], "lt", second.split("_")[1])
    # Another build that knows nothing of the site.
    manifest = write_json(Path("other.json"), {"package": {"maintainer": "B <b@example.org>"}})
    urpack("pack", "--library", builds[2], "--release", "7", "--manifest", manifest)
    publish()
    assert len(list(Path("site/packages").glob("oneapi-ur_*.deb"))) == 3


def test_another_build_replaces_the_node_programs_package_in_the_output(builds):
    for compression in ("gzip", "xz"):
        made = urpack_json("pack", "--library", builds[0], "--compression", compression)
    paths = {Path(file["path"]) for file in made["files"] + made["node_files"]}
    assert set(Path("dist").glob("*.*")) == paths


def in_dist(directory="dist"):
    return sorted(path.name for path in Path(directory).glob("*.*"))


def test_a_changed_rebuild_takes_the_next_number_and_the_same_input_keeps_its_bytes(builds):
    def build(library):
        return pack(library, "--format", "rpm,deb,whl")

    first = build(builds[0])
    before = snapshot("dist")
    assert build(builds[0]) == first and snapshot("dist") == before

    second = build(builds[1])
    assert [second["rpm"].name, second["deb"].name] == packages(2)
    assert ".post2-" in second["whl"].name
    assert in_dist() == sorted(path.name for path in second.values())
    assert snapshot("dist/superseded") == before
    assert build(builds[1]) == second

    # Build 1 would be no upgrade now, even when nothing is left of it.
    shutil.rmtree("dist/superseded")
    assert build(builds[0])["rpm"].name == packages(3)[0]


def test_a_number_that_is_given_is_kept(builds):
    pack(builds[0], "--release", "1")
    pack(builds[0], "--release", "2")
    result = urpack("pack", "--library", builds[1], "--release", "2", "--no-node-program")
    assert "raise --release" in result.stderr
    assert in_dist() == sorted(packages(1) + packages(2))


def test_other_distributions_and_releases_stay_in_the_output(builds):
    pack(builds[0], manifest=item(release="1.el8"))
    pack(builds[1], manifest=item(release="1.el9"))
    pack(builds[2], manifest=item(release="1.el9"))
    assert in_dist() == sorted(packages("1.el8") + packages("2.el9"))


@pytest.mark.parametrize("fixture", ["packages-1/hooks", "packages-2"])
def test_a_package_of_an_earlier_urpack_leaves_the_output_and_is_older(builds, fixture):
    shutil.copytree(TOP / "tests/fixtures" / fixture, "dist")
    new = pack(builds[0])
    assert [name for name in in_dist() if not name.endswith(".sh")] == packages(1)
    assert len(in_dist("dist/superseded")) == 2
    # Whatever build number the earlier one had.
    run("dpkg", "--compare-versions", "2025.3-20261231.el9", "lt", deb_field(new["deb"], "Version"))
    ours = f"{rpm_tag(new['rpm'], 'VERSION')}-1"
    compare = f'%{{lua: print(rpm.vercmp("2025.3-20261231.el9", "{ours}"))}}'
    assert run("rpm", "--eval", compare).stdout == "-1\n"
