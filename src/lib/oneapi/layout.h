/*
 * The one table of where a oneAPI root keeps things. Paths are relative to the root, and live in
 * the pool.
 */
#pragma once

#include "lib/base/names.h"

#define LOADER_NAME "libur_loader.so.0"

/* A libsycl's soname is the stem and a number. Those before the first number load no adapters. */
#define LIBSYCL_STEM "libsycl.so."
#define LIBSYCL_FIRST_NUMBER "8"

/* The directory of a root that holds one prefix for each release, and the name of such a prefix. */
#define LAYOUT_RELEASES "compiler"
#define LAYOUT_RELEASE_NAME "^[0-9]{4}\\.[0-9]{1,2}$"
/* The link among them that setvars.sh follows. */
#define LAYOUT_LATEST LAYOUT_RELEASES "/latest"
#define LAYOUT_REDIST "redist"

/* In place of a version: the path is then a pattern. */
#define LAYOUT_ANY_VERSION "[0-9]*"

enum oneapi_layout {
	ONEAPI_VERSIONED, /* ROOT/compiler/YYYY.N/lib */
	ONEAPI_REDIST, /* ROOT/redist/lib, replaced in place on upgrade */
	ONEAPI_FLAT, /* ROOT/lib or ROOT itself: conda, a venv, an open-source DPC++ */
};

/* "versioned", "redist" or "flat" */
const char *layout_name(enum oneapi_layout layout);

/* A directory that may hold a runtime. */
struct layout_libdir {
	enum oneapi_layout layout;
	const char *path;
};

struct layout_libdirs LIST_OF(struct layout_libdir);

/* All that may hold this release, in the order of the search. */
struct layout_libdirs layout_libdirs(struct pool *pool, const char *release);

/* "compiler/2025.3/lib" */
const char *layout_versioned_libdir(struct pool *pool, const char *release);

/* "2025.3/lib": in Intel's unified layout, it has a link for each library of that libdir. */
const char *layout_unified_libdir(struct pool *pool, const char *release);

/* "../../compiler/2025.3/lib": the directory that those links name. */
const char *layout_unified_target(struct pool *pool, const char *release);

/* What a runtime needs from other parts of its root, unless that is flat. */
enum layout_component {
	COMPONENT_UMF,
	COMPONENT_TCM, /* has UMF's hwloc */
	COMPONENT_COUNT
};

/* The start of the soname of hwloc, which UMF needs. */
#define HWLOC_STEM "libhwloc.so."

/* "umf/1.0/lib" */
const char *layout_component_libdir(struct pool *pool, enum layout_component component,
				    const char *version);

/*
 * The adapter's DT_RPATH: its own directory, then UMF and hwloc as seen from compiler/RELEASE/lib.
 * `umf_version` may be NULL.
 */
const char *layout_search_path(struct pool *pool, const char *release, const char *umf_version);

/* The libsycl.so.N with the highest N in a directory, or NULL. Inside paths (host/sysroot.h). */
const char *layout_libsycl(struct pool *pool, const char *system_root, const char *directory);

/* The parent of a directory named lib or lib64. Any other directory is its own prefix. */
const char *layout_prefix_of(struct pool *pool, const char *libdir);

/* ROOT for ROOT/compiler/YYYY.N, and any other path as it is. It looks at the text alone. */
const char *layout_root_of(struct pool *pool, const char *path);
