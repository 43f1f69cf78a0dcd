/* OpenPGP signatures, with keys of the user's GnuPG home. Results live in the pool. */
#pragma once

#include "urpack/model/listing.h"
#include "urpack/repo/sign/gpg.h"

struct signing_key {
	const char *fingerprint; /* of the primary key */
	const char *signs_with; /* the same, or the fingerprint of a subkey */
	bool is_pinned; /* the user named that subkey */
	const char *user_id;
	struct bytes public_binary;
	struct bytes public_text;
	gpgme_key_t description;
};

/* Threads may share one. */
struct signer {
	struct LIST_OF(struct signing_key) keys; /* never empty */
	struct gpg_signatories signatories; /* one for each key; a mirror has none */
	const char *passphrase; /* or NULL */
	struct bytes public_text; /* of all the keys */
	struct bytes public_binary;
};

enum signed_by {
	BY_FIRST_KEY,
	BY_ALL_KEYS /* apt and gpg are content with any one key that they know */
};

/*
 * Chooses the subkey that signs for each name, and tries it once. With no names it takes the site's
 * own keys. Then it makes them the listing's signing keys. The file may be NULL.
 */
MUST_CHECK bool signer_open(struct pool *pool, struct names key_names, const char *passphrase_file,
			    struct listing *listing, struct signer *signer, struct error *err);

/* The listing's signing keys, as text. */
struct bytes signer_published_keys(struct pool *pool, const struct listing *listing);

/* Describes the listing's signing keys for a mirror's page. It cannot sign. */
MUST_CHECK bool signer_describe(struct pool *pool, const struct listing *listing,
				struct signer *signer, struct error *err);

MUST_CHECK bool signer_sign(struct pool *pool, const struct signer *signer, enum signed_by signers,
			    enum gpg_form form, struct bytes content, struct bytes *signature,
			    struct error *err);
