/* All that can be decided from the source alone, so that a build and a dry run decide alike. */
#pragma once

#include "urpack/builder/mends/mending.h"
#include "urpack/builder/plan.h"

struct source_review {
	struct source source; /* patched */
	const char *interface; /* as source_interface_read() gives it */
	struct mending mending;
};

/* Gets the source. Fails if it does not fit the release, or if it loses a mend of results. */
MUST_CHECK bool source_review_run(struct pool *pool, const struct build_options *options,
				  const struct plan *plan, struct source_review *review,
				  struct error *err);

/* Whether that would download nothing. */
bool source_review_is_local(const struct cache *cache, const struct plan *plan);
