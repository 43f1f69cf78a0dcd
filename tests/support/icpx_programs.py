"""Small programs with device images, linked by Intel's real icpx."""

import shutil

from support import conda_prefix, run, urpack

# With no SYCL header, it compiles in a second.
KERNEL = """
template <class name, class body> __attribute__((sycl_kernel)) void launch(const body &run) { run(); }
int main() { static int value; int *at = &value; launch<class store>([=] { *at = 1; }); }
"""


def link_program(output, archs, *options, cuda="cuda-12.4", source=KERNEL):
    prefix = conda_prefix("oneapi-2025.3")
    env = {"PATH": f"/usr/bin:/bin:{prefix}/bin", "XDG_DATA_HOME": output.parent}
    toolkits = ["--cuda", conda_prefix(cuda), "--rocm", conda_prefix("rocm-6.4")]
    flags = urpack("flags", "--arch", archs, *toolkits, env=env).stdout.split()
    file = output.with_suffix(".cpp")
    file.write_text(source)
    run(prefix / "bin/icpx", *flags, *options, file, "-o", output, env=env)
    return output


def seed_program(corpus):
    """For tests/fuzz/program.c: two whole files, and each image of the first by itself."""
    work, archs = corpus.resolve().with_suffix(".work"), "sm_80,sm_90,gfx90a,spir64"
    work.mkdir(exist_ok=True)
    plain = link_program(work / "plain", archs, "-s")
    packed = link_program(work / "packed", archs, "-s", "-shared", "-fPIC", "--offload-compress")
    for target in "nvptx64", "amdgcn":
        section = f"--only-section=__CLANG_OFFLOAD_BUNDLE__sycl-{target}"
        run("objcopy", "--output-target=binary", section, plain, corpus / target)
    for path in plain, packed:
        shutil.copy(path, corpus)
