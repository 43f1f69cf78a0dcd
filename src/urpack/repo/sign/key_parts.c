#include "urpack/repo/sign/key_parts.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lib/base/log.h"
#include "lib/base/text.h"

#define TAKE_AGAIN "have each client take the key again (docs/publish.md, \"Keys\")"

enum {
	EXPIRY_NOTICE_DAYS = 30,
	LEAST_RSA_BITS = 2048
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

/* When it or its primary key expires, in seconds since 1970; 0 for never. */
static long key_part_expiry(gpgme_key_t key, gpgme_subkey_t part)
{
	long own = (long)part->expires, primary = (long)key->subkeys->expires;

	return !own || (primary && primary < own) ? primary : own;
}

bool key_part_is_valid(gpgme_key_t key, gpgme_subkey_t part)
{
	long expiry = key_part_expiry(key, part);

	if (key->revoked || part->revoked || part->invalid)
		return false;
	return part->can_sign && (!expiry || expiry > time(NULL));
}

bool key_part_lasts(gpgme_key_t key, gpgme_subkey_t part)
{
	long expiry = key_part_expiry(key, part);

	return key_part_is_valid(key, part) &&
	       (!expiry || expiry > time(NULL) + EXPIRY_NOTICE_DAYS * 24L * 60 * 60);
}

bool key_part_can_sign(gpgme_key_t key, gpgme_subkey_t part)
{
	return key_part_is_valid(key, part) && part->secret && !key->disabled;
}

static json_int_t noted(const struct listing *listing, gpgme_subkey_t part, const char *what)
{
	return json_integer_value(
		json_object_get(json_object_get(listing->key_parts, part->fpr), what));
}

/* Its expiry in the copy that clients were first given; 0 for never. */
static long key_part_known_expiry(const struct listing *listing, gpgme_subkey_t part)
{
	return (long)noted(listing, part, "expires");
}

/* A part whose expiry was put off is new again, once the copy that clients have has run out. */
static bool is_handed_out(const struct listing *listing, gpgme_subkey_t part)
{
	long expiry = key_part_known_expiry(listing, part);

	return noted(listing, part, "round") && (!expiry || expiry > time(NULL));
}

static void note_round(struct listing *listing, gpgme_key_t key, bool is_news)
{
	json_int_t round = 1;
	const char *fingerprint;
	const json_t *record;

	json_object_foreach(listing->key_parts, fingerprint, record)
		if (json_integer_value(json_object_get(record, "round")) >= round)
			round = json_integer_value(json_object_get(record, "round")) + 1;
	for (gpgme_subkey_t part = key->subkeys; part; part = part->next)
		if (key_part_is_valid(key, part) && !is_handed_out(listing, part))
			json_object_set_new(listing->key_parts, part->fpr,
					    json_pack("{sI sI sb}", "round", round, "expires",
						      (json_int_t)key_part_expiry(key, part),
						      "news", is_news));
}

bool key_parts_note(struct pool *pool, struct listing *listing, gpgme_key_t key, struct error *err)
{
	const char *primary = key->subkeys->fpr, *published = json_get_text(listing->keys, primary);
	struct gpg_keys earlier = { 0 };

	if (!json_object_get(listing->key_parts, primary)) {
		json_object_set_new(listing->key_parts, primary, json_object());
		/* A listing of format 1 has only the key as it was last published. */
		if (published && !gpg_read_keys(pool, published, &earlier, err))
			return false;
	}
	FOR_EACH(copy, earlier)
		note_round(listing, *copy, false);
	note_round(listing, key, published != NULL);
	return true;
}

static bool is_better(const struct listing *listing, gpgme_key_t key, gpgme_subkey_t part,
		      gpgme_subkey_t rival)
{
	if (noted(listing, part, "round") != noted(listing, rival, "round"))
		return noted(listing, part, "round") < noted(listing, rival, "round");
	if (key_part_lasts(key, part) != key_part_lasts(key, rival))
		return key_part_lasts(key, part);
	/* As gpg would choose: the newest subkey. */
	return part->timestamp >= rival->timestamp;
}

gpgme_subkey_t key_parts_choose(const struct listing *listing, gpgme_key_t key)
{
	gpgme_subkey_t best = NULL;

	for (gpgme_subkey_t part = key->subkeys; part; part = part->next)
		if (key_part_can_sign(key, part) && (!best || is_better(listing, key, part, best)))
			best = part;
	return best;
}

/* True once: when a part begins to sign that the key's first clients do not have. */
static bool first_signs_unannounced(struct listing *listing, gpgme_subkey_t part)
{
	json_t *record = json_object_get(listing->key_parts, part->fpr);
	bool is_news = json_is_true(json_object_get(record, "news"));

	json_object_set_new(record, "news", json_false());
	return is_news;
}

bool key_part_is_rsa(gpgme_subkey_t part)
{
	return part->pubkey_algo == GPGME_PK_RSA || part->pubkey_algo == GPGME_PK_RSA_S;
}

static void warn_of_algorithm(gpgme_subkey_t part)
{
	bool is_short = key_part_is_rsa(part) && part->length < LEAST_RSA_BITS;
	bool apt_refuses = is_short || part->pubkey_algo == GPGME_PK_DSA;

	if (is_short || !key_part_is_rsa(part))
		log_warning("RHEL 8 cannot verify key %s, which is %s of %u bits%s; use RSA of %d "
			    "bits or more: " MAKE_KEY,
			    part->fpr, gpgme_pubkey_algo_name(part->pubkey_algo), part->length,
			    apt_refuses ? ", and apt 3 refuses it" : "", LEAST_RSA_BITS);
}

static long days_until(long moment)
{
	return (moment - time(NULL)) / (24L * 60 * 60);
}

static void warn_of_expiry(const struct listing *listing, gpgme_key_t key, gpgme_subkey_t part)
{
	long known = key_part_known_expiry(listing, part);

	if (!key_part_lasts(key, part))
		log_warning("key %s expires in %ld days, and clients will then refuse the site; "
			    "extend it or add a subkey, publish, and " TAKE_AGAIN,
			    part->fpr, days_until(key_part_expiry(key, part)));
	else if (known && days_until(known) < EXPIRY_NOTICE_DAYS)
		log_warning(
			"key %s was extended, but the copy that earlier clients have expires in "
			"%ld days; " TAKE_AGAIN,
			part->fpr, days_until(known));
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

static const char *expiry_argument(struct pool *pool, gpgme_subkey_t part)
{
	time_t expiry = (time_t)part->expires;
	struct tm parts;
	char date[32];

	strftime(date, sizeof(date), "%Y%m%dT%H%M%S", gmtime_r(&expiry, &parts));
	return expiry ? text_copy(pool, date) : "never";
}

static bool warn_of_sha1(struct pool *pool, gpgme_key_t key, gpgme_subkey_t signing,
			 struct error *err)
{
	gpgme_subkey_t primary = key->subkeys;
	const char *records;

	if (!gpg_list_signatures(pool, primary->fpr, &records, err))
		return false;
	if (is_weakly_bound(pool, records, key, NULL))
		log_warning("key %s is bound by SHA-1 or a weaker digest, which apt 3 and RHEL 9 "
			    "refuse; bind it anew and publish again: "
			    "gpg --cert-digest-algo SHA512 --quick-set-expire %s %s",
			    primary->fpr, primary->fpr, expiry_argument(pool, primary));
	/* Binding it anew would leave the subkey's own signature on its primary key as it is. */
	if (signing != primary && is_weakly_bound(pool, records, key, signing))
		log_warning(
			"subkey %s is bound by SHA-1 or a weaker digest, which apt 3 and RHEL 9 "
			"refuse; add another and give its fingerprint to --sign-key: "
			"gpg --cert-digest-algo SHA512 --quick-add-key %s rsa4096 sign never",
			signing->fpr, primary->fpr);
	return true;
}

bool key_advise(struct pool *pool, struct listing *listing, gpgme_key_t key, gpgme_subkey_t signing,
		struct error *err)
{
	warn_of_algorithm(key->subkeys);
	if (signing != key->subkeys)
		warn_of_algorithm(signing);
	warn_of_expiry(listing, key, signing);
	if (first_signs_unannounced(listing, signing))
		log_warning(
			"the site now signs with %s, which was added or extended after its key was "
			"first published, so earlier clients will refuse it; " TAKE_AGAIN,
			signing->fpr);
	return warn_of_sha1(pool, key, signing, err);
}
