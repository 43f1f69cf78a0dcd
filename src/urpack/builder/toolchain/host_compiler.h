/* The host's compilers, as a distribution, a module, Spack or a conda environment sets them. */
#pragma once

#include "lib/backend/builder.h"

struct compilers {
	/* Commands as CMake takes them: a path, and any words that $CC or $CXX has after it. */
	const char *cc;
	const char *cxx;
	const char *version; /* the first line of --version */
	bool own_libstdcxx; /* not the system's, so nodes may lack it: it is linked in */
};

/* Adds to `needs` what is missing or too old. */
struct compilers host_compiler_find(struct pool *pool, struct needs *needs);
