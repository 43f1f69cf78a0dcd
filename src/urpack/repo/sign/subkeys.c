#include "urpack/repo/sign/subkeys.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/base/text.h"

enum {
	DAY = 24 * 60 * 60,
	UPGRADE_DAYS = 14, /* the time that nodes are given to get a new subkey */
	LAST_RUN_DAYS = 10 /* a weekly job may not run again before an expiry that is this near */
};

/* Fields of gpg's records, counted from 0. */
enum {
	FIELD_TYPE = 0,
	FIELD_VALIDITY = 1,
	FIELD_KEY_ID = 4,
	FIELD_CREATED = 5,
	FIELD_DIGEST = 15,
	FIELD_COUNT
};

gpgme_subkey_t subkey_find(gpgme_key_t key, const char *fingerprint)
{
	for (gpgme_subkey_t subkey = key ? key->subkeys : NULL; subkey; subkey = subkey->next)
		if (text_equal(subkey->fpr, fingerprint))
			return subkey;
	return NULL;
}

bool subkey_is_rsa(gpgme_subkey_t subkey)
{
	return subkey->pubkey_algo == GPGME_PK_RSA || subkey->pubkey_algo == GPGME_PK_RSA_S;
}

time_t subkey_expiry(gpgme_key_t key, gpgme_subkey_t subkey)
{
	time_t own = (time_t)subkey->expires, primary = (time_t)key->subkeys->expires;

	return !own || (primary && primary < own) ? primary : own;
}

bool subkey_lasts(gpgme_key_t key, gpgme_subkey_t subkey, int days)
{
	if (!subkey || key->revoked || subkey->revoked || subkey->invalid || !subkey->can_sign)
		return false;

	time_t expiry = subkey_expiry(key, subkey);

	return !expiry || expiry > time(NULL) + (time_t)days * DAY;
}

bool subkey_can_sign(gpgme_key_t key, gpgme_subkey_t subkey)
{
	return subkey_lasts(key, subkey, 0) && subkey->secret && !key->disabled;
}

bool key_as_published(struct pool *pool, const struct listing *listing, const char *fingerprint,
		      gpgme_key_t *key, struct error *err)
{
	struct gpg_keys read = { 0 };

	if (listing_signing_key(listing, fingerprint) &&
	    !gpg_read_keys(pool, text_bytes(json_get_text(listing->keys, fingerprint)), &read, err))
		return false;
	*key = read.count ? read.items[0] : NULL;
	return true;
}

/* What counts most comes first: clients have it, it is not about to expire, it signed last. */
static int rank_of(const struct listing *listing, gpgme_key_t key, gpgme_key_t published,
		   gpgme_subkey_t subkey)
{
	const struct site_key *last = listing_signing_key(listing, key->subkeys->fpr);
	bool nodes_are_upgrading =
		published && listing->keys_date > time(NULL) - (time_t)UPGRADE_DAYS * DAY;
	int days = nodes_are_upgrading ? LAST_RUN_DAYS : EXPIRY_NOTICE_DAYS;

	return 4 * subkey_lasts(published, subkey_find(published, subkey->fpr), 0) +
	       2 * subkey_lasts(key, subkey, days) +
	       (last && text_equal(last->signs_with, subkey->fpr));
}

gpgme_subkey_t subkey_choose(const struct listing *listing, gpgme_key_t key, gpgme_key_t published)
{
	gpgme_subkey_t best = NULL;
	int best_rank = -1;

	/* They come oldest first. More clients have an older one; a new key signs as gpg would. */
	for (gpgme_subkey_t subkey = key->subkeys; subkey; subkey = subkey->next) {
		int rank = rank_of(listing, key, published, subkey);

		if (subkey_can_sign(key, subkey) &&
		    (rank > best_rank || (rank == best_rank && !published))) {
			best = subkey;
			best_rank = rank;
		}
	}
	return best;
}

static void split_record(char *line, const char *fields[FIELD_COUNT])
{
	for (size_t i = 0; i < FIELD_COUNT; i++)
		fields[i] = line ? strsep(&line, ":") : "";
}

/*
 * Whether the newest self-signature of a subkey, or with no `subkey` of each user id, has a weak
 * digest. Clients are given only the newest, and one good user id is enough for them.
 */
static bool is_weakly_bound(struct pool *pool, const char *records, gpgme_key_t key,
			    gpgme_subkey_t subkey)
{
	struct names lines = names_split(pool, records, "\n");
	struct binding {
		long created, digest;
	} *current = NULL;
	struct LIST_OF(struct binding) bindings = { 0 };

	FOR_EACH(line, lines) {
		const char *fields[FIELD_COUNT];

		split_record(text_copy(pool, *line), fields);

		const char *type = fields[FIELD_TYPE], *id = fields[FIELD_KEY_ID];
		long created = strtol(fields[FIELD_CREATED], NULL, 10);

		if (text_matches(type, "^(uid|uat|sub)$")) {
			bool wanted =
				subkey ? text_equal(id, subkey->keyid) : text_equal(type, "uid");
			bool revoked = text_equal(fields[FIELD_VALIDITY], "r");

			current = wanted && !revoked ? LIST_ADD(pool, bindings, { 0 }) : NULL;
		}
		if (!current || !text_equal(type, "sig") || !text_equal(id, key->subkeys->keyid))
			continue;
		if (created >= current->created)
			*current =
				(struct binding){ created, strtol(fields[FIELD_DIGEST], NULL, 10) };
	}
	/* An old gpg does not say which digest it is, and that counts as 0. */
	FOR_EACH(binding, bindings)
		if (binding->digest < GPGME_MD_MD5 || binding->digest > GPGME_MD_RMD160)
			return false;
	return bindings.count > 0;
}

bool subkey_is_weakly_bound(struct pool *pool, gpgme_key_t key, gpgme_subkey_t subkey,
			    bool *is_weak, struct error *err)
{
	const char *records;

	if (!gpg_list_signatures(pool, key->subkeys->fpr, &records, err))
		return false;
	*is_weak = is_weakly_bound(pool, records, key, subkey == key->subkeys ? NULL : subkey);
	return true;
}
