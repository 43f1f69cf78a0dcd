#include "urpack/repo/sign/key_parts.h"

#include <time.h>

long key_part_expiry(gpgme_key_t key, gpgme_subkey_t part)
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

long key_part_known_expiry(const struct listing *listing, gpgme_subkey_t part)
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

bool key_part_is_news(struct listing *listing, gpgme_subkey_t part)
{
	json_t *record = json_object_get(listing->key_parts, part->fpr);
	bool is_news = json_is_true(json_object_get(record, "news"));

	json_object_set_new(record, "news", json_false());
	return is_news;
}
