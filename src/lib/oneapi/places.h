/*
 * The one list of places in which oneAPI is looked for. Paths are inside paths
 * (host/sysroot.h), and live in the pool.
 */
#pragma once

#include "lib/base/names.h"

#define ONEAPI_ROOTS_FILE "/etc/oneapi-ur/roots"
#define ONEAPI_DEFAULT_ROOT "/opt/intel/oneapi"
/* Written by the installer into its --prefix, and beside the oneapi-ur that it places. */
#define ONEAPI_ROOT_RECORD "oneapi-root"

struct roots_file {
	struct names roots;
	struct names
		problems; /* a sentence for each line that was ignored, or for the whole file */
	bool unreadable; /* it is there, and none of its roots is known */
};

/* All is empty where there is no such file. */
struct roots_file oneapi_roots_file(struct pool *pool, const char *system_root);

/*
 * Where to look, best first: what the environment leads to, the user's home, `configured`, the
 * lines of the roots file, and Intel's default. Below a `system_root` other than NULL, the
 * environment and the home do not count.
 */
struct names oneapi_places(struct pool *pool, const char *system_root, struct names configured);

/* The prefixes that the environment has made active, best first. Some may hold no runtime. */
struct names oneapi_active_places(struct pool *pool);

/* The directory above the running program's bin, or NULL. */
const char *oneapi_program_prefix(struct pool *pool);

/* The root that the running oneapi-ur was installed for, or NULL. */
const char *oneapi_place_of_program(struct pool *pool);

/* The root of a file in a runtime's library directory; NULL when `file` is NULL or gone. */
const char *oneapi_place_of_file(struct pool *pool, const char *system_root, const char *file);

/* The first file of that name on LD_LIBRARY_PATH, or NULL. */
const char *oneapi_on_library_path(struct pool *pool, const char *name);
