"""fetch_runtime.py VERSION DIRECTORY: the files of Intel's SYCL runtime that the tests use.

They lie as `pip install --prefix DIRECTORY intel-sycl-rt==VERSION` would put them, in a tenth of
the space. scripts/setup runs this for each line of tests/pypi-runtimes.
"""

import fnmatch
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

WANTED = """
    include/* lib/cmake/umf/* lib/*.bc lib/libsycl.so lib/libsycl.so.*[0-9] lib/libur_loader.so*
    lib/libur_adapter_opencl.so* lib/libumf.so* lib/libhwloc.so* lib/libimf.so lib/libsvml.so
    lib/libirng.so lib/libintlc.so*
""".split()


def unpack(wheel, prefix):
    """A wheel has a whole copy of a library under each of its names. Here they are hard links."""
    written = {}
    for member in wheel.infolist():
        name = member.filename.partition(".data/data/")[2]
        if member.is_dir() or not any(fnmatch.fnmatch(name, pattern) for pattern in WANTED):
            continue
        target = prefix / name
        target.parent.mkdir(parents=True, exist_ok=True)
        content = (member.CRC, member.file_size)
        if ".so" in name and content in written:
            os.link(written[content], target)
        else:
            target.write_bytes(wheel.read(member))
            target.chmod(0o755 if ".so" in name else 0o644)
            written[content] = target


def main(version, prefix):
    with tempfile.TemporaryDirectory() as wheels:
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-cache-dir"]
        download += ["--only-binary", ":all:", "--dest", wheels, f"intel-sycl-rt=={version}"]
        if subprocess.run(download).returncode:
            sys.exit(1)
        for path in Path(wheels).glob("*.whl"):
            with zipfile.ZipFile(path) as wheel:
                unpack(wheel, Path(prefix))


if __name__ == "__main__":
    main(*sys.argv[1:])
