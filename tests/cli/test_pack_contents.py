"""What is in an rpm and a deb, as rpm, dpkg and their linters see it."""

import gzip
import hashlib
import json
import random
import re
from pathlib import Path

import pytest

from support import TOP, VERSION, libraries, need, run, urpack, urpack_json
from support.linters import lintian, rpmlint, validate_spdx
from support.packages import (
    FILE,
    HOSTILE,
    KINDS,
    NAME,
    deb_field,
    files_of,
    pack,
    rpm_query,
    rpm_tag,
    rpm_tags,
)

APACHE = (TOP / "LICENSE").read_text()
LLVM = f"{'=' * 78}\nThe Project is under the Apache License v2.0 with LLVM Exceptions:\n{APACHE}"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return libraries.adapter(tmp_path_factory.mktemp("library"))


def with_licence(text):
    Path("licence").write_bytes(text if isinstance(text, bytes) else text.encode())
    return "--license", "licence"


def licence_of(package):
    files = files_of(package)
    return (
        files.get(f"usr/share/licenses/{NAME}/LICENSE") or files[f"usr/share/doc/{NAME}/copyright"]
    )


def sbom_of(package):
    return files_of(package)[f"usr/lib/{NAME}/sbom.spdx.json"]


def adapter_needing(needs):
    """An adapter that asks those symbol versions of those sonames, and nothing else."""
    links, imports = [], []
    for soname, versions in needs.items():
        symbols = {version: f"f{len(imports) + n}" for n, version in enumerate(versions)}
        Path("map").write_text("".join(f"{v} {{ {symbol}; }};" for v, symbol in symbols.items()))
        imports += symbols.values()
        flags = ["-nostdlib", "-Wl,--version-script=map"]
        links.append(libraries.library(f"system/{soname}", exports=symbols.values(), flags=flags))
    return libraries.adapter("built", imports=imports, links=links, code="", flags=["-nostdlib"])


@pytest.mark.parametrize("kind", KINDS)
def test_ships_the_audited_bytes_and_their_provenance(library, kind):
    files = files_of(pack(library)[kind])
    assert files[f"usr/lib/{NAME}/{FILE}"] == library.read_bytes()
    assert (
        json.loads(files[f"usr/lib/{NAME}/provenance.json"])
        == urpack_json("audit", library)["provenance"]
    )
    assert files[f"usr/sbin/{NAME}"].startswith(b"\x7fELF")
    assert [path for path in files if ".so" in path] == [f"usr/lib/{NAME}/{FILE}"]


def test_dependencies_agree_with_the_distributions_tools():
    need("g++", "dpkg-shlibdeps")
    Path("part.cpp").write_text(
        "#include <stdexcept>\n#include <string>\n#include <cmath>\n"
        "double f(double x) { std::string s(x, 'a'); if (x) throw std::runtime_error(s); return exp(x); }"
    )
    run("g++", "-fPIC", "-c", "part.cpp")
    library = libraries.adapter("built", imports=[], links=["part.o", "-lstdc++", "-lm", "-lgcc_s"])
    made = pack(library)

    command = Path("command")
    command.write_bytes(files_of(made["deb"])[f"usr/sbin/{NAME}"])
    command.chmod(0o755)

    found = set(run("/usr/lib/rpm/elfdeps", "--requires", library, command).stdout.split()) - {
        "rtld(GNU_HASH)"
    }
    assert {name for name in rpm_tags(made["rpm"], "REQUIRENAME") if "(64bit)" in name} == found

    Path("debian").mkdir()
    Path("debian/control").touch()
    theirs = run("dpkg-shlibdeps", "-O", library, command).stdout

    def relations(text):
        return dict(re.findall(r"([\w+-]+) \(>= ([\d.]+?)(?:\.0)?\)", text))

    assert relations(deb_field(made["deb"], "Depends")) == relations(theirs)


@pytest.mark.parametrize(
    "needs, depends",
    [
        ({"libm.so.6": ["GLIBC_2.9", "GLIBC_2.28"]}, "libc6 (>= 2.28)"),
        ({"libc.so.6": ["GLIBC_2.17", "GLIBC_ABI_DT_RELR"]}, "libc6 (>= 2.36)"),
        ({"libstdc++.so.6": ["GLIBCXX_3.4.9", "GLIBCXX_3.4.29"]}, "libstdc++6 (>= 11)"),
        ({"libstdc++.so.6": ["GLIBCXX_3.4.21", "CXXABI_1.3.15"]}, "libstdc++6 (>= 14)"),
        ({"libstdc++.so.6": ["GLIBCXX_3.4.40"]}, "libstdc++6 (>= 16)"),
        ({"libgcc_s.so.1": ["GCC_3.0", "GCC_12.0.0"]}, "libgcc-s1 (>= 12) | libgcc1 (>= 1:12)"),
        ({"libcuda.so.1": ["A"], "libumf.so.1": ["UMF_1.0"], "libimf.so": ["B"]}, ""),
    ],
)
def test_debian_dependencies_follow_the_symbol_versions(needs, depends):
    """With this layout the adapter is the package's only ELF file."""
    assert deb_field(pack(adapter_needing(needs), "--layout", "owned")["deb"], "Depends") == depends


def test_the_command_runs_on_an_old_glibc_wherever_urpack_was_compiled():
    assert deb_field(pack(adapter_needing({}))["deb"], "Depends") == "libc6 (>= 2.17)"


@pytest.mark.parametrize("backend", ["cuda", "hip", "opencl"])
def test_no_relation_to_the_driver_umf_or_oneapi(backend):
    made = pack(libraries.adapter("built", backend))
    relations = rpm_query(
        made["rpm"],
        "--requires",
        "--recommends",
        "--suggests",
        "--supplements",
        "--enhances",
        "--conflicts",
    )
    assert all(
        re.match(r"/bin/sh|coreutils|libc\.so|rpmlib|oneapi-ur$", line)
        for line in relations.splitlines()
    )
    assert (
        rpm_query(made["rpm"], "--provides")
        == f"oneapi-ur-{backend}-2025.3 = 2025.3.urpack{VERSION}-1\n"
    )
    control = files_of(made["deb"], "--ctrl-tarfile")["control"].decode()
    pattern = r"^(?:\S*Depends|Recommends|Suggests|Enhances|Provides): (.*)"
    assert [re.sub(r" \(.*?\)", "", names) for names in re.findall(pattern, control, re.M)] == [
        "libc6",
        "oneapi-ur",
    ]


@pytest.mark.parametrize(
    "text, name",
    [
        (APACHE, "Apache-2.0"),
        (LLVM, "Apache-2.0 WITH LLVM-exception AND Apache-2.0"),
        (
            f"End user terms. You may not copy this.\n\n{LLVM}",
            "LicenseRef-see-licence-file AND Apache-2.0",
        ),
    ],
    ids=["apache", "llvm", "other"],
)
def test_licence_is_shipped_and_named(library, text, name):
    made = pack(library, *with_licence(text))
    assert rpm_tag(made["rpm"], "LICENSE") == name
    assert rpm_query(made["rpm"], "--licensefiles") == f"/usr/share/licenses/{NAME}/LICENSE\n"
    assert all(text.encode() in licence_of(made[kind]) for kind in KINDS)


def test_licence_as_saved_on_windows(library):
    saved = LLVM.replace("\n", "\r\n")
    made = pack(library, *with_licence(saved))
    assert rpm_tag(made["rpm"], "LICENSE") == "Apache-2.0 WITH LLVM-exception AND Apache-2.0"
    refused = urpack("pack", "--library", library, *with_licence(saved.encode("utf-16")), status=1)
    assert "save it as UTF-8" in refused.stderr


def test_no_licence_is_claimed_without_one(library):
    made = pack(library)
    assert rpm_tag(made["rpm"], "LICENSE") == "LicenseRef-unknown AND Apache-2.0"
    assert all(b"is not known" in licence_of(made[kind]) for kind in KINDS)
    assert "is empty" in urpack("pack", "--library", library, *with_licence(""), status=1).stderr
    assert (
        "cannot read gone"
        in urpack("pack", "--library", library, "--license", "gone", status=1).stderr
    )


def test_manifest_text_stays_text(library):
    need("dpkg-parsechangelog")
    settings = {
        "maintainer": f"A {HOSTILE} <a%b@example.org>",
        "vendor": f"V {HOSTILE} <b>",
        "url": "https://user:secret@example.org/a%20b/$(x)/${y}/é",
    }
    made = pack(library, manifest={"package": settings})
    url = settings["url"].replace("user:secret@", "")
    assert [
        rpm_tag(made["rpm"], tag) for tag in ("PACKAGER", "VENDOR", "URL", "CHANGELOGNAME")
    ] == [
        settings["maintainer"],
        settings["vendor"],
        url,
        f"{settings['maintainer']} - 2025.3.urpack{VERSION}-1",
    ]
    assert [deb_field(made["deb"], field) for field in ("Maintainer", "Homepage")] == [
        settings["maintainer"],
        url,
    ]
    Path("changelog").write_bytes(
        gzip.decompress(files_of(made["deb"])[f"usr/share/doc/{NAME}/changelog.Debian.gz"])
    )
    parsed = run("dpkg-parsechangelog", "--file", "changelog")
    assert f"Maintainer: {settings['maintainer']}\n" in parsed.stdout and not parsed.stderr
    assert f"Source: {NAME}\nVersion: 2025.3.urpack{VERSION}-1\n" in parsed.stdout
    assert (
        json.loads(sbom_of(made["rpm"]))["packages"][0]["supplier"]
        == f"Organization: {settings['vendor']}"
    )
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "key, value",
    [
        ("name", "a b"),
        ("name", "../a"),
        ("vendor", "a\nRequires: b"),
        ("maintainer", "a\n <b@c>"),
        ("url", "https://a/\nb"),
        ("oneapi_roots", ["/a\nb"]),
    ],
)
def test_text_that_no_package_can_hold_is_refused_by_name(library, key, value):
    Path("manifest.json").write_text(json.dumps({"package": {key: value}}))
    assert f"package.{key}" in urpack("pack", "--library", library, status=1).stderr


def test_sbom_is_valid_spdx(library):
    cases = {
        "unknown": pack(library, output="unknown", manifest={"package": {"vendor": HOSTILE}}),
        "llvm": pack(library, *with_licence(LLVM), output="llvm"),
        "latin": pack(library, *with_licence("© Someone".encode("latin-1")), output="latin"),
    }
    for name, made in cases.items():
        assert sbom_of(made["rpm"]) == sbom_of(made["deb"])
        Path(f"{name}.spdx.json").write_bytes(sbom_of(made["rpm"]))
    validate_spdx(*Path().glob("*.spdx.json"))
    documents = [json.loads(sbom_of(made["rpm"])) for made in cases.values()]
    assert len({document["documentNamespace"] for document in documents}) == len(cases)
    components = {component["name"]: component for component in documents[0]["packages"]}
    (checksum,) = components["libur_adapter_cuda.so.0"]["checksums"]
    assert checksum["checksumValue"] == hashlib.sha256(library.read_bytes()).hexdigest()
    assert {"libcuda.so.1", "libumf.so.1"} < set(components)


def test_versions_sort_as_they_were_released(library):
    """Seeded. Each key is (oneAPI release, stage, number within the stage, package release)."""
    need("rpm", "dpkg")
    chance, stages = random.Random(1), ["alpha", "beta", "RC", None]
    keys = sorted(
        {
            (
                chance.choice([3, 9, 10]),
                chance.randrange(4),
                chance.choice([1, 2, 10]),
                chance.choice([1, 2, 10]),
            )
            for _ in range(40)
        }
    )
    versions = []
    for minor, stage, number, release in keys:
        suffix = f"{chance.choice('-._')}{stages[stage]}{chance.choice(['', '.'])}{number}"
        entry = {"source": {"tag": "v6.3.0" + (suffix if stages[stage] else "")}}
        made = pack(
            library,
            "--oneapi",
            f"2025.{minor}",
            "--release",
            release if stages[stage] else number * 100 + release,
            manifest={"releases": {f"2025.{minor}": entry}},
        )
        versions.append(deb_field(made["deb"], "Version"))
        assert made["rpm"].name.endswith(f"-{versions[-1]}.x86_64.rpm")
        assert ("~" in versions[-1]) == bool(stages[stage])
    for older, newer in zip(versions, versions[1:]):
        run("dpkg", "--compare-versions", older, "lt", newer)
        assert (
            run("rpm", "--eval", f"%{{lua: print(rpm.vercmp('{older}', '{newer}'))}}").stdout
            == "-1\n"
        )


@pytest.mark.parametrize("seed", range(12))
def test_what_is_written_reads_back(library, seed):
    """Sizes and name lengths move every padding and length field of the containers."""
    chance = random.Random(seed)

    def word(letters, most):
        return "a" + "".join(chance.choices(letters, k=chance.randrange(most))) + "z"

    root = "/".join(word("abc é%'", 70) for _ in range(chance.randint(1, 4)))
    settings = {
        "name": word("ab1-", 58),
        "vendor": word(HOSTILE, 200),
        "oneapi_roots": [f"/{root}"],
    }
    image = library.read_bytes() + chance.randbytes(chance.choice([0, 1, 2, 3, 511, 70001]))
    Path(FILE).write_bytes(image)
    licence, name = word("ab\n", 5000), f"{settings['name']}-cuda-2025.3"
    layout, place = [("hooks", f"usr/lib/{name}"), ("owned", f"{root}/compiler/2025.3/lib")][
        seed % 2
    ]
    made = pack(
        FILE,
        "--layout",
        layout,
        "--compression",
        chance.choice(["gzip", "xz"]),
        *with_licence(licence),
        manifest={"package": settings},
    )
    rpm, deb = files_of(made["rpm"]), files_of(made["deb"])
    assert rpm[f"{place}/{FILE}"] == image
    assert rpm.pop(f"usr/share/licenses/{name}/LICENSE") == licence.encode()
    assert all(deb[path] == content for path, content in rpm.items() if content)
    assert (rpm_tag(made["rpm"], "NAME"), rpm_tag(made["rpm"], "VENDOR")) == (
        name,
        settings["vendor"],
    )
    assert deb_field(made["deb"], "Package") == name


def both_layouts(library, kind):
    return [
        pack(library, *with_licence(LLVM), output="hooks")[kind],
        pack(library, "--layout", "owned", "--compression", "xz", "--release", "2", output="owned")[
            kind
        ],
    ]


def test_rpmlint_finds_no_error(library):
    rpmlint(*both_layouts(library, "rpm"))


def test_lintian_finds_no_error(library):
    lintian(*both_layouts(library, "deb"))


def test_the_description_says_that_a_library_has_no_guard(library):
    made = pack(library)
    assert "has no guard" in rpm_tag(made["rpm"], "DESCRIPTION")
    assert "has no guard" in deb_field(made["deb"], "Description")


def test_the_description_of_a_hip_adapter_names_its_rocm():
    made = pack(libraries.adapter("built", "hip"))
    assert "built for ROCm 5," in rpm_tag(made["rpm"], "DESCRIPTION")
    assert "built for ROCm 5," in deb_field(made["deb"], "Description")
