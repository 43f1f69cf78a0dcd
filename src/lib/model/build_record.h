/*
 * Each adapter says which urpack built it, and which mends it lacks, in one line of text inside the
 * library. The answer thus travels with the file, however that was installed or copied:
 *
 *   urpack-build-1 VERSION MEND=results MEND=speed ...
 */
#pragma once

#include "lib/base/names.h"

struct build_record {
	const char *urpack; /* its version; NULL for a library that has no record */
	/* The mends that the source needed and did not get, by what they correct. */
	struct names lacks_for_results;
	struct names lacks_for_speed;
};

/* The line for an adapter that this urpack builds. It needs no escaping in a C string. */
const char *build_record_text(struct pool *pool, struct names lacks_for_results,
			      struct names lacks_for_speed);

/* Safe on any bytes. Each string is one plain word. */
struct build_record build_record_find(struct pool *pool, struct bytes library);
