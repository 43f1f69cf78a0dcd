/* A verified copy of a site for another address, made with no secret key. */
#pragma once

#include "urpack/repo/judge.h"

struct mirror_request {
	const char *source; /* an address or a directory */
	const char *directory;
	const char *base_url; /* as the user gave it; NULL for the mirror's own */
	const char *key; /* a file or a fingerprint; NULL for the keys of the last copy */
	bool is_unsigned;
	bool force; /* go on though it harms the mirror's clients */
};

/* All of it lives in the pool. */
struct mirror_result {
	const char *base_url;
	const char *verified_by; /* a key's fingerprint; NULL for an unsigned site */
	size_t served;
	struct names copied; /* the packages' paths */
	struct client_verdict verdict;
};

MUST_CHECK bool mirror(struct pool *pool, const struct mirror_request *request,
		       struct mirror_result *result, struct error *err);
