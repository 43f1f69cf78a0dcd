/* Can icpx compile for the surveyed GPUs, and does the result run? Results live in the pool. */
#pragma once

#include "node/doctor/survey/survey.h"
#include "node/flags/choice.h"

struct compiling {
	const char *check; /* the name of the first check that failed, or NULL */
	struct error why;
	const char *toolkit; /* the title of the one to use; NULL where none is needed */
	struct choice choice; /* complete only where there are GPUs */
};

/* For a survey that found a compiler. */
struct compiling compiling_judge(struct pool *pool, const struct survey *survey);

struct trial {
	bool compiled;
	unsigned right; /* GPUs that gave the right answer */
	const char *fault; /* NULL when all went well */
};

/* Compiles kernel.cpp and runs it on each GPU, in a directory that goes with the pool. */
MUST_CHECK bool trial_run(struct pool *pool, const struct survey *survey, struct choice choice,
			  struct trial *trial, struct error *err);
