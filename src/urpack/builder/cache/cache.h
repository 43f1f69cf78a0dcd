/*
 * The cache is a set of directories, each named after all that determines its content:
 *   v1/KIND-KEY/tree/         the content
 *   v1/KIND-KEY/record.json   format, what, tree_sha256, seal, and notes of whoever filled it
 * An entry appears in one rename and never changes. It can be copied to another machine or path.
 *
 * Whoever makes or removes an entry locks v1/KIND-KEY.lock. Whoever uses one shares a lock on its
 * record, and sets the record's time.
 */
#pragma once

#include <time.h>

#include "lib/base/error.h"
#include "lib/base/json.h"
#include "lib/base/pool.h"

#define CACHE_FETCH_ADVICE                                                                         \
	"run 'urpack fetch' where there is a network, and copy its cache with tar or cp -a"

struct cache {
	const char *directory; /* absolute */
	bool offline;
	const char *overflow; /* where new entries go when `directory` is read-only; else NULL */
};

struct cache_entry {
	const char *tree;
	const char *scratch; /* while it is being filled: a private directory that is thrown away */
	json_t *record;
	const char *sha256; /* of the tree, once it is filled */
	bool reused;
};

struct cache_request {
	const char *kind; /* "source" */
	struct names key;
	const char *what; /* "the source of oneAPI 2025.3" */
	bool downloads; /* so it cannot be filled offline */
	bool (*fill)(struct pool *pool, struct cache_entry *entry, const void *data,
		     struct error *err);
	const void *data;
};

/* If the cache is read-only, new entries go to a temporary directory. Only failure logs stay. */
MUST_CHECK bool cache_allow_read_only(struct pool *pool, struct cache *cache, struct error *err);

/* From now on the cache is only read. New entries go to a directory that goes with the pool. */
MUST_CHECK bool cache_keep_nothing(struct pool *pool, struct cache *cache, struct error *err);

/*
 * Gives the entry, and fills it first if it is missing or damaged; runs take turns on that. It is
 * safe from pruning until the pool goes.
 */
MUST_CHECK bool cache_get(struct pool *pool, const struct cache *cache,
			  const struct cache_request *request, struct cache_entry *entry,
			  struct error *err);

/* Whether cache_get() is likely to find it. */
bool cache_has(const struct cache *cache, const struct cache_request *request);

/* An empty directory that is ours alone, and goes with the pool. */
MUST_CHECK bool cache_scratch(struct pool *pool, const struct cache *cache, const char *kind,
			      struct names key, const char **directory, struct error *err);

/* An entry as `urpack cache` shows it. Listing and pruning are safe beside running builds. */
struct cache_row {
	const char *name; /* "source-0123..." */
	const char *kind;
	const char *what; /* in words */
	long long bytes; /* with its log and any draft */
	time_t used;
	bool complete; /* else it is being made, or what a failed run left */
	bool removed, in_use; /* cache_prune() sets these */
};

struct cache_rows LIST_OF(struct cache_row);

/* A cache that does not exist holds nothing. Files that urpack did not name are ignored. */
MUST_CHECK bool cache_list(struct pool *pool, const char *directory, struct cache_rows *rows,
			   struct error *err);

/* Removes those last used at or before `cutoff`, and the incomplete, unless a run is using them. */
MUST_CHECK bool cache_prune(const char *directory, struct cache_rows rows, time_t cutoff,
			    struct error *err);
