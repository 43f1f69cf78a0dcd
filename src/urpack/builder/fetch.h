/* Fills the cache for a build on another machine, which may have neither CUDA nor oneAPI. */
#pragma once

#include "urpack/builder/plan.h"

struct fetched {
	struct item item;
	struct source source;
	struct names others; /* what else is now in the cache, in words */
};

/* Checks every item before the first download. *results has one entry an item. */
MUST_CHECK bool fetch_all(struct pool *pool, const struct build_options *options,
			  struct items items, struct fetched **results, struct error *err);
