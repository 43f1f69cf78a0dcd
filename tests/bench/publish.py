"""Publishing and mirroring 1,000 packages against 100: half rpm, half deb, signed with RSA 4096."""

import shutil
import statistics
import tempfile
from pathlib import Path

from support import URPACK, libraries, urpack
from support.measure import cost
from support.sites import Keyring, Server, Site

COUNTS = (100, 1000)
ROUNDS = 3


def measure(site, packages, new_packages, source):
    """What each job costs, starting from nothing."""
    copy = site.path.with_name("copy")
    mirror = [URPACK, "mirror", source, copy, "--base-url=https://inside.example.org"]
    for path in (site.path, copy):
        shutil.rmtree(path, ignore_errors=True)
    return {
        "a new site": cost(*site.command(packages), env=site.keyring.env),
        "a new mirror": cost(*mirror, "--key", site.keyring.key),
        "adding two to the site": cost(*site.command(new_packages), env=site.keyring.env),
        "adding them to the mirror": cost(*mirror),
    }


def main(top, keyring):
    keyring.key = keyring.new_key("Benchmark <bench@example.org>", "rsa4096")
    library = libraries.adapter(top)
    for release in range(1, max(COUNTS) // 2 + 2):
        urpack(
            "pack",
            "--library",
            library,
            "--oneapi=2025.3",
            "--no-node-program",
            f"--release={release}",
            "--output",
            top / "new",
        )
        for count in COUNTS:
            if release <= count // 2:
                shutil.copytree(top / "new", top / str(count), dirs_exist_ok=True)
        if release <= max(COUNTS) // 2:
            shutil.rmtree(top / "new")

    site = Site(top / "site", keyring, "https://example.org")
    rounds = {count: [] for count in COUNTS}
    with Server(site.path) as server:
        for _ in range(ROUNDS):
            for count in COUNTS:
                rounds[count].append(measure(site, top / str(count), top / "new", server.url))
                assert len(list(top.glob("copy/packages/*.*"))) == count + 2

    print(f"{COUNTS[1]} packages against {COUNTS[0]}; at most 12 times; median of {ROUNDS}")
    for job in rounds[COUNTS[0]][0]:
        for figure in ("wall", "cpu", "megabytes"):
            small, large = (
                statistics.median(getattr(costs[job], figure) for costs in rounds[count])
                for count in COUNTS
            )
            print(f"{job}, {figure}: {large:.2f} against {small:.2f}, {large / small:.1f} times")


with tempfile.TemporaryDirectory() as scratch, Keyring() as ring:
    main(Path(scratch), ring)
