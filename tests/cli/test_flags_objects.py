"""The launcher's objects hold finished GPU code, or fail any link that would lose it."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import ENVIRONMENT, conda_prefix, need, run, urpack_json
from support.machine import script, write
from support.programs import amd_images_in, has_spirv, images_in
from support.site_module import LAUNCH, kernel_source, kernels_in, request

CURE = "needs a device link, as for SYCL_EXTERNAL or device_global; link it with the icpx of"
SOURCES = {
    "alone": kernel_source("alone"),
    "defines": kernel_source("defines", "volatile int kept = helper(2);")
    + "int helper(int value) { return value + 1; }",
    "uses": kernel_source("uses", "volatile int kept = helper(3);"),
    "unused": kernel_source("unused", "volatile int kept = absent();").replace(
        LAUNCH, LAUNCH + "__attribute__((sycl_device)) int absent();\n"
    ),
    "one": 'extern "C" void alone(); int main() { alone(); }',
    "both": 'extern "C" void uses(), defines(); int main() { uses(); defines(); }',
}
BOTH = ["defines", "uses"]


def shell_for(top, arch):
    """Runs commands with a launcher first on PATH. $S holds the sources, and $PLAIN is icpx."""
    oneapi = conda_prefix("oneapi-2025.3")
    made = urpack_json(*request("cmake", oneapi, arch), "--prefix", top / "apps")
    directory = Path(made["launcher"]).parent
    env = {
        "PATH": f"{directory}:/usr/bin:/bin",
        "LIBRARY_PATH": directory.parent / "link/lib",
        "LD_LIBRARY_PATH": oneapi / "lib",
        "PLAIN": f"{oneapi}/bin/icpx {' '.join(made['flags'])}",
        "S": top,
    }
    for name, text in SOURCES.items():
        write(top / f"{name}.cpp", text)
    return lambda commands, **options: run("sh", "-ec", commands, env=env, **options).stderr


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """$S also has the objects. Those in $S/old are bundles, as earlier launchers made them."""
    top = tmp_path_factory.mktemp("site")
    shell = shell_for(top, "sm_80")
    commands = """c++ -fPIC -c one.cpp both.cpp
        icpx -fsycl -fPIC -Werror -c alone.cpp defines.cpp uses.cpp unused.cpp
        mkdir old; cd old; $PLAIN -fPIC -c ../alone.cpp ../defines.cpp ../uses.cpp"""
    assert shell(commands, cwd=top) == ""
    return shell


@pytest.mark.parametrize(
    "linker",
    [
        "g++",
        "g++ -fuse-ld=gold -Wl,--gc-sections,--icf=all",
        "g++ -fuse-ld=lld -Wl,--gc-sections,--icf=all",
        "g++ -shared -s -Wl,--gc-sections",
        "$PLAIN -Werror",
    ],
)
def test_any_linker_keeps_the_kernels_or_fails(build, linker):
    need("ld.gold", "ld.lld")
    assert build(f"{linker} $S/one.o $S/alone.o $S/defines.o -lsycl") == ""
    assert kernels_in("a.out") == ["alone", "defines"]
    program = Path("a.out").read_bytes()
    assert b"BC\xc0\xde" not in program and b".tgtimg" in program
    assert CURE in build(f"{linker} $S/both.o $S/uses.o $S/defines.o -lsycl", status=1)


# Each puts the objects $A and $B into the link in a way of its own.
SPELLINGS = {
    "objects": "icpx $MAIN $A $B",
    "libtool": "icpx -shared -nostdlib $MAIN $A $B -lc",
    "scons": "cp $A a.os; cp $B b.os; icpx -fsycl $MAIN a.os b.os",
    "linker's response file": "echo $A $B >list; icpx -fsycl $MAIN -Wl,@list",
    "apostrophe": """cp $A "o'neil.o"; echo "\\"o'neil.o\\" $B" >list; icpx $MAIN @list""",
    "library": "ar rc libk.a $A $B $UNUSED; icpx -Werror -Wl,--gc-sections -s $MAIN -L . -lk",
    "linker's directory": "mkdir d; ar rc d/libk.a $A $B; icpx -fsycl $MAIN -Wl,-L,d -lk",
    "whole archive": "ar rc k.a $A $B; icpx $MAIN -Wl,--whole-archive,k.a,--no-whole-archive",
    "two archives": "ar rc a.a $A; ar rc b.a $B; icpx -fuse-ld=lld $MAIN a.a b.a a.a",
    "thin archive": "mkdir d; cp $A $B d; ar rcT d/k.a d/*.o; icpx -fsycl $MAIN d/k.a",
}


@pytest.mark.parametrize(
    "spelling, place",
    [(spelling, "$S") for spelling in SPELLINGS]
    + [
        (spelling, "$S/old")
        for spelling in ("libtool", "scons", "linker's directory", "thin archive")
    ],
)
def test_the_launcher_links_across_files(build, spelling, place):
    unused = "$S/unused.o" if place == "$S" else "$S/old/alone.o"
    names = f"MAIN=$S/both.o A={place}/uses.o B={place}/defines.o UNUSED={unused}"
    assert build(f"{names}; {SPELLINGS[spelling]}") == ""
    assert kernels_in("a.out") == BOTH


@pytest.mark.parametrize(
    "inputs",
    ["$S/old/uses.o $S/defines.o", "$S/uses.o $S/old/defines.o", "-fsycl $S/uses.cpp $S/defines.o"],
)
def test_new_objects_link_with_old_ones_and_with_sources(build, inputs):
    assert build(f"icpx $S/both.o {inputs} $S/alone.o") == ""
    assert kernels_in("a.out") == ["alone", *BOTH]


@pytest.mark.parametrize(
    "partial", ["icpx -nostdlib -no-pie -Wl,-r", "icpx -r", "ld.lld -r", "icpx -fsycl -r"]
)
def test_partial_links(build, partial):
    build(f"{partial} $S/alone.o $S/defines.o -o part.o; g++ $S/one.o part.o -lsycl")
    assert kernels_in("a.out") == ["alone", "defines"]
    build(f"{partial} $S/uses.o $S/defines.o -o part.o; icpx $S/both.o part.o")
    assert kernels_in("a.out") == BOTH


def test_the_cure_for_another_linker_works(build):
    build("icpx -fsycl -fsycl-link $S/uses.o $S/defines.o -o gpu.o")
    for linker in "g++", "icpx":
        build(f"{linker} $S/both.o gpu.o $S/uses.o $S/defines.o -lsycl; ./a.out")
        assert kernels_in("a.out") == BOTH
    build("g++ $S/both.o $S/uses.o $S/defines.o gpu.o -lsycl; ./a.out")
    assert set(kernels_in("a.out")) == set(BOTH)


def test_the_cure_takes_all_of_a_static_library(build):
    build("ar rc k.a $S/uses.o $S/defines.o; strip --strip-unneeded k.a")
    build("icpx -fsycl -fsycl-link k.a k.a -o gpu.o; g++ $S/both.o gpu.o k.a -lsycl")
    assert kernels_in("a.out") == BOTH


def test_old_objects_that_have_their_gpu_code_get_no_second_copy(build):
    build("icpx -fsycl -fsycl-link $S/old/alone.o -o gpu.o")
    build("icpx $S/one.o $S/old/alone.o gpu.o -lsycl")
    assert kernels_in("a.out") == ["alone"]


def test_options_for_the_gpu_that_only_the_link_has_are_obeyed(build):
    said = build("icpx -fsycl -Xcuda-ptxas -v $S/one.o $S/alone.o")
    assert "alone_kernel" in said and kernels_in("a.out") == ["alone"]
    assert "alone_kernel" in build("icpx -fsycl -Xcuda-ptxas -v -c $S/alone.cpp")
    assert "alone_kernel" not in build("icpx -fsycl -Xcuda-ptxas -v $S/one.o alone.o")


@pytest.mark.parametrize(
    "flags",
    [
        "-O0 -g",
        "-O2 -g -gsplit-dwarf -ffunction-sections -MD -save-temps=obj",
        "-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fcf-protection -flto=auto",
        "-ipo -fno-sycl-rdc --offload-compress -x c++",
        "--coverage -fprofile-instr-generate",
        "-fsanitize=address,undefined",
        "-fsycl-host-compiler=g++",
        "-traceback -O2 -g -gdwarf64 -faddrsig -fstack-size-section -fsymbol-partition=part",
        "-finstrument-functions-after-inlining -fprotect-parens",
        "--std c++17 --define-macro A=1 --include-directory . -isystem absent --include /dev/null",
    ],
)
def test_what_plain_icpx_builds_the_launcher_builds(build, flags):
    link = flags if "coverage" in flags or "sanitize" in flags else ""
    said = build(
        f"icpx -fsycl {flags} -c $S/alone.cpp; icpx -fsycl {link} $S/one.o alone.o; ./a.out"
    )
    assert "oneapi-ur" not in said and b".sycl_image.sycl-nvptx64" in Path("a.out").read_bytes()
    is_compressed = "compress" in flags or "-O0" in flags
    assert is_compressed or kernels_in("a.out") == ["alone"]


CFI = "-O2 -flto -fvisibility=hidden -fsanitize=undefined,cfi -fsanitize-trap=all"


def test_control_flow_integrity_holds_in_a_file_with_kernels(build, tmp_path):
    main = """extern "C" void defines(); long other(long) { return 0; }
        int main(int count, char **) {
            void (*volatile call)() = count > 1 ? (void (*)())other : defines;
            uses(); call();
        }"""
    write(tmp_path / "checked.cpp", SOURCES["uses"] + main)
    assert build(f"icpx -fsycl {CFI} -c checked.cpp; icpx {CFI} checked.o $S/defines.o") == ""
    assert kernels_in("a.out") == BOTH
    build("./a.out")
    build("./a.out wrong; exit", status=128 + signal.SIGILL)
    assert "file format not recognized" in build("g++ checked.o $S/defines.o -lsycl", status=1)


def test_an_old_object_for_link_time_optimisation_links_with_new_ones(build):
    build("$PLAIN -flto -c $S/uses.cpp; icpx -fsycl -flto $S/both.o uses.o $S/defines.o")
    assert kernels_in("a.out") == BOTH


def test_an_object_on_standard_output_is_finished(build):
    build("icpx -fsycl -fPIC -c $S/alone.cpp -o - | cat >piped.o; g++ $S/one.o piped.o -lsycl")
    assert kernels_in("a.out") == ["alone"]
    assert "No space left" in build("icpx -fsycl -c $S/alone.cpp -o - >/dev/full", status=1)
    assert "absent.cpp" in build("icpx -fsycl -c absent.cpp -o - >none.o", status=1)
    assert Path("none.o").read_bytes() == b""


def test_a_remark_on_the_options_is_made_once(build):
    assert build("icpx -fsycl -g -c $S/alone.cpp").count("remark:") == 1


def test_debug_code_links_across_files_without_the_debug_flags(build):
    build("icpx -fsycl -O0 -g -c $S/uses.cpp; icpx -fsycl $S/both.o uses.o $S/defines.o")
    assert kernels_in("a.out") == BOTH


def test_a_target_name_that_icpx_lacks(build):
    said = build("icpx -fsycl -fsycl-targets=nvidia_gpu_sm_100 -c $S/alone.cpp")
    assert images_in("alone.o") == [{"ptx 100", "elf 100"}] and "leaves out sm_80" in said


def test_objects_for_other_devices_are_named(build):
    build("icpx -fsycl -fsycl-targets=spir64 -c $S/alone.cpp $S/uses.cpp; ar rc libk.a alone.o")
    said = build("icpx -fsycl $S/one.o -L. -lk")
    assert "oneapi-ur: ./libk.a has SYCL code that was not compiled for sm_80" in said
    said = build("icpx -fsycl $S/both.o uses.o $S/defines.o", status=1)
    assert "uses.o has SYCL code for spir64 alone, so this link would lose its kernels" in said


def test_a_variable_of_another_file_needs_the_link(build, tmp_path):
    variable = "extern __attribute__((opencl_global)) const int shared;\n"
    write(tmp_path / "reads.cpp", variable + kernel_source("alone", "volatile int kept = shared;"))
    build("icpx -fsycl -fPIC -c reads.cpp")
    assert CURE in build("g++ -shared reads.o -lsycl", status=1)


def test_a_kernel_that_the_toolkit_refuses_fails_the_link(build, tmp_path):
    work = '\n#ifdef __NVPTX__\nasm volatile("nonsense;");\n#endif\n'
    write(tmp_path / "bad.cpp", kernel_source("alone", work))
    assert "bad.o is left for icpx to link" in build("icpx -fsycl -c bad.cpp")
    assert "nonsense" in build("icpx -fsycl $S/one.o bad.o", status=None)
    assert not Path("a.out").exists()


@pytest.mark.slow
def test_objects_of_the_new_driver_need_its_link(build):
    build("icpx -fsycl --offload-new-driver -c $S/alone.cpp")
    assert CURE in build("g++ $S/one.o alone.o -lsycl", status=1)
    assert "give that option to the link" in build("icpx -fsycl $S/one.o alone.o", status=1)
    build("icpx -fsycl --offload-new-driver $S/one.o alone.o")
    assert kernels_in("a.out") == ["alone"]


@pytest.mark.slow
@pytest.mark.parametrize("linkage", ["inline", "static"])
def test_a_variable_that_lives_in_an_image_needs_the_link_if_it_is_shared(build, tmp_path, linkage):
    """As libsycl's headers declare a device_global with device_image_scope."""
    variable = """namespace sycl { inline namespace _V1 { namespace ext::oneapi {
        template <class T> struct
        #ifdef __SYCL_DEVICE_ONLY__
        [[__sycl_detail__::global_variable_allowed, __sycl_detail__::device_global,
          __sycl_detail__::add_ir_attributes_global_variable(
              "sycl-device-global-size", "sycl-device-image-scope", sizeof(T), nullptr)]]
        #endif
        device_global { T value; }; }}}"""
    source = f"{variable}\n{linkage} sycl::ext::oneapi::device_global<int> shared;\n"
    write(tmp_path / "scope.cpp", source + kernel_source("alone", "shared.value++;"))
    build("icpx -fsycl -fPIC -c scope.cpp")
    said = build("g++ -shared scope.o -lsycl", status=int(linkage == "inline"))
    assert (CURE in said) == (linkage == "inline")


def test_damaged_inputs_are_left_for_the_linker(build, machine, tmp_path):
    script(machine.lib.parent / "bin/icpx", "echo linked")
    launcher = urpack_json(*request("cmake", machine.root, "80"), "--prefix=apps")["launcher"]
    build("cp $S/uses.o $S/defines.o .; ar rc fat.a *.o; ar rcT thin.a *.o")
    build("$PLAIN -flto -c $S/alone.cpp")
    chance, names, samples = random.Random(1), [], ("defines.o", "fat.a", "thin.a", "alone.o")
    for whole in [Path(name).read_bytes() for name in samples] * 100:
        damaged = bytearray(whole[: chance.choice([None, chance.randrange(len(whole))])])
        for _ in range(len(damaged) // 50):
            damaged[chance.randrange(len(damaged))] = chance.choice(b"\0\xff/9")
        names.append(f"damaged-{len(names)}.o")
        (tmp_path / names[-1]).write_bytes(damaged)
    result = run(launcher, "-fsycl", *names, status=None)
    assert result.stdout == "linked\n" or (result.returncode == 1 and "fix: " in result.stderr)


def test_a_file_with_no_kernel_gets_no_image(build):
    build("icpx -fsycl -c $S/one.cpp; g++ one.o $S/alone.o -lsycl")
    assert images_in("one.o") == [] and kernels_in("a.out") == ["alone"]


@pytest.mark.slow
def test_an_object_with_more_sections_than_its_header_can_count(build, tmp_path):
    sections = "".join(f'.section .rodata.s{i},\\"a\\"\\ns{i}: .byte 1\\n' for i in range(65300))
    host = f'#ifndef __SYCL_DEVICE_ONLY__\nasm("{sections}.text");\n#endif\n'
    write(tmp_path / "large.cpp", host + SOURCES["alone"])
    build("icpx -fsycl -c large.cpp; g++ -fuse-ld=lld $S/one.o large.o -lsycl; ./a.out")
    assert kernels_in("a.out") == ["alone"]


@pytest.mark.slow
def test_three_vendors(tmp_path):
    build = shell_for(tmp_path, "sm_80,sm_90,gfx90a,spir64")
    build("c++ -c one.cpp both.cpp; icpx -fsycl -c alone.cpp defines.cpp uses.cpp")
    for link, kernels in ("g++ one.o alone.o", ["alone"]), ("icpx both.o uses.o defines.o", BOTH):
        assert build(f"{link} -lsycl") == ""
        assert all(image == {"ptx 80", "elf 80", "elf 90"} for image in images_in("a.out"))
        assert kernels_in("a.out") == kernels
        assert amd_images_in("a.out") == {"gfx90a"} and has_spirv("a.out")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_compile_that_is_stopped_leaves_no_unfinished_object(build, machine, tmp_path, number):
    build("cp $S/old/alone.o bundle.o")
    script(machine.lib.parent / "bin/icpx", "cp bundle.o alone.o")
    script(machine.lib.parent / "bin/compiler/llvm-nm", "touch started; exec sleep 60")
    launcher = urpack_json(*request("cmake", machine.root, "80"), "--prefix=apps")["launcher"]
    (tmp_path / "tmp").mkdir()
    env = {**ENVIRONMENT, "TMPDIR": "tmp"}
    with subprocess.Popen([launcher, "-fsycl", "-c", "alone.cpp"], env=env) as process:
        while process.poll() is None and not Path("started").exists():
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number and not Path("alone.o").exists()
    assert number == signal.SIGKILL or os.listdir("tmp") == []
