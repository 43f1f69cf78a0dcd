/* How an SDK enters a build: as links in one directory, and as one hash in the cache's key. */
#pragma once

#include "lib/backend/sdk.h"
#include "lib/base/error.h"

/* Links the parts into `directory`, so that no path of the user's reaches CMake or the library. */
MUST_CHECK bool staging_link(const struct sdk *sdk, const char *directory, struct error *err);

/* Changes whenever what the compiler and the linker would read does. */
MUST_CHECK bool staging_fingerprint(struct pool *pool, const struct sdk *sdk, const char **sha256,
				    struct error *err);
