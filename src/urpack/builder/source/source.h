/* Gets a release's source into the cache, by its pin or from where the user says, and patches it.
 */
#pragma once

#include "lib/model/release.h"
#include "urpack/builder/cache/cache.h"
#include "urpack/model/artifact.h"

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

bool source_is_local(const struct cache *cache, const struct source_request *request);

MUST_CHECK bool source_get(struct pool *pool, const struct cache *cache,
			   const struct source_request *request, struct source *source,
			   struct error *err);

/* What needs no source: each file is a diff of what is built, and has its pinned hash. */
MUST_CHECK bool patching_check(struct patches patches, struct error *err);

bool patching_is_local(const struct cache *cache, const struct patch *patch);

/* Makes `source` the patched one. A patch that it holds already is skipped. */
MUST_CHECK bool patching_apply(struct pool *pool, const struct cache *cache, struct patches patches,
			       struct source *source, struct error *err);

/* The patches that a source tree holds, in the order of applying. */
MUST_CHECK bool patching_list(struct pool *pool, const char *tree, struct applied_patches *applied,
			      struct error *err);

/* Checks out the release's commit, or its tag where it has none, into the empty `directory`. */
MUST_CHECK bool git_checkout(struct pool *pool, const struct release *release,
			     const char *directory, const char **commit, struct error *err);

/* What `git ls-remote --tags` prints for the server. The empty `directory` is for git's own use. */
MUST_CHECK bool git_list_tags(struct pool *pool, const char *url, const char *directory,
			      const char **listing, struct error *err);
