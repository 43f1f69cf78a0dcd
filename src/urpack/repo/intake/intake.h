/* What changes the list of files that a site serves. New files go to its work directory. */
#pragma once

#include "urpack/repo/site.h"

/* The paths of the files that can be published; there may be none. */
MUST_CHECK bool intake_find(struct pool *pool, const char *directory, struct names *paths,
			    struct error *err);

/* Reads and signs those that are new. `signer` may be NULL. */
MUST_CHECK bool intake_add(struct pool *pool, struct site *site, const struct signer *signer,
			   struct names paths, struct error *err);

/* Each name is a file's, with or without its directories, or a package's for all of its files. */
MUST_CHECK bool withdrawal_apply(struct pool *pool, struct listing *listing, struct names names,
				 struct error *err);

/* Adds the metapackages that are due, and withdraws those that could no longer be installed. */
MUST_CHECK bool metapackages_update(struct pool *pool, struct site *site,
				    const struct signer *signer,
				    const struct package_settings *settings, struct error *err);
