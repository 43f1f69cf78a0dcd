"""What build makes of a source's tables, before and after it compiles."""

from pathlib import Path

import pytest

from support import conda_prefix, oneapi_prefix, urpack, urpack_json, version, write_json
from support.libraries import adapter
from support.loaders import real_runtime, small_loader, with_changes
from support.sample import build_arguments, copy_sample, real_tables, sample_with


def refusal(kit, tables, *arguments):
    source = sample_with(Path("source"), tables)
    said = urpack(*build_arguments(kit, source), *arguments, status=1).stderr
    assert "building" not in said and not Path("dist").exists()
    return said


@pytest.mark.parametrize(
    "table, change, message",
    [
        ("EnqueueExp", lambda slots: slots[1:], "its table EnqueueExp is too short"),
        ("Queue", lambda slots: slots[1:], "its table Queue has other functions"),
        ("Queue", lambda slots: slots[::-1], "at another place in its table"),
        ("Sampler", lambda slots: None, "missing: Sampler"),
    ],
)
def test_a_source_that_does_not_fit_the_installed_runtime_is_refused(kit, table, change, message):
    tables = with_changes(**{table: change(with_changes()[table])})
    assert message in refusal(kit, tables, "--oneapi-root", conda_prefix("oneapi-2025.3"))


def test_a_source_whose_tables_cannot_be_found_is_refused(kit):
    include = copy_sample(Path("source")) / "unified-runtime/include"
    (include / "ur_ddi.h").rename(include / "ur_tables.h")
    said = urpack(*build_arguments(kit, "source"), status=1).stderr
    assert "the source has no ur_ddi.h" in said and not Path("dist").exists()


def test_a_table_of_another_size_is_refused_for_a_loader_that_is_linked_in(kit):
    tables = real_tables("2026.2")
    tables["IPCExp"].pop()
    arguments = build_arguments(kit, sample_with(Path("source"), tables))
    arguments[arguments.index("2025.3")] = "2026.2"
    for runtime in [], ["--oneapi-root", oneapi_prefix("2026.2")]:
        said = urpack(*arguments, *runtime, status=1).stderr
        assert "IPCExp has 10 slots, which do not fit those of oneAPI 2026.2" in said


def test_a_short_table_is_refused_with_no_runtime_at_hand(kit):
    tables = with_changes(EnqueueExp=with_changes()["EnqueueExp"][1:])
    assert "has 6 slots, which do not fit those of oneAPI 2025.3" in refusal(kit, tables)


@pytest.mark.slow
def test_a_source_that_has_intels_slot_already_gets_the_same_layout(bench):
    enqueue = with_changes()["EnqueueExp"]
    tables = with_changes(EnqueueExp=[*enqueue[:6], None, enqueue[6]])
    for built in bench.adapter(), bench.adapter(name="padded", tables=tables):
        report = urpack_json("audit", built.library, "--oneapi-root", conda_prefix("oneapi-2025.3"))
        library = report["provenance"]["library"]
        assert (library["guard"], library["loader"]) == (True, "any")
        assert library["layout"]["verified"]
        assert library["layout"]["slots"]["EnqueueExp"] == "xxxxxx-x"


def test_an_unguarded_table_that_is_one_function_short_is_a_misfit():
    size = len(real_tables("2025.2")["BindlessImagesExp"])
    for runtime in [], ["--oneapi-root", conda_prefix("oneapi-2025.2")]:
        for filled, status in (size, 0), (size - 1, 1):
            library = adapter(".", release="2025.2", filling=filled - 1, table="BindlessImagesExp")
            result = urpack("audit", library, "--oneapi", "2025.2", *runtime, status=status)
            assert ("BindlessImagesExp is too short" in result.stdout) == bool(status)


def test_a_loader_that_cannot_be_opened_gives_unknown_with_the_reason(bench, tmp_path):
    (real_runtime(tmp_path / "oneapi", "2025.3") / "libimf.so").unlink()
    for library in bench.adapter().library, adapter("."):
        findings = urpack_json("audit", library, "--oneapi-root", "oneapi")["findings"]
        (finding,) = [finding for finding in findings if finding["check"] == "slots"]
        assert finding["severity"] == "warning"
        assert "unknown" in finding["cause"] and "libimf.so" in finding["cause"]


def test_a_guarded_adapter_is_not_packed_as_another_releases(bench):
    result = urpack("audit", bench.adapter().library, "--oneapi", "2026.1", status=1)
    assert "it is for oneAPI 2025.3, not 2026.1" in result.stdout


def test_an_installed_release_that_the_manifest_lacks_is_measured(kit, tmp_path):
    tables = with_changes(GraphExp=["urGraphCreateExp"])
    small_loader(tmp_path / "oneapi/compiler/2031.0", tables, signature="2031.0")
    (tmp_path / "oneapi/umf").mkdir()
    (tmp_path / "oneapi/umf/1.9").symlink_to(kit / "umf")
    build = ["build", "--oneapi", "2031.0", "--oneapi-root", "oneapi", "--cuda", kit / "cuda"]
    build += ["--cache", "cache", "--no-mend", "all"]
    assert "unknown oneAPI release" in urpack(*build, status=2).stderr
    (item,) = urpack_json(*build, "--source", sample_with(Path("source"), tables))["items"]
    assert item["provenance"]["oneapi_version"] == "2031.0"
    assert item["provenance"]["library"]["tables"] == sorted(tables)
    assert Path(f"dist/oneapi-ur-cuda-2031.0_{version('2031.0')}-1_amd64.deb").exists()


def test_all_is_every_release_that_has_a_pinned_source():
    def planned():
        items = urpack_json("build", "--oneapi", "all", "--dry-run", "--cuda", "pinned")["items"]
        return [item["package"].removeprefix("oneapi-ur-") for item in items]

    assert planned() == ["cuda-2025.2", "cuda-2025.3", "cuda-2026.0", "cuda-2026.1", "cuda-2026.2"]
    manifest = {
        "releases": {"2026.0": {"source": {"tag": "v7.0.0"}}},
        "items": [{"backend": "hip", "oneapi_version": "2026.2"}],
    }
    write_json(Path("manifest.json"), manifest)
    assert planned()[2:] == ["cuda-2026.1", "hip-2026.2"]
