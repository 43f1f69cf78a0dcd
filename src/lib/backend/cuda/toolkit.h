/* The parts of a CUDA toolkit that icpx compiles with. */
#pragma once

#include "lib/backend/compiler.h"

/* A toolkit's `parts`. Each but `include` is NULL where it is missing. */
struct cuda_parts {
	const char *include;
	const char *ptxas;
	const char *fatbinary;
	const char *nvlink;
	const char *libdevice; /* the directory of libdevice.10.bc */
};

struct toolkits cuda_find_toolkits(struct pool *pool, const char *system_root);

MUST_CHECK bool cuda_read_toolkits(struct pool *pool, const char *path, struct toolkits *toolkits,
				   struct error *err);
