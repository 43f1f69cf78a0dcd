/*
 * The site's directory: the only code that changes what clients see. New packages wait in the work
 * directory until the listing names them. From then on they are published for good, and a run
 * that is killed is finished by the next.
 */
#pragma once

#include "urpack/repo/index/indexes.h"

struct site {
	const char *top; /* absolute */
	const char *work; /* laid out like the site; it goes when the pool does */
	struct listing listing;
	bool keep_work; /* the listing names files that may still be in `work` */
	int lock;
};

/* Waits for other runs, and holds them off until the pool goes. `fresh` is for a new site. */
MUST_CHECK bool site_open(struct pool *pool, const char *path, struct listing fresh,
			  struct site **site, struct error *err);

/* Checks each served file against the listing, and links the rpms into the work directory. */
MUST_CHECK bool site_gather(const struct site *site, struct error *err);

/* Stores the listing, moves the new packages in, writes the indexes, and drops what is unused. */
MUST_CHECK bool site_commit(struct site *site, const struct indexes *indexes, struct error *err);
