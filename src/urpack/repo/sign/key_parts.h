/*
 * The parts of a key are its primary key and its subkeys. A client takes a site's key once, and
 * rpm never refreshes it, so the listing notes in which order the parts were published, and the
 * site signs with the one that the most clients have.
 */
#pragma once

#include "urpack/model/listing.h"
#include "urpack/repo/sign/gpg.h"

#define MAKE_KEY "gpg --quick-generate-key 'NAME <ADDRESS>' rsa4096 sign never"

bool key_part_is_rsa(gpgme_subkey_t part);

/* Whether its signatures are good today, and whether they still are in 30 days. */
bool key_part_is_valid(gpgme_key_t key, gpgme_subkey_t part);
bool key_part_lasts(gpgme_key_t key, gpgme_subkey_t part);

/* Valid, with its secret at hand. */
bool key_part_can_sign(gpgme_key_t key, gpgme_subkey_t part);

/* Notes the parts that this publish is the first to hand out. */
MUST_CHECK bool key_parts_note(struct pool *pool, struct listing *listing, gpgme_key_t key,
			       struct error *err);

/* Of those that can sign; NULL when none can. */
gpgme_subkey_t key_parts_choose(const struct listing *listing, gpgme_key_t key);

/* Warns if some clients will refuse the key or its `signing` part, and says how to cure that. */
MUST_CHECK bool key_advise(struct pool *pool, struct listing *listing, gpgme_key_t key,
			   gpgme_subkey_t signing, struct error *err);
