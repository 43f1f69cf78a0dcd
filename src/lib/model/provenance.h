/* provenance.json: what an adapter is, and what it was made from. */
#pragma once

#include "lib/model/artifact.h"

#define PROVENANCE_FILE "provenance.json"
/* Beside it in a package; pack/record.h has the format. */
#define RECORD_FILE "release.json"

/*
 * A record as it was read. It may come from anybody: any string may be NULL or hold anything, so
 * check one before it goes into a command, a path or an index.
 */
struct provenance {
	json_t *record; /* the whole; NULL, like all the rest, when it is not a record of urpack's
			 */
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

/* A new reference to the record. It holds no path, host name or time of the build. */
json_t *artifact_provenance(const struct artifact *artifact);

/* A new reference to what the record has as source.mends_lacking. */
json_t *lacking_mends_json(struct lacking_mends mends);

/* `text` may be NULL. Fails only for a record of urpack's in a format that this one cannot read. */
MUST_CHECK bool provenance_read(struct pool *pool, const char *text, struct provenance *provenance,
				struct error *err);
