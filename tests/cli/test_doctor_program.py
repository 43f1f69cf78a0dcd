"""doctor PROGRAM, on what Intel's real icpx links."""

import functools
import re
import shutil
import struct

import pytest

from support import URPACK, conda_prefix, run, urpack
from support.icpx_programs import KERNEL, link_program
from support.libraries import library
from support.machine import SONAME, checks, examined, findings, script, share, toolkit, write
from support.packages import pack


@pytest.fixture(scope="module")
def icpx(tmp_path_factory):
    """Links a program for these GPUs, once for each set of arguments."""
    top = tmp_path_factory.mktemp("programs")

    @functools.cache
    def link(*arguments, **options):
        return link_program(top / f"program{link.cache_info().currsize}", *arguments, **options)

    return link


def code_of(report):
    return [
        (image["target"], [f"{code['kind']} {code['arch']}" for code in image["code"]])
        for image in report["program"]["images"]
    ]


EVERYTHING = "sm_80,sm_90,gfx90a,spir64"
ITS_CODE = [
    ("nvptx64", ["ptx sm_80", "cubin sm_80", "cubin sm_90"]),
    ("amdgcn", ["amdgcn gfx90a"]),
    ("spir64", []),
]
SHARED = ("-shared", "-fPIC", "--offload-compress")


@pytest.mark.parametrize("options", [(), SHARED], ids=["program", "compressed library"])
def test_it_lists_every_target(machine, icpx, options):
    report = machine.doctor(icpx(EVERYTHING, *options))
    assert (code_of(report), findings(report), report["run"]["answer"]) == (ITS_CODE, [], "yes")
    assert report["program"]["images"][0]["compressed"] == bool(options)
    assert report["program"]["libsycl_path"] == str(machine.lib / "libsycl.so.8")


def test_the_report_for_people(machine, icpx):
    program = icpx(EVERYTHING)
    machine.env["PATH"] = f"{program.parent}:/usr/bin:/bin"
    assert machine.run(URPACK, "doctor", program.name).stdout.splitlines()[:5] == [
        f"Program      {program}",
        f"Needs        libsycl.so.8: {machine.lib}/libsycl.so.8",
        f"Kernels      sm_80, sm_90, PTX for sm_80, in {program.name}",
        f"Kernels      gfx90a, in {program.name}",
        f"Kernels      SPIR-V, in {program.name}",
    ]


def test_which_gpus_and_drivers_the_code_suits(machine, icpx):
    def verdict(gpus, cuda, status):
        machine.env |= {"MOCK_GPUS": gpus, "MOCK_CUDA": cuda}
        report = machine.doctor(icpx(EVERYTHING), status=status)
        return "".join(finding["cause"] for finding in findings(report))

    assert verdict("86", 12000, 0) == verdict("120", 12080, 0) == ""
    assert "no kernels for sm_75, only sm_80, sm_90" in verdict("75", 13000, 1)
    assert "no kernels for sm_75" in verdict("75,90", 13000, 0)
    assert "needs a driver for CUDA 12.4, and this one is for 12.2" in verdict("100", 12020, 1)


def test_code_from_cuda_13_on_a_driver_for_12(machine, icpx):
    machine.env["MOCK_CUDA"] = 12040
    program = icpx("sm_90", cuda="cuda-13.1")
    report = machine.doctor(program, status=1)
    (image,) = report["program"]["images"]
    assert [code["least_cuda"] for code in image["code"] if code["kind"] == "cubin"] == ["13.0"]
    assert "code for sm_90 that needs a driver for CUDA" in findings(report)[0]["cause"]


def test_the_fix_for_an_old_driver_builds_with_an_older_toolkit(machine, icpx):
    machine.env |= {"MOCK_CUDA": 12040, "CUDA_HOME": toolkit(machine.top / "new", "cuda-13.1")}
    program = icpx("sm_90", cuda="cuda-13.1")
    for built in program, icpx("spir64"):
        remedy = machine.diagnose("program-kernels", arguments=[built])["remedy"]
        assert remedy.startswith("install a CUDA toolkit of 12.4 or older") and "update" in remedy

    machine.env["CUDA_PATH"] = toolkit(machine.top / "old")
    remedy = machine.diagnose("program-kernels", arguments=[program])["remedy"]
    source = write(machine.top / "app.cpp", KERNEL)
    path = f"{URPACK.parent}:/usr/bin:/bin:{conda_prefix('oneapi-2025.3')}/bin"
    command = f"{remedy.partition(': ')[2]} {source} -o {machine.top}/app"
    machine.run(
        "env", "-u", "LD_LIBRARY_PATH", f"PATH={path}", f"HOME={machine.top}", "sh", "-c", command
    )
    assert findings(machine.doctor(machine.top / "app")) == []


def test_only_the_first_nvidia_image_counts(machine, icpx):
    program = icpx("sm_80", "-fsycl-targets=nvidia_gpu_sm_90a,nvidia_gpu_sm_80")
    assert findings(machine.doctor(program)) == []
    for machine.env["MOCK_GPUS"] in "80", "100":
        machine.diagnose("program-kernels", "only its first", "sm_90a", arguments=[program])


def test_an_image_in_no_named_section(machine, icpx):
    """As --offload-new-driver leaves them."""
    image = icpx(EVERYTHING).read_bytes().replace(b"BUNDLE__sycl-", b"bundle__sycl-")
    assert code_of(machine.doctor(write(machine.top / "program", image))) == ITS_CODE


def test_the_fix_for_a_program_with_only_spirv_works(machine, icpx):
    finding = machine.diagnose("program-kernels", "only SPIR-V", arguments=[icpx("spir64")])
    assert finding["remedy"] == "compile and link it with: icpx $(urpack flags --arch sm_90)"
    machine.diagnose("program-kernels", "NVIDIA GPUs", arguments=[icpx("spir64"), "--static"])
    assert findings(machine.doctor(icpx("sm_90"))) == []


def test_the_kernels_of_the_libraries_that_it_needs(machine, icpx):
    kernels = icpx("spir64", "-shared", "-fPIC", "-Wl,-soname,libkernels.so")
    packages = machine.top / "venv/lib/python3.11/site-packages"
    kernels = write(packages / "libkernels.so", kernels.read_bytes())
    extension = library(packages / "module.so", links=[kernels], flags=["-Wl,-rpath,$ORIGIN"])
    remedy = machine.diagnose("program-kernels", kernels, arguments=[extension])["remedy"]
    assert "Python package from source" in remedy

    with_its_own = icpx(
        "sm_90", f"-Wl,--no-as-needed,{kernels},-rpath,{packages},-rpath-link,{machine.lib}"
    )
    report = machine.doctor(with_its_own)
    assert checks(report) == checks(report, "warning") == ["program-kernels"]


def test_a_program_with_no_kernels_is_no_fault(machine, icpx):
    program = icpx("spir64", "-Wl,--no-as-needed", source="int main() {}")
    report = machine.doctor(program)
    assert (code_of(report), checks(report)) == ([], checks(report, "note")) and checks(report)


def source_with(kernel):
    """Its function is named after its kernel. As SYCL's headers do, it holds the kernel's name."""
    code = KERNEL.replace("main", kernel).replace("class store", f"class {kernel}_kernel")
    name = f"_ZTSZ{len(kernel)}{kernel}vE{len(kernel) + 7}{kernel}_kernel"
    return code.replace("}); }", "}); return 0; }") + f'const char *{kernel}_name = "{name}";'


class TestEachKernel:
    MAIN = "int one(); int main() { return one(); }"

    def test_an_image_that_holds_no_kernel_does_not_count(self, machine, icpx):
        old = icpx("spir64", "-c", "-fPIC", source=source_with("one"))
        run("ar", "rcs", archive := machine.top / "libold.a", old)
        program = icpx("sm_90", "-Wl,--undefined=_Z3onev", archive, source=self.MAIN)
        assert "nvptx64" not in dict(code_of(machine.doctor(program, status=1)))

    def test_a_link_by_gxx_has_lost_them(self, machine, icpx):
        main = write(machine.top / "main.cpp", self.MAIN)
        lost = icpx("sm_90", "-c", "-fPIC", source=source_with("one"))
        sycl = ["-Wl,--no-as-needed,--allow-shlib-undefined", machine.lib / "libsycl.so.8"]
        run("g++", main, lost, *sycl, "-o", machine.top / "app")
        machine.diagnose("program-kernels", "link by g++", arguments=[machine.top / "app"])

    def test_images_for_several_gpus_and_a_kernel_that_is_in_none(self, machine, icpx):
        """One file has an image for each of its objects, so the first need not hold all."""
        source = source_with("one") + "".join(source_with("two").partition("\nint")[1:])
        options = ["-shared", "-fPIC", "-fsycl-device-code-split=per_kernel"]
        whole = icpx("sm_90", *options, source=source)
        report = machine.doctor(whole)
        assert (report["run"]["answer"], len(code_of(report))) == ("yes", 1)

        lacking = icpx("sm_90", *options, source=source + 'const char *more = "_ZTS5Three";')
        report = machine.doctor(lacking)
        assert (report["run"]["answer"], checks(report)) == ("in-place", ["program-kernels"])
        assert "1 of 3 kernels that cannot run; for _ZTS5Three" in findings(report)[0]["cause"]


class TestDirectory:
    @pytest.fixture
    def package(self, machine, icpx):
        """Its extension needs a library that only the package itself would load."""
        top = machine.top / "site-packages/package"
        kernels = icpx("spir64", "-shared", "-fPIC", "-Wl,-soname,libkernels.so")
        kernels = write(top / "lib/libkernels.so", kernels.read_bytes())
        library(top / "a.cpython.so", links=[kernels, machine.lib / "libsycl.so.8"])
        script(top / "tool.so.py", "true")
        return top

    def test_its_libraries_are_read(self, machine, icpx, package):
        kernels = package / "lib/libkernels.so"
        report = machine.doctor(package, status=1)
        assert (
            checks(report) == ["program-kernels"] and str(kernels) in findings(report)[0]["cause"]
        )
        write(kernels, icpx(EVERYTHING, *SHARED).read_bytes())
        report = machine.doctor(package)
        assert (report["run"]["answer"], code_of(report)) == ("yes", ITS_CODE)

        write(package / "cut.so", kernels.read_bytes()[:5000])
        machine.diagnose("library-missing", "cut short", arguments=[package])

    def test_with_no_sycl_in_it(self, machine):
        top = library(machine.top / "plain/libplain.so").parent
        machine.diagnose("program-libsycl", "holds no program or library", arguments=[top])


class TestItsOwnLibraries:
    """The runtime works, and the program would not start all the same."""

    def test_one_is_not_found(self, machine):
        extra = library(machine.top / "elsewhere/libextra.so")
        program = library(machine.top / "app.so", links=[machine.lib / "libsycl.so.8", extra])
        machine.diagnose("library-missing", "libextra.so", arguments=[program])
        machine.path.append(extra.parent)
        assert machine.doctor(program)["run"]["answer"] == "yes"

    def test_it_was_built_with_a_later_libsycl(self, machine):
        newer = ["_ZN4sycl3_V17noveltyEv"]
        program = library(
            machine.top / "app.so", links=[machine.lib / "libsycl.so.8"], imports=newer
        )
        machine.diagnose("program-libsycl", "newer oneAPI", *newer, arguments=[program])


class TestLibsycl:
    def test_a_runtime_beside_the_program_can_be_served(self, machine):
        app = share(machine.parts.runtime("2025.3") / "compiler/2025.3/lib", machine.top / "app")
        share(machine.umf, share(machine.tcm, app))
        machine.path = [machine.driver]
        flags = ["-Wl,--disable-new-dtags,-rpath,$ORIGIN"]
        program = library(app / "tool.so", links=[app / "libsycl.so.8"], flags=flags)
        remedy = machine.diagnose("adapter-missing", arguments=[program])["remedy"]
        root = re.search("--oneapi-root ([^']+)'", remedy)[1]
        run("sh", pack(machine.parts.adapter(), "--format=sh")["sh"], "--oneapi-root", root)
        assert examined(machine.doctor(program))["adapter"]["path"] == str(app / SONAME)

    def test_not_on_the_path(self, machine, icpx):
        machine.path = [machine.driver]
        machine.env["ONEAPI_ROOT"] = machine.root
        finding = machine.diagnose("program-libsycl", "libsycl.so.8", arguments=[icpx("sm_90")])
        machine.apply(finding["remedy"])
        assert findings(machine.doctor(icpx("sm_90"))) == []

    @pytest.mark.parametrize(
        "needs, words",
        [("libsycl.so.7", "older than"), ("libsycl.so.10", "not found"), (None, "not a SYCL")],
    )
    def test_another_or_none(self, machine, needs, words):
        links = [library(machine.top / "elsewhere" / needs)] if needs else []
        program = library(machine.top / "program.so", links=links)
        machine.diagnose("program-libsycl", words, arguments=[program])

    @pytest.mark.parametrize("tags", ["--disable-new-dtags", "--enable-new-dtags"])
    def test_an_rpath_comes_before_the_library_path_and_a_runpath_after(self, machine, tags):
        own = share(machine.parts.runtime("2025.2") / "compiler/2025.2", machine.top / "app")
        flags = [f"-Wl,{tags},-rpath,$ORIGIN/../lib"]
        program = library(own / "bin/app.so", links=[own / "lib/libsycl.so.8"], flags=flags)
        by_rpath = tags == "--disable-new-dtags"
        report = machine.doctor(program, status=int(by_rpath))
        assert examined(report)["prefix"] == str(own if by_rpath else machine.lib.parent)
        assert f"=> {report['program']['libsycl_path']} " in machine.run(
            "ldd", program
        ).stdout.replace("bin/../", "")

    def test_nothing_that_only_the_program_leads_to_is_run(self, machine):
        own, mark = share(machine.lib.parent, machine.top / "app"), machine.top / "was-run"
        code = f'#include <stdio.h>\n__attribute__((constructor)) void f(void) {{ fopen("{mark}", "w"); }}'
        library(own / "lib/libnvidia-ml.so.1", exports=["nvmlInit_v2"], code=code)
        script(own / "bin/icpx", f"touch {mark}")
        flags = [f"-Wl,--disable-new-dtags,-rpath,{own}/lib"]
        program = library(own / "app.so", links=[own / "lib/libsycl.so.8"], code=code, flags=flags)
        report = machine.doctor(program)
        assert report["run"]["answer"] == "in-place" and not mark.exists()
        (note,) = [each for each in findings(report) if each["check"] == "program-runtime"]
        assert (
            "Can run:     yes"
            in machine.run("sh", "-c", f"{URPACK.parent}/{note['remedy']}").stdout
        )
        assert mark.exists()


class TestBadInput:
    @pytest.mark.parametrize(
        "content, words",
        [("", "not an ELF file"), ("#!/bin/sh\n", "is a script"), (None, "is not a file")],
    )
    def test_no_program(self, tmp_path, content, words):
        if content is not None:
            write(tmp_path / "file", content)
        assert words in urpack("doctor", tmp_path / "file", status=1).stderr

    def test_an_object_file(self):
        run("gcc", "-c", "-xc", "-o", "file.o", "-", input="int x;")
        assert "link it" in urpack("doctor", "file.o", status=1).stderr

    def test_cut_short(self, icpx, tmp_path):
        image = icpx(EVERYTHING).read_bytes()
        for size in 20, 64, len(image) // 2, len(image) - 1:
            file = write(tmp_path / "cut", image[:size])
            assert "cut short" in urpack("doctor", file, status=1).stderr

    def test_a_list_of_images_that_points_outside(self, icpx, tmp_path):
        file = shutil.copy(icpx(EVERYTHING), tmp_path / "program")
        wrong = write(tmp_path / "list", struct.pack("<6Q", *[0x400000, 2**63] * 3))
        run("objcopy", "--update-section", f".tgtimg={wrong}", file)
        assert "damaged list of device images" in urpack("doctor", file, status=1).stderr

    @pytest.mark.parametrize(
        "options, magic", [((), b"\x50\xed\x55\xba\x01\x00\x10\x00"), (SHARED, b"\x28\xb5\x2f\xfd")]
    )
    def test_a_damaged_image_is_a_warning(self, machine, icpx, options, magic):
        image = icpx(EVERYTHING, *options).read_bytes()
        at = image.index(magic) + len(magic)
        file = write(machine.top / "program", image[:at] + b"\xff" * 8 + image[at + 8 :])
        (finding,) = findings(machine.doctor(file))
        assert finding["severity"] == "warning" and "damaged" in finding["cause"]
