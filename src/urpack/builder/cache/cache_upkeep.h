/* What the cache holds, and removing what is no longer wanted. Safe beside running builds. */
#pragma once

#include <time.h>

#include "lib/base/error.h"
#include "lib/base/pool.h"

struct cache_holding {
	const char *name; /* "source-0123..." */
	const char *kind;
	const char *what; /* in words */
	long long bytes; /* with its log and any draft */
	time_t used;
	bool complete; /* else it is being made, or what a failed run left */
	bool removed, in_use; /* cache_prune() sets these */
};

struct cache_holdings LIST_OF(struct cache_holding);

/* A cache that does not exist holds nothing. Files that urpack did not name are passed by. */
MUST_CHECK bool cache_survey(struct pool *pool, const char *directory,
			     struct cache_holdings *holdings, struct error *err);

/* Removes those last used at or before `cutoff`, and the incomplete, unless a run is using them. */
MUST_CHECK bool cache_prune(const char *directory, struct cache_holdings holdings, time_t cutoff,
			    struct error *err);
