/* The manifest's releases, and the series of tags that belong to them. No server is asked. */
#pragma once

#include "lib/model/manifest.h"

/* A manifest with no items leaves the choice to each command line, so it may build any. */
bool lineup_builds(const struct manifest *manifest, const struct release *release);

/* Why no newer tag can be looked for; NULL when one can. */
const char *lineup_obstacle(struct pool *pool, const struct release *release);

/*
 * Of the releases that are built, the last before `version`, else the first; for a NULL version,
 * the last. NULL when there is none.
 */
const struct release *lineup_model(const struct manifest *manifest, const char *version);

/* The release whose tag is of that series, else a guess from the earlier release `known`. */
const char *lineup_likely_release(struct pool *pool, const struct manifest *manifest,
				  const char *series, const struct release *known);

/* An adapter works with one release alone, so no other may have a tag of the same series. */
MUST_CHECK bool lineup_check_unclaimed(const struct manifest *manifest, const char *tag,
				       const char *version, struct error *err);
