"""What the launcher adds to a compile and to a link, and what finished objects cost.

For the first two, the compiler and its tools are a stub that copies the real ones' results, so
only the launcher's own work is left. Each figure is a median, less that of the stub's runs alone.
"""

import os
import shutil
import statistics
from pathlib import Path

from support import TOP, conda_prefix, run, urpack_json
from support.measure import cost, scratch_directory
from support.site_module import request

SAMPLE = TOP / "tests/sample/linking"
STUB = r"""
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words)
{
	const char *result = NULL;
	for (int i = 1; i < count; i++) {
		if (!strcmp(words[i], "--portability")) return puts("_ZTS6kernel W 0 0") < 0;
		if (!strcmp(words[i], "-c")) result = "bundle.o";
		if (!strcmp(words[i], "-fsycl-link")) result = "images.o";
	}
	return result && (unlink(words[count - 1]), link(result, words[count - 1]));
}
"""


def milliseconds(commands, runs):
    """The processor time of the commands, run one after another."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    times = []
    for _ in range(runs):
        times.append(0)
        for argv in commands:
            child = os.posix_spawn(argv[0], argv, {"TMPDIR": os.getcwd()}, file_actions=quiet)
            _, status, usage = os.wait4(child, 0)
            assert status == 0, argv
            times[-1] += (usage.ru_utime + usage.ru_stime) * 1000
    return statistics.median(times)


def with_stub(launcher):
    """A copy of the launcher that starts the stub."""
    copy = shutil.copytree(Path(launcher).parent.parent, Path("copy").resolve(), symlinks=True)
    Path("stub").mkdir()
    run("cc", "-O2", "-xc", "-", "-o", "stub/icpx", input=STUB)
    shutil.copy("stub/icpx", "stub/llvm-nm")
    (copy / "launched-compiler").unlink()
    (copy / "launched-compiler").symlink_to(Path("stub/icpx").resolve())
    return str(copy / "bin/icpx")


def own_time(launcher):
    plain = ["-O2", "-c", "a.cpp", "-o", "a.o"]
    steps = [plain, ["--portability"], ["-fsycl-link", "-o", "b.o"]]
    for title, words, alone in ("without SYCL", plain, 1), ("of SYCL", ["-fsycl", *plain], 3):
        stub = milliseconds([["stub/icpx", *step] for step in steps[:alone]], 200)
        print(f"a compile {title}: {milliseconds([[launcher, *words]], 200) - stub:.2f} ms")
    Path("objects").mkdir()
    names = [f"objects/source_file_{number:05}.cpp.o" for number in range(30000)]
    for name in names:
        os.link("finished.o", name)
    for count in 500, 5000, 30000:
        Path("objects.rsp").write_text(" ".join(names[:count]))
        words = ["-fsycl", "@objects.rsp", "-o", "app"]
        spent = milliseconds([[launcher, *words]], 5) - milliseconds([["stub/icpx", *words]], 5)
        print(f"a link of {count:,} objects: {spent:.0f} ms")


def main():
    oneapi = conda_prefix("oneapi-2025.3")
    made = urpack_json(*request("cmake", oneapi, "sm_80,sm_90"), "--prefix=apps")
    launcher, icpx = [made["launcher"], "-fsycl"], [oneapi / "bin/icpx", *made["flags"]]
    run("cc", "-DCHECKS=check_alone()", "-c", SAMPLE / "main.c")
    for title, compiler, name in ("icpx", icpx, "bundle"), ("the launcher", launcher, "finished"):
        compiling = cost(*compiler, "-O2", "-c", SAMPLE / "alone.cpp", "-o", f"{name}.o")
        linking = cost(*compiler, "-s", "main.o", f"{name}.o", "-o", name)
        print(
            f"{title}: compile {compiling.cpu:.2f} s, link {linking.cpu:.2f} s, object "
            f"{os.path.getsize(f'{name}.o'):,} bytes, program {os.path.getsize(name):,} bytes"
        )
    run(*icpx, "-fsycl-link", "-fPIC", "bundle.o", "-o", "images.o")
    own_time(with_stub(made["launcher"]))


if __name__ == "__main__":
    with scratch_directory():
        main()
