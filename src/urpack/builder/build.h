/* What the commands ask of the builder: audited libraries, a filled cache, a portable oneapi-ur. */
#pragma once

#include "lib/model/node_program.h"
#include "urpack/builder/plan.h"
#include "urpack/model/artifact.h"

struct built {
	struct artifact artifact;
	json_t *pin; /* as in struct source */
	bool reused; /* the library came from the cache */
};

/* Checks every prerequisite first, then builds side by side. *results has one entry a plan. */
MUST_CHECK bool build_all(struct pool *pool, const struct build_options *options,
			  struct plans plans, struct built **results, struct error *err);

struct fetched {
	struct item item;
	struct source source;
	struct names others; /* what else is now in the cache, in words */
};

/*
 * Fills the cache for a build on another machine, which may have neither CUDA nor oneAPI. Checks
 * every item before the first download. *results has one entry an item.
 */
MUST_CHECK bool fetch_all(struct pool *pool, const struct build_options *options,
			  struct items items, struct fetched **results, struct error *err);

/* oneapi-ur's Jansson. It is not in the compiler's cache entry, so that older caches stay valid. */
struct sdk_download node_library_download(struct pool *pool);

/*
 * If a plan has the conda toolchain, replaces *program with one of that toolchain's. It becomes
 * NULL, with a warning, when the cache is offline and lacks the library.
 */
MUST_CHECK bool node_program_for_plans(struct pool *pool, const struct build_options *options,
				       struct plans plans, const struct node_program **program,
				       struct error *err);
