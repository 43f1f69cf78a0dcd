/*
 * The parts of a key are its primary key and its subkeys. A client takes a site's key once, and
 * rpm never refreshes it, so the listing notes in which order the parts were published, and the
 * site signs with the one that the most clients have.
 */
#pragma once

#include "lib/model/listing.h"
#include "urpack/repo/sign/gpg.h"

enum {
	EXPIRY_NOTICE_DAYS = 30
};

/* When it or its primary key expires, in seconds since 1970; 0 for never. */
long key_part_expiry(gpgme_key_t key, gpgme_subkey_t part);

/* Whether its signatures are good today, and whether they still are after the days of notice. */
bool key_part_is_valid(gpgme_key_t key, gpgme_subkey_t part);
bool key_part_lasts(gpgme_key_t key, gpgme_subkey_t part);

/* Valid, with its secret at hand. */
bool key_part_can_sign(gpgme_key_t key, gpgme_subkey_t part);

/* Notes the parts that this publish is the first to hand out. */
MUST_CHECK bool key_parts_note(struct pool *pool, struct listing *listing, gpgme_key_t key,
			       struct error *err);

/* Its expiry in the copy that clients were first given; 0 for never. */
long key_part_known_expiry(const struct listing *listing, gpgme_subkey_t part);

/* Of those that can sign; NULL when none can. */
gpgme_subkey_t key_parts_choose(const struct listing *listing, gpgme_key_t key);

/* True once: when a part begins to sign that the key's first clients do not have. */
bool key_part_is_news(struct listing *listing, gpgme_subkey_t part);
