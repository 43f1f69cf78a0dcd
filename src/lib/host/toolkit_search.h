/* Finds CUDA toolkits. Read-only; results live in the pool. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

/* A toolkit is whatever has cuda.h. Each other part is NULL where it is missing. */
struct cuda {
	const char *root;
	const char *version; /* "12.4" */
	const char *include; /* the directory of cuda.h */
	const char *nvml_include;
	const char *cupti_include; /* only when the headers that cupti.h needs are there too */
	const char *driver_stub; /* libcuda.so */
	const char *nvml_stub; /* libnvidia-ml.so */
};

/* Knows NVIDIA's installer and archives, conda's prefix and Debian's /usr. */
MUST_CHECK bool cuda_probe(struct pool *pool, const char *root, struct cuda *cuda,
			   struct error *err);

/* `path`, and the toolkits in it if it is part of an HPC SDK or a Python environment. */
struct names cuda_roots_in(struct pool *pool, const char *path);

/*
 * Where toolkits may be, most wanted first: what the environment names, nvcc's and ptxas's own,
 * then the usual places. Below a `system_root` other than NULL the environment does not count.
 */
struct names cuda_roots(struct pool *pool, const char *system_root);
