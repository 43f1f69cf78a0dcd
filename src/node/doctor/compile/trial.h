/* Compiles src/node/doctor/compile/kernel.cpp and runs it on each GPU, in a directory that goes
 * with the pool.
 */
#pragma once

#include "node/doctor/survey/survey.h"
#include "node/flags/choice.h"

struct trial {
	bool compiled;
	unsigned right; /* GPUs that gave the right answer */
	const char *fault; /* NULL when all went well */
};

MUST_CHECK bool trial_run(struct pool *pool, const struct survey *survey, struct choice choice,
			  struct trial *trial, struct error *err);
