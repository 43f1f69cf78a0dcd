"""Runs libFuzzer targets from seeds that we make here: run.py SECONDS SEED TARGET..."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import TOP, libraries, run, urpack, urpack_json, write_json
from support.icpx_programs import seed_program  # noqa: F401


def seed_manifest(corpus):
    for name in (
        "manifests/manifest.json",
        "tests/fixtures/manifest-1-additions.json",
        "tests/fixtures/manifest-1.json",
    ):
        shutil.copy(TOP / name, corpus)


def seed_elf(corpus):
    (corpus / "map").write_text("SEED_1 { global: *; };")
    small = "-Wl,-z,noseparate-code,-z,max-page-size=16,-z,norelro"
    libraries.adapter(corpus, flags=[small, f"-Wl,-rpath,$ORIGIN,--version-script={corpus}/map"])
    (corpus / "guard").write_text(
        "urpack-interface-1 2025.3 known Adapter=urAdapterGet GraphExp=urA,+urB,+,-,_,urC\0"
    )


def seed_package(corpus):
    urpack(
        "pack",
        "--oneapi",
        "2025.3",
        "--library",
        libraries.adapter(corpus),
        "--output",
        corpus,
        "--format",
        "rpm,deb,sh,tar,whl",
    )


def seed_records(corpus):
    shutil.copy(TOP / "tests/fixtures/receipt/format-1", corpus)
    library = libraries.adapter(corpus.parent)
    report = urpack_json("audit", "--oneapi", "2025.3", library)
    write_json(corpus / "provenance", report["provenance"])
    (corpus / "address").write_text("https://user:word@host.example:8443/repo/@hpc/x?a=b#c")


def fuzz(target, seconds, seed):
    said = run(
        target,
        f"-max_total_time={seconds}",
        f"-seed={seed}",
        "-timeout=20",
        "-close_fd_mask=2",
        f"-artifact_prefix={target}-",
        target.with_suffix(".corpus"),
        timeout=None,
    ).stderr
    print(f"{target.name}: {re.search('Done .*', said)[0]}, no failure", flush=True)


def main(seconds, seed, *targets):
    targets = list(map(Path, targets))
    for target in targets:
        corpus = target.with_suffix(".corpus")
        corpus.mkdir(exist_ok=True)
        globals()[f"seed_{target.name}"](corpus)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda target: fuzz(target, seconds, seed), targets))


main(*sys.argv[1:])
