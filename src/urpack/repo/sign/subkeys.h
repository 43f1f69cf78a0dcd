/* Which subkey signs. As in gpgme, the primary key counts as the first subkey of its key. */
#pragma once

#include "urpack/model/listing.h"
#include "urpack/repo/sign/gpg.h"

#define MAKE_KEY "gpg --quick-generate-key 'NAME <ADDRESS>' rsa4096 sign never"

enum {
	EXPIRY_NOTICE_DAYS = 30
};

/* NULL if the key is NULL, or has no such subkey. */
gpgme_subkey_t subkey_find(gpgme_key_t key, const char *fingerprint);

bool subkey_is_rsa(gpgme_subkey_t subkey);

/* When it or its primary key expires, in seconds since 1970; 0 for never. */
time_t subkey_expiry(gpgme_key_t key, gpgme_subkey_t subkey);

/* Whether its signatures are still good after that many days. False for NULL. */
bool subkey_lasts(gpgme_key_t key, gpgme_subkey_t subkey, int days);

/* Valid today, with its secret at hand. */
bool subkey_can_sign(gpgme_key_t key, gpgme_subkey_t subkey);

/* The copy of a key that the site's clients have. *key is NULL unless they are to trust it. */
MUST_CHECK bool key_as_published(struct pool *pool, const struct listing *listing,
				 const char *fingerprint, gpgme_key_t *key, struct error *err);

/* Of those that can sign, the one that most clients accept; or NULL. `published` may be NULL. */
gpgme_subkey_t subkey_choose(const struct listing *listing, gpgme_key_t key, gpgme_key_t published);

/* Whether SHA-1 or a weaker digest binds it to its key, or the primary key to its user ids. */
MUST_CHECK bool subkey_is_weakly_bound(struct pool *pool, gpgme_key_t key, gpgme_subkey_t subkey,
				       bool *is_weak, struct error *err);
