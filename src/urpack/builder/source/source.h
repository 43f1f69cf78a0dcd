/* Gets a release's source into the cache: by its pin, or from where the user says. */
#pragma once

#include "lib/model/release.h"
#include "urpack/builder/cache/cache.h"

struct source_request {
	const struct release *release;
	const char *given; /* --source, or NULL */
	bool allow_unpinned;
};

struct source {
	const char *tree; /* holds unified-runtime/, and xpti/ where the source has it */
	const char *sha256; /* of that tree */
	json_t *provenance; /* { tag, commit, url, sha256, tree_sha256, pinned } */
	json_t *pin; /* for a release that had none: the manifest that would pin it; else NULL */
};

/* What can be known with no network: that the release has a source, and that we may use it. */
MUST_CHECK bool source_check(const struct source_request *request, struct error *err);

bool source_is_at_hand(const struct cache *cache, const struct source_request *request);

MUST_CHECK bool source_get(struct pool *pool, const struct cache *cache,
			   const struct source_request *request, struct source *source,
			   struct error *err);
