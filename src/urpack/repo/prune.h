/* Removes from a site what no client can still be looking for. */
#pragma once

#include "urpack/repo/index/indexes.h"

enum {
	PRUNE_AFTER_DAYS = 7
};

/*
 * Withdrawn packages go at once. An index that was replaced is noted in the listing, and
 * stays for PRUNE_AFTER_DAYS, for clients and caches that hold the file which names it.
 */
MUST_CHECK bool prune_site(const char *top, const struct indexes *indexes, struct listing *listing,
			   struct error *err);
