/* The last step of site_commit(): takes away what no index leads to any more. */
#pragma once

#include "urpack/repo/index/indexes.h"

/* Withdrawn files wait here for --restore, each named after its hash. No index leads to them. */
#define WITHDRAWN_DIRECTORY ".withdrawn"

/*
 * Withdrawn packages go at once. A file that was replaced is noted in the listing, and stays for 7
 * days, for clients and caches that hold the index which names it.
 */
MUST_CHECK bool prune_site(const struct indexes *indexes, struct listing *listing,
			   struct error *err);
