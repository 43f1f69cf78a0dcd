/* Can icpx compile for the surveyed GPUs? Results live in the pool. */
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
