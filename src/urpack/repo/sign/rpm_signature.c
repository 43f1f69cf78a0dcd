#include "urpack/repo/sign/rpm_signature.h"

#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "urpack/archive/rpm_parts.h"
#include "urpack/io/digest.h"
#include "urpack/repo/sign/subkeys.h"

bool rpm_signature_add(struct pool *pool, const struct signer *signer, struct bytes *content,
		       struct entry *entry, struct error *err)
{
	struct bytes packet;
	struct rpm_parts rpm;

	if (!signer || entry->kind != ENTRY_RPM)
		return true;

	const struct signing_key *key = &signer->keys.items[0];
	bool is_rsa = subkey_is_rsa(subkey_find(key->description, key->signs_with));

	if (!rpm_parts_open(pool, *content, &rpm, err) ||
	    !signer_sign(pool, signer, BY_FIRST_KEY, GPG_PACKET, rpm.frame.header, &packet, err) ||
	    !rpm_parts_with_signature(pool, &rpm, packet, is_rsa, content, err))
		return false;
	if (!entry->input_sha256)
		entry->input_sha256 = entry->sha256;
	entry->sha256 = digest_of(pool, *content);
	entry->size = content->size;
	entry->key = key->fingerprint;
	entry->signed_with = key->signs_with;
	return true;
}

/* For an entry of format 1. A signature names its maker by the eight bytes of the key id. */
static bool learn_signing_subkey(const struct site *site, gpgme_key_t key, struct entry *entry,
				 struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct bytes content;
	struct rpm_parts rpm;

	if (!site_read_rpm(&pool, site, entry, &content, err) ||
	    !rpm_parts_open(&pool, content, &rpm, err))
		return false;
	for (gpgme_subkey_t subkey = key->subkeys; subkey; subkey = subkey->next) {
		uint64_t id = htobe64(strtoull(subkey->keyid, NULL, 16));

		if (memmem(rpm.frame.signatures.data, rpm.frame.signatures.size, &id, sizeof(id)))
			entry->signed_with = subkey->fpr;
	}
	return true;
}

static bool signature_holds(const struct signer *signer, gpgme_key_t key, const struct entry *entry)
{
	/* A subkey that is about to expire may do so before the next publish. */
	return text_equal(entry->signed_with, signer->keys.items[0].signs_with) ||
	       subkey_lasts(key, subkey_find(key, entry->signed_with), EXPIRY_NOTICE_DAYS);
}

const char *rpm_first_path(struct pool *pool, const char *path)
{
	const char *stem = text_capture(pool, path, "^(.*)\\.signed-[0-9a-f]{8}\\.rpm$");

	return stem ? text_format(pool, "%s.rpm", stem) : path;
}

static bool sign_again(struct pool *pool, struct site *site, const struct signer *signer,
		       struct entry *entry, struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	const char *stem = text_capture(pool, rpm_first_path(pool, entry->path), "^(.*)\\.rpm$");
	struct bytes content;

	if (!site_read_rpm(&scratch, site, entry, &content, err) ||
	    !rpm_signature_add(&scratch, signer, &content, entry, err))
		return false;
	entry->sha256 = text_copy(pool, entry->sha256);
	/* Clients refuse the former file, so it goes at once. */
	return site_move_rpm(site, entry,
			     text_format(pool, "%s.signed-%.8s.rpm", stem, entry->sha256), content,
			     0, err);
}

bool rpm_signatures_renew(struct pool *pool, struct site *site, const struct signer *signer,
			  struct names *renewed, struct error *err)
{
	FOR_EACH(entry, site->listing.entries) {
		const char *path = entry->path;
		gpgme_key_t key = NULL;

		if (entry->kind != ENTRY_RPM || entry->withdrawn)
			continue;
		FOR_EACH(trusted, signer->keys)
			if (text_equal(trusted->fingerprint, entry->key))
				key = trusted->description;
		if (key && !entry->signed_with && !learn_signing_subkey(site, key, entry, err))
			return fail_in(err, "%s", path);
		if (signature_holds(signer, key, entry))
			continue;
		if (!sign_again(pool, site, signer, entry, err))
			return fail_in(err, "%s", path);
		names_add(pool, renewed, entry->path);
	}
	return true;
}
