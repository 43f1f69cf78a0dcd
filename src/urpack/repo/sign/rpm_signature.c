#include "urpack/repo/sign/rpm_signature.h"

#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "urpack/archive/limits.h"
#include "urpack/archive/rpm_parts.h"
#include "urpack/io/digest.h"
#include "urpack/repo/sign/key_parts.h"

bool rpm_signature_add(struct pool *pool, const struct signer *signer, struct bytes *content,
		       struct entry *entry, struct error *err)
{
	struct bytes packet;
	struct rpm_parts rpm;

	if (!signer || entry->kind != ENTRY_RPM)
		return true;

	const struct signing_key *key = &signer->keys.items[0];

	if (!rpm_parts_open(pool, *content, &rpm, err) ||
	    !signer_sign(pool, signer, SIGNATURE_PACKET, rpm.frame.header, &packet, err) ||
	    !rpm_parts_with_signature(pool, &rpm, packet, key->signs_with_rsa, content, err))
		return false;
	if (!entry->input_sha256)
		entry->input_sha256 = entry->sha256;
	entry->sha256 = digest_of(pool, *content);
	entry->size = content->size;
	entry->key = key->fingerprint;
	entry->signed_with = key->signs_with;
	return true;
}

/* From today's keys, else from those that were published. *key is NULL when it is in neither. */
static bool find_key(struct pool *pool, const struct listing *listing, const char *fingerprint,
		     struct gpg_keys *known, gpgme_key_t *key, struct error *err)
{
	const char *published = json_get_text(listing->keys, fingerprint);
	struct gpg_keys read = { 0 };

	FOR_EACH(candidate, *known) {
		*key = *candidate;
		if (text_equal((*key)->subkeys->fpr, fingerprint))
			return true;
	}
	if (published && !gpg_read_keys(pool, published, &read, err))
		return false;
	*key = read.count ? *LIST_ADD(pool, *known, read.items[0]) : NULL;
	return true;
}

/* For an entry of format 1. A signature names its maker by the eight bytes of the key id. */
static bool learn_signing_part(const struct site *site, gpgme_key_t key, struct entry *entry,
			       struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct bytes content;
	struct rpm_parts rpm;

	if (!file_map(&pool, path_join(&pool, site->top, entry->path), &content, err) ||
	    !rpm_parts_open(&pool, content, &rpm, err))
		return false;
	for (gpgme_subkey_t part = key->subkeys; part; part = part->next) {
		uint64_t id = htobe64(strtoull(part->keyid, NULL, 16));

		if (memmem(rpm.frame.signatures.data, rpm.frame.signatures.size, &id, sizeof(id)))
			entry->signed_with = part->fpr;
	}
	return true;
}

static bool signature_holds(const struct signer *signer, gpgme_key_t key, const struct entry *entry)
{
	if (text_equal(entry->signed_with, signer->keys.items[0].signs_with))
		return true;
	/* One that is about to expire may do so before the next publish. */
	for (gpgme_subkey_t part = key ? key->subkeys : NULL; part; part = part->next)
		if (text_equal(part->fpr, entry->signed_with))
			return key_part_lasts(key, part);
	return false;
}

static bool sign_again(struct pool *pool, struct site *site, const struct signer *signer,
		       struct entry *entry, struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct bytes content;

	if (!file_read(&scratch, path_join(pool, site->top, entry->path), READER_SIZE_LIMIT,
		       &content, err))
		return false;
	if (!text_equal(digest_of(&scratch, content), entry->sha256))
		return fail(err, "publish again", "it changed during the publish");
	if (!rpm_signature_add(&scratch, signer, &content, entry, err))
		return false;
	entry->sha256 = text_copy(pool, entry->sha256);

	const char *stem = text_capture(pool, entry->path, "^(.*)\\.signed-[0-9a-f]{8}\\.rpm$");

	if (!stem)
		stem = text_capture(pool, entry->path, "^(.*)\\.rpm$");
	json_object_set_new(site->listing.retired, entry->path, json_integer(0));
	listing_move(&site->listing, entry,
		     text_format(pool, "%s.signed-%.8s.rpm", stem, entry->sha256));
	return entry_check(entry, err) &&
	       file_publish(path_join(pool, site->work, entry->path), 0644, content, err);
}

bool rpm_signatures_renew(struct pool *pool, struct site *site, const struct signer *signer,
			  struct names *renewed, struct error *err)
{
	struct gpg_keys known = { 0 };

	FOR_EACH(key, signer->keys)
		LIST_ADD(pool, known, key->description);
	FOR_EACH(entry, site->listing.entries) {
		const char *path = entry->path;
		gpgme_key_t key;

		if (!entry->key || entry->withdrawn)
			continue;
		if (!find_key(pool, &site->listing, entry->key, &known, &key, err))
			return false;
		if (key && !entry->signed_with && !learn_signing_part(site, key, entry, err))
			return fail_in(err, "%s", path);
		if (signature_holds(signer, key, entry))
			continue;
		if (!sign_again(pool, site, signer, entry, err))
			return fail_in(err, "%s", path);
		names_add(pool, renewed, entry->path);
	}
	return true;
}
