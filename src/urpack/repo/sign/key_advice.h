/* Warnings about a key that some clients will refuse, each with its cure. */
#pragma once

#include "urpack/repo/sign/key_parts.h"

#define MAKE_KEY "gpg --quick-generate-key 'NAME <ADDRESS>' rsa4096 sign never"

bool key_part_is_rsa(gpgme_subkey_t part);

/* `signing` is the part of the key that signs. */
MUST_CHECK bool key_advise(struct pool *pool, struct listing *listing, gpgme_key_t key,
			   gpgme_subkey_t signing, struct error *err);
