/* Turns a directory of packages into a static site, or adds them to one. */
#pragma once

#include "lib/model/manifest.h"

struct publish_request {
	const char *packages;
	const char *site;
	const char *base_url; /* as the user gave it, password and all */
	struct names key_names; /* none for an unsigned site */
	const char *passphrase_file; /* or NULL */
	struct names withdraw;
	bool reset_date; /* trust this machine's clock over the date of the last publish */
	const struct manifest *manifest;
};

/* All of it lives in the pool. */
struct publish_result {
	const char *base_url;
	struct names fingerprints; /* of the primary keys */
	struct names signed_with; /* for each of them: the same, or a subkey's */
	struct names added; /* paths in the site, like the next two */
	struct names withdrawn;
	struct names signed_again;
	size_t served;
};

MUST_CHECK bool publish(struct pool *pool, const struct publish_request *request,
			struct publish_result *result, struct error *err);
