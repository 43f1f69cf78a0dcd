/* listing.json: a site's own record of all that it ever published. It lives in the pool. */
#pragma once

#include <time.h>

#include "urpack/model/entry.h"

#define LISTING_FILE "listing.json"
/* The same in a signed message, from which a mirror learns the hash of each file. */
#define SIGNED_LISTING_FILE "listing.json.gpg"

enum {
	/*
	 * 2 added channels and metapackages. 3 added wheels and the date. 4 added the address, the
	 * signing keys, the publisher and oneapi-ur-release, and serves dnf without snapshots.
	 */
	LISTING_FORMAT = 4,
	LISTING_SIZE_LIMIT = 256 << 20
};

/* A key that clients are told to trust. */
struct site_key {
	const char *fingerprint; /* of the primary key */
	const char *signs_with; /* the same or a subkey's; NULL if an older format does not tell */
	bool is_pinned; /* the user named that subkey, so urpack does not choose another */
};

struct site_keys LIST_OF(struct site_key);

struct listing {
	int format; /* in which it was stored; 0 for a new site */
	const char *name; /* of the repository, and of its .repo and .sources files */
	bool is_signed;
	time_t date; /* of the last publish that changed an index; 0 in formats 1 and 2 */
	const char *base_url; /* with no password, and no slash at its end; NULL before format 4 */
	const char *mirror_of; /* where a mirror was copied from; NULL for an origin */
	json_t *publisher; /* what the download page takes from the manifest's `package` */
	struct entries entries; /* in the order of publication */
	struct site_keys signing_keys; /* the first signs for dnf and zypper, and all for apt */
	time_t keys_date; /* when the public keys last changed; 0 before format 4 */
	json_t *keys; /* fingerprint -> public key as last published, as text; former keys too */
	json_t *indexes; /* a part of the site -> what it was made from, and its files */
	json_t *retired; /* path of a file -> when it was replaced, in seconds since 1970 */
	json_t *positions; /* path -> place in `entries`; not stored */
};

struct listing listing_new(struct pool *pool, const char *name, bool is_signed);

/* A copy that later changes to the entries and keys do not affect. */
struct listing listing_copy(struct pool *pool, const struct listing *listing);

/* `path` is only for messages. */
MUST_CHECK bool listing_parse(struct pool *pool, const char *path, struct bytes content,
			      struct listing *listing, struct error *err);
MUST_CHECK bool listing_load(struct pool *pool, const char *path, struct listing *listing,
			     struct error *err);

json_t *listing_to_json(struct pool *pool, const struct listing *listing);
MUST_CHECK bool listing_save(const struct listing *listing, const char *path, struct error *err);

/* NULL unless that key is among the signing keys. */
const struct site_key *listing_signing_key(const struct listing *listing, const char *fingerprint);

void listing_add(struct pool *pool, struct listing *listing, const struct entry *entry);

/* NULL when the path was never published. It holds until the next listing_add(). */
struct entry *listing_find(const struct listing *listing, const char *path);

/* Gives an entry of the listing another path. */
void listing_move(struct listing *listing, struct entry *entry, const char *path);

/* Whether a file of that kind was ever published. */
bool listing_has_kind(const struct listing *listing, enum entry_kind kind);

/* The entries that were not withdrawn. */
struct entries listing_served(struct pool *pool, const struct listing *listing);
