/* All paths are inside paths (host/sysroot.h). Results live in the pool. */
#pragma once

#include "lib/host/linker.h"

#define PRELOAD_FILE "/etc/ld.so.preload"

/* What a program's environment tells the linker and the loader. */
struct surroundings {
	struct linker linker;
	struct names preloads; /* LD_PRELOAD */
	struct names machine_preloads; /* PRELOAD_FILE */
	const char *search_path; /* UR_ADAPTERS_SEARCH_PATH, or NULL */
	const char *force_load; /* UR_ADAPTERS_FORCE_LOAD, or NULL */
};

/* An image, below a `root` other than NULL, has no variables. `library_path` may be NULL. */
struct surroundings surroundings_read(struct pool *pool, const char *root,
				      const char *library_path);

/*
 * The same without the runtime that they lead to. The adapters that they name, whose soname is
 * `adapter`, go too unless that is NULL.
 */
struct surroundings surroundings_without_runtime(struct pool *pool, const struct surroundings *ours,
						 const char *adapter);
