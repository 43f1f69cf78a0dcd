"""demo.py URPACK WORK OUTPUT [OPTION...]: what `make demo` runs.

It builds the sample adapter with every mend. The mends compile against Intel's and NVIDIA's
headers, which pip fetches once into WORK. Without those it builds the small sample, with no mend.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from assemble import SAMPLE, assemble, list_tables

HERE = Path(__file__).parent
RELEASE = json.loads((HERE / "../../manifests/manifest.json").read_text())["releases"]["2025.3"]
WHEELS = """
    intel-sycl-rt==2025.3.2 umf==1.0.3
    nvidia-cuda-runtime-cu12==12.4.127 nvidia-nvml-dev-cu12==12.4.127
""".split()
WANTED = r"/(include/(cuda\.h|nvml\.h|umf.*\.h|ur_api\.h|ur_api_funcs\.def)|lib/libumf\.so\.1)$"

# No such oneAPI exists, so a package of the demo can never reach a real one.
MANIFEST = {
    "items": [{"backend": "cuda", "oneapi_version": "1999.0"}],
    "releases": {
        "1999.0": {
            "umf": {"soname": "libumf.so.1"},
            "tables": RELEASE["tables"],
            "slots": RELEASE["slots"],
        }
    },
    "package": {"name": "urpack-demo-not-a-real-adapter", "oneapi_roots": ["/opt/urpack-demo"]},
}


def make_stub(header, prefix, library):
    """A library with each name of the header that starts so, for the linker alone."""
    names = sorted(set(re.findall(rf"\b{prefix}[A-Z]\w+", header.read_text(errors="replace"))))
    library.parent.mkdir(exist_ok=True)
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-Wl,-soname,{library.name}.1", "-o", library, "-xc", "-"],
        input="".join(f"char {name};\n" for name in names).encode(),
        check=True,
    )


def fetch_headers(sdk):
    """Makes `sdk` one prefix for CUDA, UMF and the runtime's API. Gives pip's complaint, if any."""
    with tempfile.TemporaryDirectory(dir=sdk.parent) as scratch:
        print("demo: asking pip for Intel's and NVIDIA's headers", file=sys.stderr)
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
        result = subprocess.run(
            [*pip, "--retries", "1", "--dest", scratch, *WHEELS],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        if result.returncode:
            return result.stderr.decode().strip().rpartition("\n")[2] or "pip failed"
        draft = Path(scratch, "sdk")
        for path in Path(scratch).glob("*.whl"):
            with zipfile.ZipFile(path) as wheel:
                for found in filter(None, (re.search(WANTED, name) for name in wheel.namelist())):
                    (draft / found[1]).parent.mkdir(parents=True, exist_ok=True)
                    (draft / found[1]).write_bytes(wheel.read(found.string))
        make_stub(draft / "include/cuda.h", "cu", draft / "lib/stubs/libcuda.so")
        make_stub(draft / "include/nvml.h", "nvml", draft / "lib/stubs/libnvidia-ml.so")
        draft.rename(sdk)
    return None


def choose_inputs(work):
    """The options that name the source and the SDKs."""
    sdk, source = work / "sdk", work / "source"
    complaint = None if sdk.exists() else fetch_headers(sdk)
    if complaint:
        print(
            f"demo: {complaint}\ndemo: so this is the small sample, with no mend", file=sys.stderr
        )
        subprocess.run([HERE / "make-kit", work], check=True)
        kit = ["--cuda", work / "cuda", "--umf", work / "umf"]
        return ["--source", SAMPLE, *kit, "--no-mend", "all"]
    shutil.rmtree(source, ignore_errors=True)
    tables = list_tables(sdk / "include/ur_api_funcs.def", RELEASE["tables"])
    assemble(source, sdk / "include/ur_api.h", tables)
    return ["--source", source, "--cuda", sdk, "--umf", sdk]


def main(urpack, work, output, *options):
    work = Path(work)
    os.makedirs(work, exist_ok=True)
    (work / "manifest.json").write_text(json.dumps(MANIFEST))
    build = [urpack, "build", "--manifest", work / "manifest.json", "--cache", work / "cache"]
    build += [*choose_inputs(work), "--no-node-program", "--output", output, "--json", *options]
    result = subprocess.run(build, stdout=subprocess.PIPE)
    if result.returncode:
        sys.exit(result.returncode)

    made = json.loads(result.stdout)
    if "provenance" not in made["items"][0]:
        print("\nThat was a dry run. The demo would make:")
    else:
        mends = len(made["items"][0]["provenance"]["source"]["mends"])
        print(f"\nThe demo worked. It built a sample adapter with {mends} mends, and made:")
    for file in made["files"]:
        print(f"  {file['path']}")
    print("They serve no real oneAPI. Next, 'make packages' builds the real adapter into dist/.")


if __name__ == "__main__":
    main(*sys.argv[1:])
