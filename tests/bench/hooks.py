#!/usr/bin/python3
"""Times a package's hooks against those of urpack 0.2.0, which were shell scripts.

    tests/bench/hooks.py [OLD.deb NEW.deb]

Both packages are for oneAPI 2025.3, and work on Intel's real runtime. Without arguments, the old
one is the tests' fixture, and the new one holds a made-up library that is as small.
"""

import shutil
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import TOP, run
from support.libraries import adapter
from support.measure import scratch_directory
from support.packages import pack
from support.placement import LIB, SONAME, real_versioned
from support.roots import ONEAPI

RUNS = 15
STEPS = {
    "install": ("postinst", "configure"),
    "trigger, all in place": ("postinst", "triggered"),
    "removal": ("postrm", "remove"),
}


def unpack(package, directory):
    directory.mkdir()
    run("dpkg-deb", "--raw-extract", package, directory / "files")
    real_versioned(directory / "image" / ONEAPI)
    return directory


def life_cycle(directory):
    """The milliseconds of each step."""
    image, times = directory / "image", []
    shutil.copytree(directory / "files/usr", image / "usr")
    for script, argument in STEPS.values():
        if script == "postrm":
            shutil.rmtree(image / "usr")
        start = time.perf_counter()
        run("sh", directory / "files/DEBIAN" / script, argument, env={"DPKG_ROOT": image})
        times.append((time.perf_counter() - start) * 1000)
        assert (image / LIB / SONAME).exists() == (script == "postinst")
    return times


def main(packages):
    with scratch_directory() as top:
        packages = packages or list((TOP / "tests/fixtures/packages-3").glob("*.deb"))
        old = unpack(packages[0], top / "old")
        new = unpack(packages[1] if packages[1:] else pack(adapter("built"))["deb"], top / "new")
        rounds = [(life_cycle(old), life_cycle(new)) for _ in range(RUNS)]
    for index, step in enumerate(STEPS):
        before, after = (statistics.median(each[side][index] for each in rounds) for side in (0, 1))
        print(
            f"{step:22} 0.2.0: {before:6.1f} ms  now: {after:5.1f} ms  ratio: {after / before:.2f}"
        )


if __name__ == "__main__":
    main([Path(argument).resolve() for argument in sys.argv[1:]])
