/* Drives upstream's CMake, with src/urpack/builder/compile/recipe, for the adapter alone. */
#pragma once

#include "urpack/builder/compile/guard.h"
#include "urpack/builder/mends/mending.h"
#include "urpack/builder/toolchain/toolchain.h"

struct cmake_job {
	const char *name; /* of the package */
	const struct backend *backend;
	const char *source_tree;
	struct guard_job guard;
	const struct mending *mending;
	const struct tools *tools;
	const struct sdk *vendor;
	const struct sdk *umf;
	const char *search_path; /* the library's DT_RPATH */
	const char *hwloc; /* a soname for it to need, or NULL */
	bool tracing;
	bool unity;
	bool debug_symbols;
	unsigned jobs;
	const char *log;
	bool live_progress; /* on one line that is redrawn, else a line for each step */
};

/* CMake and make cannot be trusted with every character that a path may hold. */
MUST_CHECK bool cmake_check_directory(const char *directory, struct error *err);

/* All that decides the library's bytes, apart from the source and the two SDKs. */
struct names cmake_fingerprint(struct pool *pool, const struct cmake_job *job);

/*
 * Builds in the empty directory `work`, and moves the stripped library, and "debug" where asked
 * for, to the new directory `output`. *unity says whether the unity build succeeded.
 */
MUST_CHECK bool cmake_build(struct pool *pool, const struct cmake_job *job, const char *work,
			    const char *output, bool *unity, struct error *err);
