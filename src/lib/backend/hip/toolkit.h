/* Finds ROCm's device libraries, which are all that icpx needs of ROCm. */
#pragma once

#include "lib/backend/compiler.h"

/* A toolkit's `parts`. */
struct rocm_parts {
	const char *directory; /* of ocml.bc */
	struct names libraries; /* the file names in it */
};

struct toolkits rocm_find_toolkits(struct pool *pool, const char *system_root);

/* `path` is a ROCm, a conda prefix, or the libraries' own directory. */
MUST_CHECK bool rocm_read_toolkits(struct pool *pool, const char *path, struct toolkits *toolkits,
				   struct error *err);
