/* Which release a described package becomes: one that the site has, or the next. */
#pragma once

#include "lib/model/entry.h"
#include "urpack/pack/package.h"

/* Sets its release, changelog and time. True when that release was published before. */
bool release_choose(struct pool *pool, struct entries published, struct package *package);
