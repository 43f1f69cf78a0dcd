"""oneapi-ur: the program, its packages, and a node that gets it from a site."""

import json
import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from support import TOP, URPACK, libraries, need, run, urpack, urpack_json
from support.clients import MANAGERS, Client
from support.linters import lintian, rpmlint
from support.machine import findings
from support.packages import KINDS, NAME, deb_field, files_of, pack, rpm_query
from support.roots import ROOTS
from support.sample import build_arguments
from support.suites import Suite

GLIBC = r"lib(c|dl|m|pthread|rt)\.so\.\d|ld-linux.*"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return libraries.adapter(tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def made(library, tmp_path_factory):
    """The node program's packages by format, and under "adapter" the adapter's."""
    output = tmp_path_factory.mktemp("dist")
    result = urpack_json(
        "pack", "--library", library, "--output", output, "--format", "rpm,deb,tar"
    )
    return {
        **{file["format"]: Path(file["path"]) for file in result["node_files"]},
        "adapter": {file["format"]: Path(file["path"]) for file in result["files"]},
    }


@pytest.fixture(scope="module")
def program(made, tmp_path_factory):
    """As the tar has it."""
    directory = tmp_path_factory.mktemp("tree")
    run("tar", "-xf", made["adapter"]["tar"], "-C", directory)
    return directory / NAME / "bin/oneapi-ur"


def needed(path):
    return re.findall(r"NEEDED.*\[(.*)]", run("readelf", "--dynamic", path).stdout)


def assert_small_and_self_contained(top):
    program, jansson = top / "bin/oneapi-ur", top / "lib/oneapi-ur/libjansson.so.4"
    assert program.stat().st_size + jansson.stat().st_size < 1_000_000
    others = [name for name in needed(program) + needed(jansson) if not re.fullmatch(GLIBC, name)]
    assert others == [jansson.name]


def as_user_in(root, *argv, **options):
    need("bwrap")
    user = ["--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"]
    mounts = ["--ro-bind", root, "/", "--dev", "/dev", "--chdir", "/"]
    for place in ("dev", "proc"):
        (root / place).mkdir(exist_ok=True)
    return run("bwrap", *user, *mounts, *argv, env={"PATH": "/usr/bin:/bin"}, **options)


def test_it_is_small_and_needs_only_glibc(program):
    assert_small_and_self_contained(program.parents[1])
    loaded = run("ldd", program, env={"LD_LIBRARY_PATH": "/usr/lib/x86_64-linux-gnu"}).stdout
    assert f"libjansson.so.4 => {program.parent}/../lib/oneapi-ur/" in loaded


@pytest.mark.parametrize("command", ["doctor", "flags"])
def test_it_has_urpacks_options_and_its_man_page_has_them_all(program, command):
    text = run(program, command, "--help").stdout
    assert text.replace("oneapi-ur", "urpack") == urpack(command, "--help").stdout.replace(
        "oneapi-ur", "urpack"
    )
    page = (program.parents[1] / "share/man/man1/oneapi-ur.1").read_text().replace("\\-", "-")
    sections = {part.partition("\n")[0]: part for part in re.split(r"^\.S[HS] ", page, flags=re.M)}
    documented = re.findall(
        r'^\.TP\n\.BI? (--\S+)(?: " (\S+)")?', sections[command] + sections["Every command"], re.M
    )
    assert dict(documented) == dict(re.findall(r"^  (--\S+) (\S*)", text, re.M))


def test_its_man_page_renders_and_its_completion_works(program):
    need("groff")
    assert run("groff", "-man", "-ww", "-z", "-Tutf8", TOP / "docs/oneapi-ur.1").stderr == ""
    script = (
        '. "$0"; function=$(complete -p oneapi-ur | cut -d" " -f3); COMP_WORDS=("$@"); '
        'COMP_CWORD=$(($# - 1)); $function; echo "${COMPREPLY[@]}"'
    )
    completion = program.parents[1] / "share/bash-completion/completions/oneapi-ur"
    assert run("bash", "-c", script, completion, program, "d").stdout == "doctor\n"
    assert run("bash", "-c", script, completion, program, "doctor", "--st").stdout == "--static\n"


def test_it_has_no_other_command(program):
    result = run(program, "build", status=2)
    assert result.stderr.startswith("oneapi-ur: unknown command 'build'")


def test_it_answers_as_urpack_does(program, machine):
    """With Intel's real loader. The receipt is believed only if both hash the adapter alike."""

    def both(*arguments, status):
        theirs, ours = (
            machine.run(each, *arguments, "--json", status=status).stdout
            for each in (URPACK, program)
        )
        theirs, ours = (re.sub(r'"time": ".*"', "", each) for each in (theirs, ours))
        assert ours.replace("oneapi-ur", "urpack") == theirs.replace("oneapi-ur", "urpack")
        return ours

    assert "oneapi-ur-cuda-2025.3" in both("doctor", status=0)
    machine.remove_adapter()
    both("doctor", status=1)


def test_it_is_left_out_on_request_and_for_another_processor(library):
    image = bytearray(library.read_bytes())
    struct.pack_into("<H", image, 18, 183)
    Path(library.name).write_bytes(image)
    foreign = urpack_json("pack", "--format", "deb", "--layout", "owned", "--library", library.name)
    result = urpack_json("pack", "--format", "deb,tar", "--library", library, "--no-node-program")
    assert result["node_files"] == foreign["node_files"] == []
    assert "oneapi-ur\n" not in run("tar", "-tf", result["files"][1]["path"]).stdout


@pytest.mark.parametrize("kind", KINDS)
def test_adapters_of_two_releases_install_with_it_and_without(made, kind):
    older = pack(libraries.adapter("older", release="2025.2"), "--oneapi", "2025.2")[kind]
    root = ROOTS[kind]("root")
    root.install(made["adapter"][kind], older)
    assert not (root / "usr/bin/oneapi-ur").exists()
    root.install(made[kind])
    root.verify()
    assert os.access(root / "usr/bin/oneapi-ur", os.X_OK)
    assert "usr/share/man/man1/oneapi-ur.1.gz" in files_of(made[kind])


def test_its_packages_ask_for_glibc_alone(made):
    assert re.fullmatch(r"libc6 \(>= 2\.\d+\)", deb_field(made["deb"], "Depends"))
    for requirement in rpm_query(made["rpm"], "--requires").splitlines():
        assert re.match(rf"({GLIBC}|rpmlib)\(", requirement)


@pytest.mark.slow
def test_its_packages_lint_clean(made):
    rpmlint(made["rpm"])
    lintian(made["deb"])


@pytest.mark.slow
@pytest.mark.parametrize("manager", MANAGERS)
def test_a_fresh_root_gets_it_from_a_site_and_a_user_runs_doctor(made, site, tmp_path, manager):
    """The root has busybox, glibc and a stand-in for oneAPI, and no /proc."""
    site.publish(made["rpm"].parent)
    client = Client(manager, "host", tmp_path / "client").add(site)
    client.refresh()
    client("install", NAME)
    for path in re.findall(r"(/\S+) \(0x", run("ldd", "/bin/true").stdout):
        copy = client.path / path.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    result = as_user_in(client.path, "oneapi-ur", "doctor", "--json", status=None)
    assert result.returncode in (1, 3), result.stderr
    assert NAME in result.stdout and findings(json.loads(result.stdout))


@pytest.mark.exhaustive
def test_the_conda_toolchains_runs_on_debian_11(kit, site):
    if not shutil.which("micromamba"):
        pytest.skip("micromamba is not installed")
    # micromamba needs the user's own network settings and package cache.
    online = {"http_proxy": "", "https_proxy": "", **os.environ, "ASAN_OPTIONS": "exitcode=99"}
    arguments = [*build_arguments(kit), "--toolchain", "conda", "--format", "deb,tar"]
    first = urpack_json(*arguments, "--site", site.path, env=online, timeout=1200)
    again = urpack(*arguments, "--offline", "--output", "again")
    assert "compiling oneapi-ur" not in again.stderr
    (node,) = first["node_files"]
    assert Path("again", Path(node["path"]).name).exists()

    run("tar", "-xf", first["files"][1]["path"])
    assert_small_and_self_contained(Path(NAME))
    binaries = [f"{NAME}/bin/oneapi-ur", f"{NAME}/lib/oneapi-ur/libjansson.so.4"]
    minors = re.findall(r"GLIBC_2\.(\d+)", run("readelf", "--version-info", *binaries).stdout)
    assert max(map(int, minors)) <= 28
    assert os.getcwd().encode() not in Path(binaries[0]).read_bytes()

    site.publish("dist")
    system = Suite("bullseye", [], "system")
    assert not list(system.path.glob("usr/lib/*/libjansson*"))
    shutil.copy(site / "key.gpg", system.path / "usr/share/keyrings/site.gpg")
    (system.path / "etc/apt/sources.list").write_text(
        f"deb [signed-by=/usr/share/keyrings/site.gpg] {site.url} stable main\n"
    )
    system.run(
        "sh", "-c", f"apt-get update && apt-get -y -o APT::Sandbox::User=root install {NAME}"
    )
    result = as_user_in(system.path.resolve(), "--proc", "/proc", "oneapi-ur", "doctor", status=1)
    assert "no oneAPI runtime" in result.stdout

    # This machine's own would be no upgrade for that system.
    host = urpack_json(*build_arguments(kit), "--format", "deb", "--site", site.path)
    assert host["files"] and not host["node_files"]

    shutil.rmtree(next(Path("cache/v1").glob("conda-*/tree/lib/libjansson.so.4")).parents[2])
    without = urpack(*arguments, "--offline", "--output", "without")
    assert "leaving out oneapi-ur" in without.stderr
    assert len(os.listdir("without")) == 2
