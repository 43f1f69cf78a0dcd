/* OpenPGP signatures, with keys of the user's GnuPG home. Results live in the pool. */
#pragma once

#include "urpack/model/listing.h"
#include "urpack/repo/sign/gpg.h"

struct signing_key {
	const char *fingerprint; /* of the primary key */
	const char *signs_with; /* the same, or the fingerprint of a subkey */
	const char *user_id;
	struct bytes public_binary;
	struct bytes public_text;
	bool signs_with_rsa;
	gpgme_key_t description;
};

/* Threads may share one. */
struct signer {
	struct LIST_OF(struct signing_key) keys; /* never empty */
	struct gpg_signatories signatories; /* one for each key */
	const char *passphrase; /* or NULL */
};

enum signature_form {
	SIGNATURE_PACKET, /* detached and binary, by the first key */
	SIGNATURE_DETACHED, /* detached text, by the first key */
	SIGNATURE_INLINE, /* the text and its signature in one file, by the first key */
	SIGNATURE_DETACHED_BY_ALL,
	SIGNATURE_INLINE_BY_ALL
};

/*
 * Chooses the key or subkey that signs for each name, notes it in the listing, tries it once, and
 * warns of one that some clients would refuse. The file may be NULL.
 */
MUST_CHECK bool signer_open(struct pool *pool, struct names key_names, const char *passphrase_file,
			    struct listing *listing, struct signer *signer, struct error *err);

MUST_CHECK bool signer_sign(struct pool *pool, const struct signer *signer,
			    enum signature_form form, struct bytes content, struct bytes *signature,
			    struct error *err);
