"""Programs for the real icpx to compile, and which GPUs a compiled one has code for."""

import re
import struct
from pathlib import Path

# A kernel in all but its headers, which take the compiler ten seconds.
TINY = """
template <class Name, class Work> [[clang::sycl_kernel]] void launch(const Work &work) { work(); }
int main(int count, char **) { launch<class tiny>([=] { volatile int kept = count; }); }
"""


def images_in(program):
    """For each fat binary in a program, its entries, as "ptx 80" and "elf 90"."""
    data, images = Path(program).read_bytes(), []
    for match in re.finditer(b"\x50\xed\x55\xba\x01\x00\x10\x00", data):
        at, entries = match.end() + 8, set()
        end = at + struct.unpack_from("<Q", data, match.end())[0]
        while at < end:
            kind, header, size, arch = struct.unpack_from("<HxxIQ12xI", data, at)
            entries.add(f"{'ptx' if kind == 1 else 'elf'} {arch}")
            at += header + size
        images.append(entries)
    return images


def amd_images_in(program):
    """The architectures of the AMD code objects in a program."""
    found = re.findall(rb"amdgcn-amd-amdhsa--(gfx[0-9a-f]+)", Path(program).read_bytes())
    return {arch.decode() for arch in found}


def has_spirv(program):
    return b"sycl-spir64\0" in Path(program).read_bytes()
