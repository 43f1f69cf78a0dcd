/* The headers and libraries that an adapter is compiled against: its vendor's, or UMF's. */
#pragma once

#include "lib/base/names.h"

/* A file or directory, and the name that the build knows it by. */
struct sdk_part {
	const char *name; /* "include/cuda.h" */
	const char *path;
};

struct sdk {
	const char *root; /* NULL: not found, or still to be downloaded */
	const char *version; /* may be NULL */
	struct LIST_OF(struct sdk_part) parts;
	struct names libraries; /* the paths of the parts in lib/ */
	bool system_headers; /* its headers lie loose in /usr/include */
	bool can_trace; /* it has the headers that --tracing needs */
};

/* The first part of a name stays. */
void sdk_add_header(struct pool *pool, struct sdk *sdk, const char *directory, const char *name);
void sdk_add_library(struct pool *pool, struct sdk *sdk, const char *name, const char *path);

/* In any of the prefix's usual library directories; NULL when it is in none. */
const char *sdk_find_library(struct pool *pool, const char *prefix, const char *name);

/* An SDK that is one library and some directories of headers. */
struct sdk_shape {
	const char *library;
	const char *landmark; /* a header, below include/ */
	const char *directories[3]; /* below include/; ends with NULL */
};

/* From the first of `roots` that has it; a root may be NULL. False when none has. */
bool sdk_find(struct pool *pool, const struct sdk_shape *shape, const char *const *roots,
	      size_t count, struct sdk *sdk);
