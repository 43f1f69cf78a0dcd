/*
 * release.json: what one release of a package says of itself. A site keeps it in its listing, from
 * which the next build learns whether anything changed, and what. All of it lives in the pool.
 */
#pragma once

#include <time.h>

#include "lib/base/json.h"

struct release_record {
	const char *name; /* "oneapi-ur-cuda-2025.3" */
	const char *version; /* "2025.3" */
	const char *release; /* "2.el8" */
	const char *arch; /* "x86_64" */
	const char *glibc; /* the least, or NULL */
	const char *fingerprint; /* of all that makes a new release worth publishing */
	const char *library; /* its SHA-256 */
	time_t time; /* of its files */
	time_t date; /* of its changelog entry */
	struct names changes; /* the lines of that entry */
	struct names notes; /* the manifest's changelog so far, each as "YYYY-MM-DD: text" */
	json_t *facts; /* a subject, such as "the source" -> its changelog line */
};

struct release_records LIST_OF(struct release_record);

const char *record_write(struct pool *pool, const struct release_record *record);

/* False for NULL, and for anything else that is not a whole record of a known format. */
MUST_CHECK bool record_read(struct pool *pool, const json_t *object, struct release_record *record);

/* "2025.3-2.el8" */
const char *record_full_version(struct pool *pool, const struct release_record *record);
