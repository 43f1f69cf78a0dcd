"""The index of wheels that urpack repo writes, as real pip reads it."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from support import TOP, run, snapshot
from support.sites import PACKAGE, UNVERSIONED, other_wheel, pack


def download(site, *requirements, status=0):
    """Gives pip's result, and the names of the wheels that it chose."""
    pytest.importorskip("pip")
    shutil.rmtree("got", ignore_errors=True)
    result = run(
        *(sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "download"),
        *("--no-cache-dir", "--dest=got", f"--index-url={site.url}/simple/", *requirements),
        status=status,
    )
    return result, set(snapshot("got"))


def test_pip_takes_each_release_with_its_runtime_and_checks_the_hash(site):
    pack("dist", "1.el8", "whl", oneapi="2025.2")
    pack("dist", 1, "whl")
    pack("dist", 2, "whl")
    older, _, newest = sorted(snapshot("dist"))
    runtimes = [other_wheel("dist", "intel_sycl_rt", f"2025.{minor}.1") for minor in (2, 3)]
    other_wheel("dist", "intel_sycl_rt", "2025.3.2", "Requires-Python: >=4, <5")
    site.publish("dist")

    assert site.views()["pip"] == set(snapshot("dist")) and "+el8" in older
    assert download(site, UNVERSIONED)[1] == {newest, runtimes[1]}
    assert not any("2025.3.2" in path for _, path in site.server.log)
    assert download(site, "OneAPI_ur.cuda==2025.2.*")[1] == {older, runtimes[0]}
    with open(site / "packages" / newest, "ab") as changed:
        changed.write(b"\0")
    assert "DO NOT MATCH THE HASHES" in download(site, UNVERSIONED, status=1)[0].stderr


def test_a_site_on_a_shared_file_system(site):
    pack("dist", formats="whl")
    site.url = f"file://{site.path}"
    site.publish("dist", keys=[])
    assert download(site, "--no-deps", UNVERSIONED)[1] == set(snapshot("dist"))


@pytest.mark.parametrize("formats", ["whl", "whl,deb"])
def test_a_withdrawn_wheel_leaves_the_index_and_its_name_stays_taken(site, formats):
    pack("dist", formats=formats, oneapi="2025.2")
    pack("dist", formats=formats)
    older = next(Path("dist").glob("*2025.2*.whl")).name
    site.publish("dist")
    site.publish("dist", "--withdraw", PACKAGE)
    assert site.views()["pip"] == {older} == {path.name for path in site.path.rglob("*.whl")}

    # The higher version beside it is another release's, and so does not replace it.
    pack("again", formats="whl", oneapi="2025.2", mark="rebuilt")
    pack("again", 2, "whl")
    site.refuses("again", f"{older}: that name was published with other bytes")

    site.publish("dist", "--withdraw", older)
    assert site.views()["pip"] == set() and list(snapshot(site / "simple")) == ["index.html"]


def test_the_publishers_own_index_pages_are_neither_replaced_nor_removed(site):
    pack("dist", formats="deb")
    site.publish("dist", keys=[])
    for page in ("simple/index.html", "simple/tool/index.html"):
        (site / page).parent.mkdir()
        (site / page).write_text("by hand")
    site.publish("dist", keys=[])
    pack("dist", formats="whl")
    site.refuses("dist", "simple/index.html that urpack did not publish", keys=[])
    (site / "simple/index.html").unlink()
    site.publish("dist", keys=[])
    assert (site / "simple/tool/index.html").read_text() == "by hand"


def test_a_stored_site_with_wheels_is_opened_and_kept(site):
    shutil.copytree(TOP / "tests/fixtures/site-3", site.path)
    wheel = next(site.path.glob("packages/*.whl"))
    before = wheel.read_bytes(), snapshot(site / "simple")
    Path("nothing").mkdir()
    # The secret of its key is gone.
    added = json.loads(site.publish("nothing", "--force", "--json").stdout)["added"]
    assert all("oneapi-ur-release" in path for path in added)
    assert (wheel.read_bytes(), snapshot(site / "simple")) == before
    assert all(site.views()[way] for way in ("pip", "apt", "dnf"))


def odd_wheel(version="1.0", name=None, info=None, members=None):
    """A wheel of the project "so_lver". `members` come first, and replace those of their name."""
    info = info or f"so_lver-{version}.dist-info"
    files = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: So.Lver\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    Path("dist").mkdir()
    path = Path("dist", f"{name or f'so_lver-{version}'}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in {**(members or {}), **files, **(members or {})}.items():
            if text is not None:
                archive.writestr(member, text)
    return path


HELPER = "Metadata-Version: 2.1\nName: helper\nVersion: 1.0\n"


@pytest.mark.parametrize(
    "traits",
    [
        {"members": {"so_lver/_vendor/helper-1.0.dist-info/METADATA": HELPER}},
        {"version": "1!2.0"},
        {"name": "so_lver-1.0.0", "info": "So.Lver-1.0.dist-info"},
    ],
    ids=["vendored library", "epoch", "other spellings"],
)
def test_an_unusual_wheel_that_pip_installs_is_served(site, traits):
    wheel = odd_wheel(**traits)
    site.publish("dist", keys=[])
    assert download(site, "so-lver")[1] == {wheel.name}
    site.publish("dist", keys=[])


@pytest.mark.parametrize(
    "traits, complaint",
    [
        ({"members": {"so_lver-1.0.dist-info/WHEEL": None}}, "no WHEEL"),
        ({"members": {"so_lver-1.0.dist-info/WHEEL": "Wheel-Version: 2.0\n"}}, "Wheel-Version"),
        ({"members": {"helper-1.0.dist-info/RECORD": ""}}, "another project's .dist-info"),
        ({"name": "so_lver-1.1"}, "no METADATA for"),
    ],
)
def test_a_wheel_that_pip_refuses_is_refused(site, traits, complaint):
    pytest.importorskip("pip")
    odd_wheel(**traits)
    pip = [sys.executable, "-m", "pip", "--isolated", "install", "--target=got", "--no-index"]
    run(*pip, "--find-links=dist", "so-lver", status=1)
    site.refuses("dist", complaint, keys=[])
