/*
 * A mend corrects one known fault of upstream's adapter, in the private copy that is compiled. Each
 * is a directory in src/adapter/mends, whose mend.conf is read here. docs/internals/mends.md has
 * the format.
 */
#pragma once

#include "lib/base/names.h"

/* Holds if the file has the pattern. Both are NULL where mend.conf has no such field. */
struct mend_test {
	const char *file;
	const char *pattern;
};

/* A paragraph after the first. Our own files are named as #include writes them: "adapter/...". */
struct mend_step {
	struct names backends; /* empty: all of the mend's */
	struct mend_test only_if, unless;

	const char *functions; /* our file that defines urpack::NAME::install() */
	struct names calls; /* the driver functions that it wraps; the source must call each */

	const char *file; /* upstream's, from the adapter's directory; the rest is about it */
	const char *find;
	unsigned places;
	const char *replace; /* NULL: the places are only checked */
	struct names includes; /* our files, included at the top */
};

struct mend {
	const char *name;
	const char *summary;
	bool speed_only;
	struct names backends;
	unsigned order;
	struct names needs; /* mends that come earlier */
	struct names former_names; /* of the mends that were folded into it */
	struct mend_test only_if; /* a source that fails this cannot have the fault */
	struct mend_test cured; /* a source that passes this has it no more */
	struct LIST_OF(struct mend_step) steps;
};

struct mends LIST_OF(struct mend);

/* Of all backends, in the order of applying. A faulty mend.conf is a bug, and aborts. */
struct mends mends_built_in(struct pool *pool);

/* Its name as C++ writes it: "lazy_start". */
const char *mend_namespace(struct pool *pool, const struct mend *mend);
