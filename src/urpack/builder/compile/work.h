/* One item on its way: all that its compile needs, downloaded where the plan says so. */
#pragma once

#include "urpack/builder/compile/cmake.h"

struct work {
	const struct plan *plan;
	const char *name;
	struct tools tools;
	struct source source;
	struct sdk vendor;
	struct sdk umf;
	struct guard_job guard;
	struct mending mending;
	struct cmake_job job;
};

/* The caller sets `plan` and the host's `tools`, and afterwards the job's jobs and progress. */
MUST_CHECK bool work_gather(struct pool *pool, const struct build_options *options,
			    struct work *work, struct error *err);
