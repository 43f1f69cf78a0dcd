"""Source packages and debug packages of the sample source, rebuilt with no network."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support import (
    BUILT_IN,
    ENVIRONMENT,
    TOP,
    URPACK,
    VERSION,
    need,
    run,
    urpack,
    urpack_json,
    write_json,
)
from support.linters import lintian, rpmlint, validate_spdx
from support.packages import (
    FILE,
    HOSTILE,
    KINDS,
    NAME,
    deb_field,
    files_of,
    rpm_query,
    rpm_tag,
    rpm_tags,
    scripts_of,
)
from support.roots import ONEAPI, ROOTS, runtime_package
from support.sample import build_arguments, copy_sample

SETTINGS = {
    "maintainer": f"A {HOSTILE} <a%b@example.org>",
    "vendor": f"V {HOSTILE}",
    "url": "https://example.org/a%20b/%(date)/${Space}",
    "oneapi_roots": [f"/{ONEAPI}", "/sw/100% $(odd)"],
}
SRPM, DSC = f"{NAME}-2025.3.urpack{VERSION}-7.src.rpm", f"{NAME}_2025.3.urpack{VERSION}-7.dsc"
NO_NETWORK = ["unshare", "--user", "--map-root-user", "--net"]
REBUILD = {
    "rpm": f"""rpmbuild --rebuild --nodeps --define "_topdir $PWD/top" --define "_dbpath $PWD/db" \
        --define "urpack_flags $URPACK_FLAGS" "$0"/{NAME}-*-7.src.rpm && mv top/RPMS/*/*.rpm .""",
    "deb": f"""dpkg-source --extract "$0"/{NAME}_*-7.dsc tree && cd tree &&
        dpkg-buildpackage --no-check-builddeps --no-sign""",
}


def build(kit, directory, *flags, settings=SETTINGS, **options):
    manifest = write_json(directory / "manifest.json", {"package": settings})
    return [
        *build_arguments(kit, **options),
        "--manifest",
        manifest,
        "--output",
        directory / "dist",
        "--release",
        "7",
        "--format",
        "rpm,deb,srpm,dsc",
        "--debug-symbols",
        *flags,
    ]


@pytest.fixture(scope="module")
def dist(kit, tmp_path_factory):
    directory = tmp_path_factory.mktemp("source-packages")
    urpack(*build(kit, directory), cwd=directory)
    return directory / "dist"


def packages_in(directory, kind):
    """The adapter's package and its debug package."""
    found = (path.resolve() for path in Path(directory).glob(f"{NAME}*64.{kind}"))
    adapter, debug = sorted(found, key=lambda path: len(path.name))
    return adapter, debug


def rebuild(kit, dist, kind, flags=""):
    need("rpmbuild", "cpio", "dpkg-buildpackage")
    environment = {
        "PATH": f"{URPACK.parent}:{ENVIRONMENT['PATH']}",
        "URPACK_FLAGS": f"--cuda {kit}/cuda --umf {kit}/umf {flags}",
    }
    run(*NO_NETWORK, "sh", "-c", REBUILD[kind], dist, env=environment)
    return packages_in(".", kind)


def assert_debugger_finds_the_source(root):
    need("gdb")
    library = root / ONEAPI / "compiler/2025.3/lib/libur_adapter_cuda.so.0"
    said = run(
        "gdb",
        "--batch",
        "--nx",
        "-iex",
        f"set debug-file-directory {root / 'usr/lib/debug'}",
        "-ex",
        "info line sample_start",
        library,
    )
    assert re.search(r'Line \d+ of ".*unified-runtime/', said.stdout), said.stdout


def test_dry_run_names_the_files_that_are_made(kit, dist):
    planned = urpack_json(*build(kit, dist.parent, "--dry-run"))
    paths = [Path(file["path"]) for file in planned["files"]]
    for file in planned["node_files"]:
        (made,) = dist.glob(Path(file["path"]).name)
        paths.append(made)
    assert set(paths) == set(dist.iterdir())
    assert len(planned["files"]) == 9


def test_same_bytes_from_another_directory(kit, dist, tmp_path):
    urpack(*build(kit, tmp_path), umask=0o077, env={"TZ": "XXX-13"})
    assert [
        path.name
        for path in dist.iterdir()
        if path.read_bytes() != Path("dist", path.name).read_bytes()
    ] == []


def test_source_rpm_says_what_its_spec_says(dist):
    need("rpmspec")
    spec = Path("package.spec")
    spec.write_bytes(files_of(dist / SRPM)[f"{NAME}.spec"])
    query = "%{NAME} %{VERSION} %{LICENSE} %{URL} %{SUMMARY} %{DESCRIPTION} %{CHANGELOGNAME} %{CHANGELOGTEXT}"
    assert run("rpmspec", "--query", "--srpm", "--queryformat", query, spec).stdout == rpm_query(
        dist / SRPM, "--queryformat", query
    )
    needs = set(run("rpmspec", "--query", "--buildrequires", spec).stdout.split())
    assert needs == {
        line for line in rpm_query(dist / SRPM, "--requires").splitlines() if "rpmlib" not in line
    }
    assert {"urpack", "intel-oneapi-umf-1.0"} < needs and any(
        "cuda-driver-devel-" in name for name in needs
    )
    assert (rpm_tag(dist / SRPM, "SOURCERPM"), rpm_tag(dist / SRPM, "SOURCEPACKAGE")) == (
        "(none)",
        "1",
    )


def test_its_manifest_has_all_that_shapes_the_adapter(dist):
    def without(value, keys):
        if not isinstance(value, dict):
            return value
        return {key: without(inner, keys) for key, inner in value.items() if key not in keys}

    manifest = json.loads(files_of(dist / SRPM)["manifest.json"])
    downloads_and_remarks = {
        "git",
        "url",
        "sha256",
        "mirrors",
        "conda",
        "checked",
        "note",
        "stand_in",
    }
    assert manifest["releases"] == {
        "2025.3": without(BUILT_IN["releases"]["2025.3"], downloads_and_remarks)
    }
    assert manifest["package"] == {"name": "oneapi-ur", **SETTINGS}


@pytest.mark.parametrize("kind", KINDS)
def test_debug_package_serves_the_placed_adapter(dist, kind):
    root = ROOTS[kind]("root")
    root.install(runtime_package(kind, "."), *packages_in(dist, kind))
    root.verify()
    assert_debugger_finds_the_source(root)


def test_sbom_names_the_source(dist):
    Path("built.spdx.json").write_bytes(
        files_of(packages_in(dist, "deb")[0])[f"usr/lib/{NAME}/sbom.spdx.json"]
    )
    validate_spdx("built.spdx.json")
    assert "GENERATED_FROM" in Path("built.spdx.json").read_text()


@pytest.mark.parametrize("kind", KINDS)
def test_rebuild_gives_the_same_adapter_and_hooks(kit, dist, kind):
    (ours, _), (rebuilt, debug) = packages_in(dist, kind), rebuild(kit, dist, kind)
    assert [rebuilt.name, debug.name] == [path.name for path in packages_in(dist, kind)]
    assert scripts_of(rebuilt).split() == scripts_of(ours).split()
    files, expected = files_of(rebuilt), files_of(ours)
    assert set(files) == set(expected)
    assert files[f"usr/lib/{NAME}/{FILE}"] == expected[f"usr/lib/{NAME}/{FILE}"]

    def source(files):
        return json.loads(files[f"usr/lib/{NAME}/provenance.json"])["source"]["tree_sha256"]

    assert source(files) == source(expected)
    sbom = json.loads(files[f"usr/lib/{NAME}/sbom.spdx.json"])
    assert sbom["packages"][0]["supplier"] == f"Organization: {SETTINGS['vendor']}"
    assert not list(Path().rglob("ran"))
    if kind == "rpm":

        def requires(package):
            return set(rpm_query(package, "--requires").splitlines()) - {"rtld(GNU_HASH)"}

        assert {
            name for name in requires(rebuilt) ^ requires(ours) if "rpmlib" not in name
        } == set()
        assert rpm_tags(rebuilt, "FILETRIGGERPRIORITIES") == rpm_tags(ours, "FILETRIGGERPRIORITIES")
        assert "libur" not in rpm_query(rebuilt, "--provides")
        assert rpm_tag(rebuilt, "URL") == SETTINGS["url"]
    else:
        for field in ("Depends", "Maintainer", "Homepage", "Description"):
            assert deb_field(rebuilt, field) == deb_field(ours, field)
        assert deb_field(debug, "Depends") == f"{NAME} (= 2025.3.urpack{VERSION}-7)"

        def fields(path):
            return path.read_text().partition("Checksums")[0]

        assert fields(Path(DSC)) == fields(dist / DSC)

    root = ROOTS[kind]("root")
    root.install(rebuilt, debug)
    root.install(runtime_package(kind, "."))
    root.verify()
    assert_debugger_finds_the_source(root)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fixture", ["sources-1", "sources-2"])
def test_released_source_packages_still_rebuild(kit, kind, fixture):
    rebuilt, _ = rebuild(kit, TOP / "tests/fixtures" / fixture, kind, "--no-mend all")
    root = ROOTS[kind]("root")
    root.install(runtime_package(kind, "."), rebuilt)
    assert (root / ONEAPI / "compiler/2025.3/lib" / FILE).exists()
    root.remove(NAME)
    assert not (root / ONEAPI / "compiler/2025.3/lib" / FILE).exists()


@pytest.mark.slow
def test_a_source_that_changes_is_published_again_and_rebuilds(kit, site):
    """Release 1 has the plain .orig. The last one also has a changelog of three entries."""
    for release in (1, 2, 7):
        edit = {"source/common/pool.cpp": f"int release_{release};\n"}
        source = copy_sample(Path(f"llvm-{release}"), edit)
        flags = ["--site", site.path, "--format", "deb,dsc,srpm", "--no-node-program"]
        urpack(*build_arguments(kit, source), *flags, *["--release", "7"] * (release == 7))
        site.publish("dist")
    published = (site / "packages").resolve()
    assert (published / f"{NAME}_2025.3.urpack{VERSION}.orig.tar.gz").exists()
    for release in (1, 2, 7):
        run(
            "dpkg-source",
            "--extract",
            published / f"{NAME}_2025.3.urpack{VERSION}-{release}.dsc",
            release,
        )
        (changed,) = Path(str(release)).rglob("pool.cpp")
        assert f"release_{release}" in changed.read_text()
    lintian(published / DSC)
    rebuilt, _ = rebuild(kit, published, "rpm")
    for tag in ("CHANGELOGTIME", "CHANGELOGNAME", "CHANGELOGTEXT"):
        assert rpm_tags(rebuilt, tag) == rpm_tags(published / SRPM, tag)
    assert len(rpm_tags(rebuilt, "CHANGELOGNAME")) == 3


def test_the_description_of_a_guarded_library_has_no_warning(dist):
    assert "guard" not in deb_field(packages_in(dist, "deb")[0], "Description")


PATCH = """\
--- /dev/null
+++ b/unified-runtime/source/adapters/cuda/site.hpp
@@ -0,0 +1 @@
+#define SITE_VALUE 42
"""


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_patches_and_mends_are_in_the_changelog_and_in_a_rebuild(kit, tmp_path, kind):
    edits = {
        "source/adapters/cuda/CMakeLists.txt": "target_sources(ur_adapter_cuda PRIVATE "
        "command_buffer.cpp)\n",
        "source/adapters/cuda/start.cpp": '#include "site.hpp"\nint site_value = SITE_VALUE;\n',
    }
    source = copy_sample(tmp_path / "llvm", edits)
    adapter = source / "unified-runtime/source/adapters/cuda"
    (adapter / "command_buffer.cpp").write_text(
        "int count_nodes(int &nodes) { auto SyncPoints = nodes; return SyncPoints; }\n"
    )
    Path("100% site.patch").write_text(PATCH)
    flags = ["--patch", "100% site.patch", "--no-node-program"]
    for mend in urpack_json("build", "--dry-run", "--cuda", "pinned")["items"][0]["mends"]:
        flags += ["--no-mend", mend] * (mend != "graph-finalize")
    urpack(*build(kit, tmp_path, *flags, source=source, mends=True))

    changes = rpm_tag(packages_in("dist", "rpm")[0], "CHANGELOGTEXT")
    assert "- Apply the patch 100% site.patch (" in changes
    assert "- Mend graph-finalize: " in changes and "program-binary" not in changes
    ours = files_of(packages_in("dist", kind)[0])
    rebuilt = files_of(rebuild(kit, tmp_path / "dist", kind)[0])
    assert rebuilt[f"usr/lib/{NAME}/{FILE}"] == ours[f"usr/lib/{NAME}/{FILE}"]
    theirs, expected = (
        json.loads(files[f"usr/lib/{NAME}/provenance.json"])["source"] for files in (rebuilt, ours)
    )
    for key in ("patches", "mends", "mends_off"):
        assert theirs[key] == expected[key] != []


def test_what_a_spec_cannot_hold_is_refused(kit, dist, tmp_path):
    shutil.copytree(dist.parent / "cache", "cache")
    assert (
        "package.oneapi_roots"
        in urpack(*build(kit, tmp_path, "--layout", "owned"), status=1).stderr
    )
    assert (
        "before 1990"
        in urpack(*build(kit, tmp_path), env={"SOURCE_DATE_EPOCH": 1}, status=1).stderr
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("layout", ["hooks", "owned"])
def test_source_debug_and_rebuilt_packages_lint_clean(kit, tmp_path, kind, layout):
    # Like the real adapter, and as lintian expects of any library, it calls the C library.
    calls_libc = "#include <cstdio>\nstatic int flushed = std::fflush(nullptr);\n"
    source = copy_sample(tmp_path / "llvm", {"source/common/pool.cpp": calls_libc})
    urpack(*build(kit, tmp_path, "--layout", layout, settings={}, source=source))
    dist = tmp_path / "dist"
    rebuilt = rebuild(kit, dist, kind)
    assert bool(scripts_of(rebuilt[0])) == (layout == "hooks")
    lint, name = {"rpm": (rpmlint, SRPM), "deb": (lintian, DSC)}[kind]
    lint(dist / name, *packages_in(dist, kind))
    lint(*rebuilt)
