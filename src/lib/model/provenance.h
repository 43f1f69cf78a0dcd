/* provenance.json: what an adapter is, and what it was made from. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/json.h"

#define PROVENANCE_FILE "provenance.json"
/* Beside it in a package; src/urpack/pack/numbering/record.h has the format. */
#define RECORD_FILE "release.json"

enum {
	PROVENANCE_FORMAT = 1
};

/* The oldest that the adapter runs with; NULL where it asks for nothing. */
struct floors {
	const char *glibc; /* "2.17" */
	const char *glibcxx; /* "3.4.21" */
	const char *cxxabi; /* "1.3.9" */
	const char *driver; /* NVIDIA's: "525" */
};

/*
 * A record as it was read. It may come from anybody: any string may be NULL or hold anything, so
 * check one before it goes into a command, a path or an index.
 */
struct provenance {
	json_t *record; /* the whole; NULL, like all the rest, unless urpack wrote it */
	const char *backend;
	const char *oneapi_version;
	const char *arch;
	const char *file_name; /* of the library, like the four below */
	const char *sha256;
	const char *loader;
	const char *umf_soname;
	bool guarded; /* false in a record from before the guard */
	json_t *layout; /* as in struct artifact; NULL when it has none */
	struct floors floors;
};

/* `text` may be NULL. Fails only for a record of urpack's in a format that this one cannot read. */
MUST_CHECK bool provenance_read(struct pool *pool, const char *text, struct provenance *provenance,
				struct error *err);
