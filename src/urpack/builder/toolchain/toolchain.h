/* The programs that a build runs, the downloads that stand in for missing ones, and their check. */
#pragma once

#include "urpack/builder/plan.h"

struct compilers {
	/* Commands as CMake takes them: a path, and any words that $CC or $CXX has after it. */
	const char *cc;
	const char *cxx;
	const char *version; /* the first line of --version */
	bool own_libstdcxx; /* not the system's, so nodes may lack it: it is linked in */
};

struct tools {
	const char *cmake;
	const char *cmake_version;
	const char *ninja; /* NULL: make */
	const char *python;
	struct compilers compilers;
	const char *portable_prefix; /* of the conda compiler, or NULL */
};

/*
 * Fails with one message for all that this machine lacks. The compilers are the host's, if any plan
 * wants those; tools_use_conda() replaces them.
 */
MUST_CHECK bool prerequisites_check(struct pool *pool, const struct build_options *options,
				    struct plans plans, struct tools *tools, struct error *err);

MUST_CHECK bool tools_use_conda(struct pool *pool, const char *prefix, struct tools *tools,
				struct error *err);

/* The entry's tree is a prefix with include/ and lib/. The request lives in the pool. */
struct cache_request pinned_request(struct pool *pool, const struct sdk_download *download);

struct sdk_download pinned_compiler(const struct manifest *manifest);
