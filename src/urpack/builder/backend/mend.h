/*
 * A mend corrects one known fault of upstream's adapter, in the private copy that is compiled. This
 * describes one; src/urpack/builder/source/mending.c applies it, wholly or not at all.
 *
 * A mend has functions, edits, or both. Functions wrap whole operations and driver calls
 * (src/adapter/mends/mend.hpp says how). Edits are for what lies inside upstream's functions.
 */
#pragma once

#include <stdbool.h>

struct mend_edit {
	const char *file; /* in the adapter's directory */
	const char *place; /* a POSIX extended expression, which must match exactly once */
	const char *text; /* takes its place; \0 is the match, and \1 to \9 are its groups */
	bool every; /* the place may occur several times */
};

struct mend {
	const char *name; /* for --no-mend and the provenance */
	const char *summary; /* for the changelog */

	/* The rest may be zero. Each array ends with a zero entry. */
	const char *functions; /* the embedded C++ file that installs them */
	const char *calls[24]; /* the driver functions that they wrap; the source must call each */
	const char *last_release; /* newer ones are not known to suit it */
	const char *api; /* an expression: only a source whose ur_api.h has it can have the fault */

	struct mend_edit edits[8];
	const char *code[3]; /* embedded C++ files, which each edited file includes */

	const char *file; /* where the next two are sought, if not in the first edit's file */
	const char *feature; /* a source without this cannot have the fault */
	const char *cured; /* a source with this has it no more */
};

/* In the order in which they are applied. Each ends with NULL. */
extern const struct mend *const cuda_mends[], *const hip_mends[];
