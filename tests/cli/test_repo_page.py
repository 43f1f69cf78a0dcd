"""The download page, in a real browser."""

import re
import shlex
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from support import (
    TOP,
    VERSION,
    conda_prefix,
    libraries,
    need,
    run,
    urpack,
    write_json,
)
from support.browser import LEAST_CONTRAST, Browser, webdriver
from support.sample import build_sample
from support.sites import PACKAGE, Server, Site, other_wheel, pack

ODD = "<script>document.title=\"x\"</script> & '$(id)' 100% é"
DOCTOR = "oneapi-ur doctor"
COMPILE = "icpx $(oneapi-ur flags) app.cpp -o app && ./app"
ENVIRONMENT = ". /opt/intel/oneapi/setvars.sh"


@pytest.fixture(scope="module")
def browser():
    with Browser() as started:
        yield started


@pytest.fixture(scope="module")
def full(keyring, kit, tmp_path_factory):
    """A site with every format, and one channel of each kind."""
    top = tmp_path_factory.mktemp("page")
    build_sample(
        kit, "--release=2", "--format=rpm,deb,sh,tar,whl,srpm,dsc", "--debug-symbols", cwd=top
    )
    pack(top / "dist")
    pack(top / "dist", oneapi="2025.2")
    pack(top / "dist", backend="hip", formats="deb,tar")
    with Server(top / "site") as server:
        made = Site(top / "site", keyring, server.url)
        made.publish(top / "dist", cwd=top)
        yield made


def pack_for_rhel_9(directory, release, formats, oneapi="2025.3"):
    """Packages of an adapter that needs glibc 2.34, which took dlopen over from libdl."""
    code = '#include <dlfcn.h>\nvoid *mark(void) { return dlopen("", 0); }\n'
    scratch = directory.parent / f"library-{oneapi}-{release}"
    scratch.mkdir()
    library = libraries.adapter(scratch, release=oneapi, code=code)
    if b"GLIBC_2.34" not in library.read_bytes():
        pytest.skip("this machine's glibc is older than 2.34")
    options = [f"--oneapi={oneapi}", f"--release={release}", f"--format={formats}"]
    urpack("pack", "--library", library, "--output", directory, *options)


@pytest.fixture(scope="module")
def mixed(keyring, tmp_path_factory):
    """2025.3 has rpms for RHEL 8 and 9, and 2025.2 for 9 alone. Of the debs, 2025.3's is too new."""
    top = tmp_path_factory.mktemp("mixed")
    pack(top / "old", "1.el8", "rpm,sh")
    pack(top / "old", 1, "deb", oneapi="2025.2")
    pack_for_rhel_9(top / "new", "1.el9", "rpm,sh")
    pack_for_rhel_9(top / "new", "1.el9", "rpm", oneapi="2025.2")
    pack_for_rhel_9(top / "new", "1.fc41", "rpm")
    pack_for_rhel_9(top / "new", 1, "deb")
    with Server(top / "site") as server:
        made = Site(top / "site", keyring, server.url)
        made.publish(top / "old", cwd=top)
        made.publish(top / "new", "--force", cwd=top)
        yield made


def entry_of(site, name):
    (entry,) = (file for file in site.listing()["files"] if file["path"].endswith(name))
    return entry


def installs(browser):
    return [
        command
        for command in browser.commands()
        if re.search(" install oneapi(?!-ur-release)", command)
    ]


def test_a_choice_shows_its_commands_needs_and_files(browser, full):
    browser.visit(f"{full.url}/?system=dnf")
    assert browser.commands()[2:] == [
        "sudo dnf install oneapi-ur-cuda",
        f"sudo dnf install {PACKAGE}",
        ENVIRONMENT,
        DOCTOR,
        COMPILE,
    ]
    assert "for oneAPI 2025.3 and 2025.2." in browser.shown("#dnf")[0]
    driver = entry_of(full, f"{PACKAGE}-2025.3.urpack{VERSION}-2.x86_64.rpm")["driver"]
    assert browser.facts()["GPU driver"] == f"{driver} or newer"
    assert browser.facts()["Version"] == f"2025.3.urpack{VERSION}-2"
    assert browser.shown("#adapters [data-label='Minimum driver']")[0].strip() == driver
    files = [Path(file["path"]).name for file in full.listing()["files"]]
    assert sorted(browser.shown(".files a")) == sorted(
        name for name in files if name.endswith(".rpm") and not re.search(r"2025\.2|-hip", name)
    )
    browser.find_element("id", "all-files").click()
    assert sorted(browser.shown(".files a")) == sorted(files)

    browser.choose("2025.2", "debian12")
    browser.refresh()
    assert browser.answer().startswith("Yes.") and "Debian 12" in browser.answer()
    assert installs(browser)[1] == "sudo apt install oneapi-ur-cuda-2025.2"
    assert browser.facts()["glibc"] == "2.2.5 or newer"
    rows = [row.split() for row in browser.shown(".files [data-release] td:first-child")]
    assert len(rows) == 1 and rows[0][0].endswith(".deb")
    for (name, sha256), size in zip(rows, browser.shown(".files [data-release] td + td")):
        content = full.checked(f"packages/{name}", sha256)
        assert "2025.2" in name and size == f"{len(content) / 1024:.1f} KiB"
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


@pytest.mark.slow
def test_a_system_that_is_too_old_gets_no_commands(browser, mixed):
    browser.visit(f"{mixed.url}/?system=debian11&release=2025.3&method=packages")
    assert browser.answer().startswith("No.") and "than Debian 11 has" in browser.answer()
    assert browser.commands() == []
    assert browser.facts()["Does not run on"] == "Debian 11, Ubuntu 20.04"
    assert "Debian 12" in browser.facts()["This build runs on"]
    assert browser.shown("#alternatives a") == ["Installer", "No root", "2025.2"]

    # The unversioned package would bring 2025.3's too, which cannot be installed there.
    browser.choose("2025.2")
    assert installs(browser) == ["sudo apt install oneapi-ur-cuda-2025.2"]
    assert "Or instead" not in browser.shown("#apt")[0]
    browser.choose("debian12")
    assert installs(browser)[0] == "sudo apt install oneapi-ur-cuda"
    browser.choose("apt")
    assert browser.answer().startswith("It depends")


@pytest.mark.slow
def test_each_system_is_led_to_its_own_build(browser, mixed):
    browser.visit(mixed.url)
    for system, version, file in (
        ("rhel8", "1.el8", "/oneapi-ur-el8.repo"),
        ("rhel9", "1.el9", "/oneapi-ur-el9.repo"),
        ("rhel10", "1.el9", "/oneapi-ur-el9.repo"),
        ("dnf-fc41", "1.fc41", "/oneapi-ur-fc41.repo"),
        ("sles15sp5", "1.el8", "/oneapi-ur.repo"),
        ("dnf", "1.el8", "/oneapi-ur.repo"),
    ):
        browser.choose(system)
        assert browser.facts()["Version"] == f"2025.3.urpack{VERSION}-{version}"
        assert f"/oneapi-ur.repo {mixed.url}{file}\n" in browser.commands()[1]
        assert (mixed / file[1:]).is_file()
    browser.choose("installer", "rhel8")
    commands = browser.commands()[1]
    (installer,) = (file for file in mixed.listing()["files"] if file["sha256"] in commands)
    assert installer["glibc"] == "2.2.5" and browser.answer().startswith("Yes.")
    assert browser.shown(".files a") == ["oneapi-ur-cuda-linux-x86_64-2025.3.el8.sh"]
    browser.choose("packages", "rhel8", "2025.2")
    assert browser.answer().startswith("No.") and browser.commands() == []


@pytest.mark.parametrize(
    "query, named, way_on",
    [
        ("release=2026.1", "oneAPI 2026.1", "urpack install"),
        ("release=2031.4.2", "oneAPI 2031.4 ", "this site serves: 2025.3"),
        ("release=2025.1", "oneAPI 2025.1", "Codeplay"),
        ("release=2025.2&backend=hip&system=apt", "AMD GPUs", "this site serves: 2025.3"),
        (
            "backend=hip&system=rhel9&method=packages",
            "RHEL 9 under “Packages”",
            "another way: No root, EasyBuild, Spack",
        ),
    ],
)
def test_a_link_to_what_the_site_lacks_says_so_at_the_picker(browser, full, query, named, way_on):
    browser.visit(f"{full.url}/?{query}")
    assert browser.answer().startswith("No.") and named in browser.answer()
    assert browser.commands() == [] and browser.facts() == {}
    assert browser.shown(".files a") == [] and "None of" in browser.shown("#files p")[0]
    (way_out,) = browser.shown("#way-out")
    assert way_on in way_out and ("Codeplay" in way_out) != ("urpack install" in way_out)
    assert browser.chosen() == browser.linked()
    assert "2026.1" in browser.shown("#release .lacking + span")
    assert browser.get_log("browser") == []


@pytest.mark.parametrize(
    "query, named",
    [
        ("backend=metal", "backend “metal”"),
        ("system=plan9", "system “plan9”"),
        ("method=conda", "method “conda”"),
        ("release=<b>call+555-0100", "release “unknown”"),
    ],
)
def test_a_value_that_the_page_does_not_know_is_not_answered_with_no(browser, full, query, named):
    browser.visit(f"{full.url}/?{query}")
    assert browser.answer().startswith("Choose again.") and named in browser.answer()
    assert browser.shown("#install pre, #way-out, .files a") == [] and browser.facts() == {}
    assert browser.chosen() == browser.linked() and browser.get_log("browser") == []
    browser.choose("cuda", "rhel9", "2025.3", "packages")
    assert browser.answer().startswith("Yes.")


@pytest.mark.parametrize(
    "query, meant",
    [
        ("backend=CUDA&system=RHEL+9&release=v2025.2.1&method=Packages", "cuda rhel9 2025.2"),
        ("backend=amd&system=deb12", "hip debian12 2025.3"),
        ("backend=NVIDIA&system=dnf-fc43", "cuda fedora43 2025.3"),
        ("system=openSUSE+Leap+15.6", "cuda opensuse15.6 2025.3"),
    ],
)
def test_a_link_may_spell_its_values_in_other_ways(browser, full, query, meant):
    browser.visit(f"{full.url}/?{query}")
    assert browser.chosen() == browser.linked()
    assert " ".join(browser.linked().values()) == f"{meant} packages"
    assert browser.answer().startswith("Yes.") and installs(browser)


def test_a_backend_that_the_site_lacks_and_opencl_get_the_truth(browser, site):
    pack("dist", formats="deb")
    site.publish("dist", keys=[])
    browser.visit(site.url)
    browser.choose("hip")
    assert browser.answer().startswith("No.") and browser.shown(".files a") == []
    assert browser.shown("#build-command") == ["urpack install --backend hip"]
    assert "ask the publisher for its source" in browser.shown("#way-out")[0]
    browser.choose("opencl")
    assert browser.answer().startswith("Not needed.")
    assert browser.shown("#install pre, #way-out") == []

    pack("dist", formats="deb", backend="opencl")
    run("tar", "-czf", "dist/urpack-0.2.0.tar.gz", "-C", TOP, "Makefile")
    site.publish("dist", keys=[])
    browser.refresh()
    assert browser.answer().startswith("Not needed.") and "lacks it" in browser.answer()
    assert installs(browser) and "doctor" not in browser.shown("#routes")[0]
    browser.choose("hip")
    source = browser.find_element("link text", "its source").get_attribute("href")
    assert source == f"{site.url}/packages/urpack-0.2.0.tar.gz"


def test_a_phone_shows_the_answer_on_its_first_screen(browser, full):
    for query in ("system=rhel9", "system=dnf", "release=2026.1"):
        browser.visit(f"{full.url}/?{query}", width=320, height=568)
        box = browser.find_element("id", "answer").rect
        assert box["y"] > 0 and box["y"] + box["height"] <= 569


@pytest.mark.parametrize("width, height", [(1100, 800), (390, 844)])
def test_numbered_steps_lead_to_a_kernel_from_right_under_the_choice(browser, full, width, height):
    browser.visit(f"{full.url}/?system=rhel9", width=width, height=height)
    assert browser.shown("#routes ol > li h3") == [
        "Add the repository",
        "Install the adapter",
        "Check a node that has a GPU",
        "Compile and run a program",
    ]
    picker = browser.find_element("id", "picker").rect
    first = browser.find_element("css selector", "#routes li").rect
    assert 0 < first["y"] - picker["y"] - picker["height"] < 30 and first["y"] < height
    number = "return getComputedStyle(document.querySelector('li h3'), '::before').content"
    assert browser.execute_script(number) == "counter(step)"

    # An alternative is folded, so that all the commands in sight are to be run in their order.
    assert browser.shown("#routes pre")[1:] == [
        "sudo dnf install oneapi-ur-cuda",
        ENVIRONMENT,
        DOCTOR,
        COMPILE,
    ]
    browser.find_element("xpath", "//summary[starts-with(., 'Or instead')]").click()
    assert f"sudo dnf install {PACKAGE}" in browser.shown("#routes pre")
    assert "`" not in browser.find_element("tag name", "body").text


@pytest.fixture
def in_venv():
    """Runs commands in a new venv, whose usual index has Intel's runtime and a namesake of ours."""
    pytest.importorskip("pip")
    other_wheel("usual", "intel_sycl_rt", "2025.3.1")
    other_wheel("usual", "oneapi_ur_cuda", "2025.3.99")
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", "venv")
    with Server("usual") as usual:
        tools = f"""pip() {{
            case $* in *--index-url*) ;; *) set -- "$@" --no-index --find-links {usual.url} ;; esac
            python -m pip --isolated --disable-pip-version-check --no-cache-dir "$@"
        }}
        uv() {{ "$UV_PROGRAM" "$@" --no-cache --active --no-index --find-links {usual.url}; }}"""

        def installed_by(commands, status=0, **env):
            script = f"{tools}; . venv/bin/activate && {commands}"
            run("sh", "-c", script, env={"VIRTUAL_ENV": "", **env}, status=status)
            return {path.name for path in Path("venv").glob("lib/*/*/*.dist-info")}

        yield installed_by


@pytest.mark.parametrize("way", ["pip", "requirements", "uv"])
def test_python_installs_as_shown_and_from_the_site_alone(browser, full, in_venv, way):
    browser.visit(f"{full.url}/?method=pip&system=debian13")
    assert browser.answer().startswith("Yes.")
    pip, requirements, uv, check, _ = browser.commands()
    if way == "pip":
        installed = in_venv(pip)
    elif way == "requirements":
        installed = in_venv(f"{requirements} && pip install -r requirements.txt")
    else:
        Path("pyproject.toml").write_text('[project]\nname = "a"\nversion = "1"\n')
        installed = in_venv(uv, UV_PROGRAM=conda_prefix("uv") / "bin/uv")
        assert entry_of(full, ".whl")["sha256"] in Path("uv.lock").read_text()
    assert installed == {
        "intel_sycl_rt-2025.3.1.dist-info",
        f"oneapi_ur_cuda-2025.3.{VERSION}.post2.dist-info",
    }
    assert Path("venv/lib/libur_adapter_cuda.so.0").is_file()
    run("sh", "-c", f"venv/bin/{check} --help")


def test_no_pip_line_takes_our_name_from_the_usual_index(browser, full, in_venv):
    browser.visit(f"{full.url}/?method=pip&system=debian13")
    lines = browser.commands()[0].replace("/simple/", "/gone/").replace(" &&", "")
    assert in_venv(lines) == {"intel_sycl_rt-2025.3.1.dist-info"}


def test_the_address_and_the_page_always_agree(browser, full):
    browser.visit(f"{full.url}/#verify")
    first = browser.chosen()
    assert browser.linked() == first and browser.current_url.endswith("#verify")
    assert first["release"] == "2025.3" and browser.answer().startswith("Yes.")

    browser.find_element("link text", "Files").click()
    browser.choose("2025.2", "debian12")
    last = browser.chosen()
    browser.get(f"{full.url}/manifest.json")
    for release, system in (("2025.2", "debian12"), ("2025.2", first["system"])):
        browser.back()
        assert (
            browser.linked() == browser.chosen() == {**first, "release": release, "system": system}
        )
    browser.back()
    assert browser.linked() == browser.chosen() == first and "2025.3" in browser.answer()
    browser.forward()
    browser.forward()
    assert browser.chosen() == last and installs(browser)[1].endswith("cuda-2025.2")

    # As the page of urpack's first release wrote it.
    browser.visit(f"{full.url}/?backend=cuda&release=2025.3&system=installer")
    assert browser.commands()[1].endswith("2025.3.sh")


@pytest.mark.slow
def test_the_keyboard_alone_chooses_and_copies(browser, full):
    keys = webdriver.Keys
    browser.visit(f"{full.url}/?system=debian12")
    browser.press(*[keys.TAB] * 6, keys.DOWN, keys.TAB, keys.RIGHT, *[keys.TAB] * 5)
    browser.press(keys.ENTER, keys.TAB)
    assert browser.switch_to.active_element.value_of_css_property("outline-style") == "solid"
    assert "2025.2, and it fits Debian 13" in browser.find_element("id", "announcement").text
    browser.press(keys.ENTER)
    assert browser.clipboard() == "sudo apt install oneapi-ur-cuda-2025.2"

    # As on a page that came over plain HTTP.
    browser.execute_script(
        "window.kept = navigator.clipboard; delete Navigator.prototype.clipboard"
    )
    browser.press(keys.TAB, keys.TAB, keys.SPACE)
    assert browser.clipboard().strip() == DOCTOR


def test_without_scripts_the_files_are_shown(browser, full):
    browser.visit(full.url, scripts=False)
    text = browser.find_element("tag name", "body").text
    assert "JavaScript" in text and "oneapi-ur flags" in text and "`" not in text
    assert all(file["sha256"] in text for file in full.listing()["files"])
    for link in re.findall(r'<a href="([^"]+)"', browser.page_source):
        assert (
            f'id="{link[1:]}"' in browser.page_source
            if link[0] == "#"
            else (full / unquote(link)).is_file()
        )


@pytest.mark.slow
def test_the_table_of_adapters_says_where_each_runs(browser, mixed):
    browser.visit(mixed.url)
    rows = {row.split()[0]: row.split("\t") for row in browser.shown("#adapters tbody tr")}
    assert list(rows) == ["2025.3", "2025.2"]
    assert "RHEL 8" in rows["2025.2"][-1] and "RHEL 8" not in rows["2025.2"][-2]
    assert "another way: Debian 11" in rows["2025.3"][-2]


def test_a_stand_in_is_not_called_the_pin(browser, site):
    pack("dist", formats="deb")
    pack("dist", formats="deb", oneapi="2025.2")
    own = {"source": {"tag": "v6.2.9"}, "checked": "gpu"}
    stood_in = {"checked": "gpu", "stand_in": "another commit", "note": "of its period"}
    write_json(Path("manifest.json"), {"releases": {"2025.2": own, "2025.3": stood_in}})
    site.publish("dist", keys=[])
    browser.visit(site.url)
    assert [cell.split("\n")[0].strip() for cell in browser.shown("[data-label=Checked]")] == [
        "only a stand-in ran on a GPU",
        "run on a GPU",
    ]
    assert "not signed" in browser.shown("#apt .step")[0]
    assert browser.chosen()["system"] == "debian11"


@pytest.mark.slow
@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_is_legible(browser, mixed, scheme, scripts):
    for query in (
        "method=prefix",
        "system=rhel9",
        "system=dnf",
        "system=debian11&release=2025.3&method=packages",
    ):
        browser.visit(f"{mixed.url}/?{query}", width=320, scheme=scheme, scripts=scripts)
        cut, small = browser.execute_script(
            """const seen = (selector, test) => [...document.querySelectorAll(selector)]
                .filter((each) => each.offsetParent && test(each.getBoundingClientRect()))
                .map((each) => each.outerHTML);
            return [seen("body *", (box) => box.right > document.documentElement.clientWidth),
                seen("a, button, input, select, summary", (box) => box.height < 43.5)];"""
        )
        assert (cut, small) == ([], [])
        assert browser.execute_script(LEAST_CONTRAST) >= 4.5
        if not scripts:
            break
    background = browser.find_element("tag name", "body").value_of_css_property("background-color")
    assert (int(re.search(r"\d+", background)[0]) < 128) == (scheme == "dark")


@pytest.mark.parametrize("system, adds", [("dnf", "rpm --import"), ("apt", "/etc/apt/keyrings")])
def test_the_fingerprint_comes_before_the_import(browser, full, system, adds):
    need("curl")
    browser.visit(f"{full.url}/?system={system}", width=320)
    text = browser.shown(f"#{system}")[0]
    assert text.index(" ".join(re.findall("....", full.keyring.key))) < text.index(adds)
    shown = run("sh", "-c", browser.commands()[0], env=full.keyring.env)
    assert full.keyring.key in shown.stdout


def test_the_installer_and_the_routes_with_no_root_work_as_shown(full, tmp_path):
    need("curl")
    runtime = tmp_path / "oneapi/compiler/2025.3/lib"
    libraries.loader(runtime)
    env = {"ONEAPI_ROOT": tmp_path / "oneapi", "HOME": tmp_path / "my home"}
    for commands, backend in zip(full.page_commands("prefix"), ("cuda", "hip")):
        assert ("tar -xf" in commands) == (backend == "hip")
        result = run("sh", "-c", f'{commands} && echo "$LD_LIBRARY_PATH"', env=env)
        path = result.stdout.splitlines()[-1].split(":")
        assert any(Path(each, f"libur_adapter_{backend}.so.0").exists() for each in path)
    run("sh", "-c", f"{full.page_commands('prefix')[0]} && {DOCTOR} --help", env=env)
    assert not list(runtime.glob("*adapter*"))
    run("sh", "-c", full.page_commands("installer")[0], env=env)
    assert (runtime / "libur_adapter_cuda.so.0").exists()
    run("sh", "-c", f"{full.page_commands('installer')[0]} -x && {PACKAGE}/bin/{DOCTOR} --help")


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_verify_commands_end_in_ok_or_failed(full, shell, tmp_path):
    need("curl", shell)
    name = f"{PACKAGE}-2025.3.urpack{VERSION}-2.x86_64.rpm"
    good = (full / "packages" / name).read_bytes()
    Path("SHA256SUMS").write_text("the reader's own")
    Path("tmp").mkdir()

    def verify(status, url=full.url):
        commands = full.page_commands("verify")[0].replace(full.url, url)
        env = {"TMPDIR": tmp_path / "tmp"}
        result = run(shell, "-c", commands.replace("FILE", name), status=status, env=env)
        assert result.stdout.splitlines()[-1] == f"{name}: {'FAILED' if status else 'OK'}"
        assert "NOT verified" not in result.stderr and not list(Path("tmp").iterdir())
        return result

    verify(1)
    Path(name).write_bytes(good + b"changed")
    verify(1)
    Path(name).write_bytes(good)
    assert full.keyring.key in verify(0).stderr
    assert Path("SHA256SUMS").read_text() == "the reader's own"

    forged = Path("forged")
    forged.mkdir()
    signed = (full / "SHA256SUMS.asc").read_text()
    (forged / "SHA256SUMS.asc").write_text(signed.replace("packages/", "packages/x", 1))
    (forged / "key.gpg").write_bytes((full / "key.gpg").read_bytes())
    with Server(forged) as server:
        assert "BAD signature" in verify(1, server.url).stderr


def test_text_stays_text(browser, site, keyring):
    pack("dist")
    package = {"vendor": ODD, "maintainer": 'O\'Neil & "Co" <b@example.org>'}
    releases = {"2025.3": {"note": ODD}, "2025.1": {"unavailable": ODD}}
    write_json(Path("manifest.json"), {"package": package, "releases": releases})
    address, site.url = site.url, "https://example.org/it's&amp(100%25)/@NAME@"
    site.publish("dist", keys=[keyring.new_key(ODD)])
    browser.visit(address)
    # The vendor, the note, and the key's user before the import and under Verify.
    assert browser.find_element("tag name", "body").text.count(ODD) == 4 and browser.title != "x"
    assert shlex.split(browser.commands()[1])[3] == f"{site.url}/key.asc"
    browser.choose("2025.1")
    assert ODD in browser.shown("#way-out")[0]
    browser.choose("2026.1")
    assert f"Ask {package['maintainer']} for" in browser.shown("#way-out")[0]
    browser.visit(address, scripts=False)
    assert ODD in browser.shown("footer")[0] and browser.title != "x"
    assert f"\ngpgkey={site.url}/key.asc\n" in (site / "oneapi-ur.repo").read_text()
    assert f"\nURIs: {site.url}/\n" in (site / "oneapi-ur.sources").read_text()
