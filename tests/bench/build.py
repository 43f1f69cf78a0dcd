"""From a source in hand to both packages, against a baseline and against a second run.

SOURCE, CUDA and UMF name the inputs; the default is the sample, which is too small to show much.
BASELINE is a shell command to compare with; the default is urpack's own --no-unity.
"""

import os
from pathlib import Path

from support import TOP, URPACK, run
from support.measure import cost, scratch_directory
from support.sample import NO_MENDS, SAMPLE


def given(name, otherwise):
    return Path(os.environ.get(name) or otherwise).absolute()


def main():
    kit = TOP / "build/bench-kit"
    run(TOP / "tests/sample/make-kit", kit)
    build = [
        URPACK,
        "build",
        "--oneapi",
        "2025.3",
        "--tracing",
        "off",
        "--source",
        given("SOURCE", SAMPLE),
        "--cuda",
        given("CUDA", kit / "cuda"),
        "--umf",
        given("UMF", kit / "umf"),
        *(NO_MENDS if given("SOURCE", SAMPLE) == SAMPLE else []),
    ]
    command = os.environ.get("BASELINE")
    with scratch_directory():
        baseline = (
            cost("sh", "-c", command) if command else cost(*build, "--no-unity", "--cache", "plain")
        )
        first = cost(*build, "--cache", "cache")
        second = cost(*build, "--cache", "cache")
    print(
        f"baseline ({'BASELINE' if command else '--no-unity'}, {len(os.sched_getaffinity(0))} processors): {baseline}"
    )
    print(
        f"first run: {first}; {baseline.cpu / first.cpu:.1f} times less CPU, "
        f"{baseline.wall / first.wall:.1f} times less wall time"
    )
    print(
        f"second run: {second}; {first.wall / second.wall:.0f} times faster, {second.megabytes:.0f} MB"
    )


main()
