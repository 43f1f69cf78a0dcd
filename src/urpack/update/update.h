/* urpack update: keeps the pins in the user's manifest up with the source's tags. */
#pragma once

#include "urpack/update/follow.h"

struct update_options {
	const char *path; /* of the manifest */
	bool creates; /* the file is made if it is missing and there is something to pin */
	bool dry_run;
	struct follow_request request;
};

struct update_result {
	struct follow_result pins;
	struct names notes; /* what changes beside the pins themselves, as sentences */
	bool changed; /* whether the file differs, or in a dry run would */
};

/* The file changes whole or not at all. */
MUST_CHECK bool update_run(struct pool *pool, const struct update_options *options,
			   struct update_result *result, struct error *err);

/* A new reference. */
json_t *update_json(const struct update_options *options, const struct update_result *result);
