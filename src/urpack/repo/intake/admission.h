/* Decides which of the files that were read join a site, and under which path. */
#pragma once

#include "urpack/repo/site.h"

struct arrival {
	const char *source; /* in the package directory */
	struct entry entry;
	const char *draft; /* as it would be served; NULL when the site has no use for one */
};

struct arrivals LIST_OF(struct arrival);

/* Adds the new ones to the listing, and moves their drafts into place in the work directory. */
MUST_CHECK bool admission_run(struct pool *pool, struct site *site, struct arrivals arrivals,
			      struct error *err);
