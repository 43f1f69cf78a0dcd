/* Which backend doctor examines when it is not told. */
#pragma once

#include "node/doctor/survey/runtime.h"

struct candidate {
	const struct backend *backend;
	struct adapter_packages packages;
	struct kernel kernel; /* zero for an image */
	bool has_adapter; /* in some form, sound or not */
	bool has_gpu;
	bool has_driver;
};

struct candidates LIST_OF(struct candidate);

/* One for each backend that has a driver to examine. It loads nothing. */
struct candidates candidates_survey(struct pool *pool, const struct surroundings *surroundings,
				    struct oneapis oneapis);

/* `wanted` if it is not NULL; else the one that this machine is most plainly set up for. */
const struct candidate *candidates_choose(struct candidates candidates,
					  const struct backend *wanted);
