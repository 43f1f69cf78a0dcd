/*
 * Finds oneAPI runtimes. Read-only; results live in the pool.
 *
 * A runtime is a libsycl and the loader that it uses: the libur_loader.so.0 beside it if it needs
 * that, else libsycl itself, as from 2026.2. 'pip install mkl' brings a loader and no libsycl, so a
 * lone loader counts only in a oneAPI root or where the user names it.
 */
#pragma once

#include "lib/base/error.h"
#include "lib/model/backend.h"
#include "lib/oneapi/layout.h"
#include "lib/oneapi/places.h"

struct oneapi {
	enum oneapi_layout layout;
	const char *version; /* "2025.3"; NULL when nothing says, as in an open-source DPC++ */
	const char *root;
	const char *prefix; /* holds bin, include and the library directory */
	const char *library_directory;
	const char *libsycl; /* NULL beside a lone loader */
	const char *loader; /* libur_loader.so.0, or the same pointer as `libsycl` */
};

struct oneapis LIST_OF(struct oneapi);

/*
 * The runtimes at those places, each once; those of one root come oldest first. A place is a root,
 * one release's directory in it, a flat prefix, or any directory that holds a libsycl. All paths
 * are inside paths (host/sysroot.h).
 */
struct oneapis oneapi_search(struct pool *pool, const char *system_root, struct names places);

/* The runtimes at a place that the user named, where a lone loader counts too. */
struct oneapis oneapi_search_named(struct pool *pool, const char *system_root, const char *place);

/*
 * Every library directory at those places, runtime or not: its loader may be missing. Only a
 * versioned one has a version.
 */
struct oneapis oneapi_libdirs(struct pool *pool, const char *system_root, struct names places);

/* Where the layouts allow a library directory. It may not exist. */
struct oneapi_candidate {
	const char *root;
	const char *path; /* below the root; "" for the root itself */
	enum oneapi_layout layout;
	const char *release; /* that the path names, or NULL */
};

struct oneapi_candidates LIST_OF(struct oneapi_candidate);

/* Those at a place whose path has no links. With a `release`, a root's others are left out. */
struct oneapi_candidates oneapi_candidates_at(struct pool *pool, const char *system_root,
					      const char *place, const char *release);

const char *oneapi_candidate_path(struct pool *pool, const struct oneapi_candidate *candidate);

/* One entry of oneapi_libdirs(). */
struct oneapi oneapi_describe(struct pool *pool, const char *system_root,
			      const struct oneapi_candidate *candidate);

/* oneapi_search_named() on this machine. */
struct oneapis oneapi_find(struct pool *pool, const char *path);

/* The runtime that this environment has made active, or NULL. */
const struct oneapi *oneapi_active(struct pool *pool);

/* Whether pip or a tool like it installed the runtime, so that no rpm or deb can serve it. */
bool oneapi_is_from_pip(struct pool *pool, const char *system_root, const struct oneapi *oneapi);

/* The .dist-info directories of the wheels beside it whose names match a shell pattern. */
struct names oneapi_wheels(struct pool *pool, const char *system_root, const struct oneapi *oneapi,
			   const char *pattern);

/* That of one wheel, such as "intel_sycl_rt"; or NULL. */
const char *oneapi_wheel(struct pool *pool, const char *system_root, const struct oneapi *oneapi,
			 const char *name);

/* The name of the pip package that owns the runtime's adapter, or NULL. */
const char *oneapi_adapter_wheel(struct pool *pool, const char *system_root,
				 const struct oneapi *oneapi, const struct backend *backend);

/* Whether it has anybody's adapter. One that was placed for an earlier release does not count. */
bool oneapi_has_adapter(struct pool *pool, const char *system_root, const struct oneapi *oneapi,
			const struct backend *backend);

/* The directories that setvars.sh puts on LD_LIBRARY_PATH for it. */
struct names oneapi_library_path(struct pool *pool, const char *system_root,
				 const struct oneapi *oneapi);

/* Intel builds its libraries with the compiler of their release, which signs them. Else NULL. */
const char *oneapi_signature(struct pool *pool, const char *library);

/* The runtime's ur_api_funcs.def; NULL where its headers are not installed. */
const char *oneapi_function_file(struct pool *pool, const struct oneapi *oneapi);

/* Its UMF library, or NULL. `soname` and `version` ("1.0") narrow the search; each may be NULL. */
const char *oneapi_umf_library(struct pool *pool, const struct oneapi *oneapi, const char *soname,
			       const char *version);
