/* Downloads what the manifest pins for a machine that lacks it: SDKs and the conda compiler. */
#pragma once

#include "lib/backend/builder.h"
#include "urpack/builder/cache/cache.h"

/* The entry's tree is a prefix with include/ and lib/. The request lives in the pool. */
struct cache_request pinned_request(struct pool *pool, const struct sdk_download *download);

struct sdk_download pinned_compiler(const struct manifest *manifest);
