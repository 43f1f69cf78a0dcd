/* Takes the files of a package directory into a site's listing and its work directory. */
#pragma once

#include "urpack/repo/site.h"

/* The paths of the files that can be published; there may be none. */
MUST_CHECK bool intake_find(struct pool *pool, const char *directory, struct names *paths,
			    struct error *err);

/* Reads and signs those that are new. `signer` may be NULL. */
MUST_CHECK bool intake_add(struct pool *pool, struct site *site, const struct signer *signer,
			   struct names paths, struct error *err);
