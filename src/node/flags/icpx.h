/* Intel's compiler. All paths are inside paths (host/sysroot.h). */
#pragma once

#include "lib/model/backend.h"
#include "lib/oneapi/search.h"

/* The compiler that came with a runtime, or NULL. */
const char *icpx_of(struct pool *pool, const char *system_root, const struct oneapi *oneapi);

/* The one on PATH, or NULL. For a launcher of ours, this is the compiler that it starts. */
const char *icpx_on_path(struct pool *pool);

/* The directory above its bin, which has its include and lib. */
const char *icpx_prefix(struct pool *pool, const char *system_root, const char *icpx);

/* Fails for a compiler that came without its library for the backend's devices. */
MUST_CHECK bool icpx_check(const char *system_root, const char *icpx, const struct backend *backend,
			   struct error *err);

/* Fails if the compiler says that it does not know an architecture of the backend's triple. */
MUST_CHECK bool icpx_check_arch(const char *icpx, const struct backend *backend, const char *arch,
				struct error *err);
