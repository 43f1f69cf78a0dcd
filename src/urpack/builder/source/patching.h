/*
 * The user's own patches. The patched source is a cache entry that also holds the patches, so a
 * source package made from it carries them, and a rebuild from that knows what it has.
 */
#pragma once

#include "lib/model/artifact.h"
#include "urpack/builder/source/source.h"

/* What can be known with no network: that each file can be read, and has its pinned hash. */
MUST_CHECK bool patching_check(struct patches patches, struct error *err);

bool patching_is_at_hand(const struct cache *cache, const struct patch *patch);

/* Makes `source` the patched one. A patch that it holds already is passed by. */
MUST_CHECK bool patching_apply(struct pool *pool, const struct cache *cache, struct patches patches,
			       struct source *source, struct error *err);

/* The patches that a source tree holds, in the order of applying. */
MUST_CHECK bool patching_list(struct pool *pool, const char *tree, struct applied_patches *applied,
			      struct error *err);
