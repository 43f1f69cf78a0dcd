#include "lib/host/toolkit_search.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/system.h"

static const char *find_header(struct pool *pool, const char *root, const char *machine,
			       const char *name)
{
	const char *header =
		path_find(pool, root, text_format(pool, "include/%s", name),
			  text_format(pool, "targets/%s-linux/include/%s", machine, name),
			  text_format(pool, "targets/*/include/%s", name),
			  text_format(pool, "extras/CUPTI/include/%s", name), NULL);

	return header ? path_parent(pool, header) : NULL;
}

static const char *find_stub(struct pool *pool, const char *root, const char *machine,
			     const char *name)
{
	return path_find(pool, root, text_format(pool, "lib*/stubs/%s", name),
			 text_format(pool, "targets/%s-linux/lib/stubs/%s", machine, name),
			 text_format(pool, "targets/*/lib/stubs/%s", name),
			 text_format(pool, "lib/%s-linux-gnu/stubs/%s", machine, name),
			 text_format(pool, "lib/%s-linux-gnu/%s", machine, name), NULL);
}

static bool read_version(struct pool *pool, struct cuda *cuda, struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	const char *path = path_join(pool, cuda->include, "cuda.h");
	const char *header = file_text(&scratch, path);
	const char *digits =
		header ? text_capture(pool, header, "#[ \t]*define CUDA_VERSION[ \t]+([0-9]{4,6})")
		       : NULL;

	if (!digits)
		return fail(err, "reinstall the CUDA headers", "no CUDA_VERSION in %s", path);

	long number = strtol(digits, NULL, 10);

	cuda->version = text_format(pool, "%ld.%ld", number / 1000, number % 1000 / 10);
	return true;
}

bool cuda_probe(struct pool *pool, const char *root, struct cuda *cuda, struct error *err)
{
	const char *machine = system_machine(pool);

	root = path_absolute(pool, root);
	*cuda = (struct cuda){
		.root = root,
		.include = find_header(pool, root, machine, "cuda.h"),
		.nvml_include = find_header(pool, root, machine, "nvml.h"),
		.driver_stub = find_stub(pool, root, machine, "libcuda.so"),
		.nvml_stub = find_stub(pool, root, machine, "libnvidia-ml.so"),
	};
	if (!cuda->include)
		return fail(err,
			    "name a directory that has include/cuda.h, such as /usr/local/cuda",
			    "no CUDA toolkit in %s", root);
	if (path_find(pool, cuda->include, "crt/host_defines.h", NULL))
		cuda->cupti_include = find_header(pool, root, machine, "cupti.h");
	return read_version(pool, cuda, err);
}

static void add_root(struct pool *pool, struct names *roots, const char *path)
{
	const char *real = path && *path ? path_real(pool, path) : NULL;

	if (real)
		names_add_once(pool, roots, real);
}

static void add_matches(struct pool *pool, struct names *roots, const char *top,
			const char *pattern)
{
	struct names found = top && *top ? path_glob(pool, top, pattern) : (struct names){ 0 };

	FOR_EACH(root, found)
		add_root(pool, roots, *root);
}

/* The HPC SDK keeps toolkits in SDK/Linux_ARCH/RELEASE/cuda/VERSION, and nvcc in compilers/bin. */
static void add_with_sdk(struct pool *pool, struct names *roots, const char *path)
{
	add_root(pool, roots, path);
	add_matches(pool, roots, path, "cuda/[1-9]*.*");
	add_matches(pool, roots, path, "Linux_*/*/cuda/[1-9]*.*");
	if (path && text_equal(path_name(path), "compilers"))
		add_matches(pool, roots, path, "../cuda/[1-9]*.*");
}

/* From CUDA 13, NVIDIA's wheels share one tree. Those of CUDA 12 have no fatbinary. */
static void add_wheels(struct pool *pool, struct names *roots, const char *environment)
{
	add_matches(pool, roots, environment, "lib/python3*/site-packages/nvidia/cu[1-9][0-9]");
}

struct names cuda_roots_in(struct pool *pool, const char *path)
{
	struct names roots = { 0 };

	add_with_sdk(pool, &roots, path);
	add_wheels(pool, &roots, path);
	return roots;
}

static void add_from_environment(struct pool *pool, struct names *roots)
{
	static const char *const variables[] = {
		"CUDAToolkit_ROOT", "CUDA_HOME",       "CUDA_PATH",  "CUDA_ROOT",
		"CUDATOOLKIT_HOME", "NVHPC_CUDA_HOME", "NVHPC_ROOT", "CONDA_PREFIX",
	};
	static const char *const programs[] = { "nvcc", "ptxas" };

	for (size_t i = 0; i < COUNT(variables); i++)
		add_with_sdk(pool, roots, getenv(variables[i]));
	for (size_t i = 0; i < COUNT(programs); i++) {
		const char *program = path_program(pool, programs[i]);
		const char *real = program ? path_real(pool, program) : NULL;

		if (real)
			add_with_sdk(pool, roots, path_parent(pool, path_parent(pool, real)));
	}
}

struct names cuda_roots(struct pool *pool, const char *system_root)
{
	static const char *const places[] = {
		"usr/local/cuda",
		"usr/local/cuda-*",
		"opt/cuda",
		"usr/lib/cuda",
		"usr",
		"opt/cuda-*",
		"opt/nvidia/hpc_sdk/Linux_*/*/cuda/[1-9]*.*",
	};
	struct names roots = { 0 };

	if (!system_root)
		add_from_environment(pool, &roots);
	for (size_t i = 0; i < COUNT(places); i++)
		add_matches(pool, &roots, system_root ? system_root : "/", places[i]);
	/* Last, since wheels often come unasked, with a package such as PyTorch. */
	if (!system_root) {
		add_wheels(pool, &roots, getenv("VIRTUAL_ENV"));
		add_wheels(pool, &roots, getenv("CONDA_PREFIX"));
	}
	return roots;
}
