/* The signature inside each rpm that a site serves. */
#pragma once

#include "urpack/repo/site.h"

/* Signs an rpm, and updates its entry. Does nothing to another file, or with no signer. */
MUST_CHECK bool rpm_signature_add(struct pool *pool, const struct signer *signer,
				  struct bytes *content, struct entry *entry, struct error *err);

/* The path that an rpm had before it was signed again. */
const char *rpm_first_path(struct pool *pool, const char *path);

/*
 * Signs again each served rpm whose key the site no longer uses, or whose subkey is revoked or
 * about to expire. Each gets a new file name, so that the old name never has other bytes.
 */
MUST_CHECK bool rpm_signatures_renew(struct pool *pool, struct site *site,
				     const struct signer *signer, struct names *renewed,
				     struct error *err);
