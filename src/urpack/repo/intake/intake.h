/* What changes the list of files that a site serves. New files go to its work directory. */
#pragma once

#include "urpack/repo/site.h"

/* The paths of the files that can be published; there may be none. */
MUST_CHECK bool intake_find(struct pool *pool, const char *directory, struct names *paths,
			    struct error *err);

/* Reads and signs those that are new. `signer` may be NULL. */
MUST_CHECK bool intake_add(struct pool *pool, struct site *site, const struct signer *signer,
			   struct names paths, struct error *err);

/* A name is a file's, a package's for all of its files, or a oneAPI release for its adapters. */
MUST_CHECK bool withdrawal_apply(struct pool *pool, struct listing *listing, struct names names,
				 struct error *err);

/* Serves withdrawn files again: the site's own copies, or else those among `paths`. */
MUST_CHECK bool withdrawal_undo(struct pool *pool, struct site *site, struct names names,
				struct names paths, struct error *err);
