/* Which installed runtimes have no adapter. src/hooks/unserved.sh asks the same on nodes. */
#pragma once

#include "lib/model/manifest.h"
#include "lib/oneapi/search.h"

/*
 * The packages that `oneapi`, which has a version, lacks. The backends that count are those of the
 * manifest's items and those placed in any of `installed`; with neither, the default one.
 */
struct names unserved_packages(struct pool *pool, const struct manifest *manifest,
			       struct oneapis installed, const struct oneapi *oneapi);
