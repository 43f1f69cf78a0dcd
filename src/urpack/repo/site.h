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
	bool is_new; /* this run made the directory, and removes it if it stays empty */
	int lock;
};

/* Checks --base-url, and gives the form that clients get. NULL passes through. */
MUST_CHECK bool site_clean_url(struct pool *pool, const char *given, const char **clean,
			       struct error *err);

/* Waits for other runs, and holds them off until the pool goes. `fresh` is for a new site. */
MUST_CHECK bool site_open(struct pool *pool, const char *path, struct listing fresh,
			  struct site **site, struct error *err);

/* With NULL, the site must remember one. */
MUST_CHECK bool site_set_address(struct site *site, const char *base_url, struct error *err);

/* Checks each served file against the listing, and links the rpms into the work directory. */
MUST_CHECK bool site_gather(const struct site *site, struct error *err);

/* After site_gather(): the bytes of a served rpm. */
MUST_CHECK bool site_read_rpm(struct pool *pool, const struct site *site, const struct entry *entry,
			      struct bytes *content, struct error *err);

/* Serves an rpm under another path. The former one is deleted 7 days after `replaced_at`. */
MUST_CHECK bool site_move_rpm(struct site *site, struct entry *entry, const char *path,
			      struct bytes content, time_t replaced_at, struct error *err);

/* Stores the listing, moves the new packages in, writes the indexes, and drops what is unused. */
MUST_CHECK bool site_commit(struct site *site, const struct indexes *indexes, struct error *err);
