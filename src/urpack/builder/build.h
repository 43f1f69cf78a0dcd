/* From plans to audited libraries. */
#pragma once

#include "lib/model/artifact.h"
#include "urpack/builder/toolchain/prerequisites.h"

struct built {
	struct artifact artifact;
	json_t *pin; /* as in struct source */
	bool reused; /* the library came from the cache */
};

/* Checks every prerequisite first, then builds side by side. *results has one entry a plan. */
MUST_CHECK bool build_all(struct pool *pool, const struct build_options *options,
			  struct plans plans, struct built **results, struct error *err);
