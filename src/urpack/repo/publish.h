/* Turns a directory of packages into a static site, or adds them to one. */
#pragma once

#include "urpack/repo/judge.h"

struct publish_request {
	const char *packages;
	const char *site;
	const char *base_url; /* as the user gave it, password and all; NULL for the site's own */
	struct names key_names; /* none for the site's own */
	bool is_unsigned;
	const char *passphrase_file; /* or NULL */
	struct names withdraw;
	struct names restore;
	bool reset_date; /* trust this machine's clock over the date of the last publish */
	bool force; /* publish what harms clients */
	bool dry_run; /* give the result, harms included, and leave the site as it is */
	const struct manifest *manifest;
};

/* All of it lives in the pool. */
struct publish_result {
	const char *base_url;
	struct site_keys keys;
	struct names added; /* paths in the site, like the next three */
	struct names withdrawn;
	struct names restored;
	struct names signed_again;
	size_t served;
	struct client_verdict verdict;
};

MUST_CHECK bool publish(struct pool *pool, const struct publish_request *request,
			struct publish_result *result, struct error *err);
