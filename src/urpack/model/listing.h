/* listing.json: a site's own record of all that it ever published. It lives in the pool. */
#pragma once

#include <time.h>

#include "urpack/model/entry.h"

#define LISTING_FILE "listing.json"

enum {
	/*
	 * 2 added channels and metapackages. 3 added wheels, the date, and files that an older
	 * urpack would leave out of date, such as apt's Release beside InRelease.
	 */
	LISTING_FORMAT = 3
};

struct listing {
	const char *name; /* of the repository, and of its .repo and .sources files */
	bool is_signed;
	time_t date; /* of the last publish that changed an index; 0 in formats 1 and 2 */
	struct entries entries; /* in the order of publication */
	json_t *keys; /* fingerprint -> public key, as text */
	json_t *key_parts; /* fingerprint of a key or subkey -> when clients could first have it */
	json_t *indexes; /* a part of the site -> what it was made from, and its files */
	json_t *retired; /* path of a file -> when it was replaced, in seconds since 1970 */
	json_t *positions; /* path -> place in `entries`; not stored */
};

struct listing listing_new(struct pool *pool, const char *name, bool is_signed);

MUST_CHECK bool listing_load(struct pool *pool, const char *path, struct listing *listing,
			     struct error *err);
MUST_CHECK bool listing_save(const struct listing *listing, const char *path, struct error *err);

void listing_add(struct pool *pool, struct listing *listing, const struct entry *entry);

/* NULL when the path was never published. It holds until the next listing_add(). */
struct entry *listing_find(const struct listing *listing, const char *path);

/* Gives an entry of the listing another path. */
void listing_move(struct listing *listing, struct entry *entry, const char *path);

/* Whether a file of that kind was ever published. */
bool listing_has_kind(const struct listing *listing, enum entry_kind kind);

/* The entries that were not withdrawn. */
struct entries listing_served(struct pool *pool, const struct listing *listing);
