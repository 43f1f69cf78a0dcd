/* What urpack asks of GnuPG, through gpgme. Results, keys included, live in the pool. */
#pragma once

#include <gpgme.h>

#include "lib/base/error.h"
#include "lib/base/names.h"

struct gpg_keys LIST_OF(gpgme_key_t);

/* One key or subkey that is to sign. gpg on its own would take the newest subkey. */
struct gpg_signatory {
	gpgme_key_t key;
	const char *fingerprint;
};

struct gpg_signatories LIST_OF(struct gpg_signatory);

enum gpg_form {
	GPG_PACKET, /* detached and binary */
	GPG_DETACHED, /* detached text */
	GPG_INLINE, /* the text and its signatures in one file */
	GPG_MESSAGE /* the same in binary, which allows lines of any length */
};

struct gpg_signature {
	const char *key; /* the fingerprint of the primary key */
	const char *made_by; /* the same, or a subkey's */
};

struct gpg_message {
	struct bytes content;
	struct LIST_OF(struct gpg_signature) signatures; /* only the good ones; there may be none */
};

/* Call once, before any thread starts. */
MUST_CHECK bool gpg_setup(struct error *err);

/* All that gpg matches with the name, which for an address is any user id that contains it. */
MUST_CHECK bool gpg_secret_keys(struct pool *pool, const char *name, struct gpg_keys *keys,
				struct error *err);

/* Describes exported keys, and imports nothing. */
MUST_CHECK bool gpg_read_keys(struct pool *pool, struct bytes exported, struct gpg_keys *keys,
			      struct error *err);

/* Without others' signatures, and without subkeys that have expired or are revoked. */
MUST_CHECK bool gpg_export(struct pool *pool, const char *fingerprint, bool as_text,
			   struct bytes *exported, struct error *err);

/* gpg's records of a key's signatures, with their digests, which gpgme does not pass on. */
MUST_CHECK bool gpg_list_signatures(struct pool *pool, const char *fingerprint,
				    const char **records, struct error *err);

MUST_CHECK bool gpg_find_signatory(struct pool *pool, const char *fingerprint,
				   struct gpg_signatory *signatory, struct error *err);

/* Threads may call it at once. With no passphrase and no terminal, a locked key is an error. */
MUST_CHECK bool gpg_sign(struct pool *pool, struct gpg_signatories signatories,
			 const char *passphrase, enum gpg_form form, struct bytes content,
			 struct bytes *signature, struct error *err);

/* Opens a GPG_INLINE or GPG_MESSAGE with the exported keys alone; the user's home is not used. */
MUST_CHECK bool gpg_verify(struct pool *pool, struct bytes exported, struct bytes signed_content,
			   struct gpg_message *message, struct error *err);
