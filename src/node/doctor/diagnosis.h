/* The two answers, each with its findings, likeliest cause first. */
#pragma once

#include "lib/model/finding.h"
#include "node/doctor/survey/survey.h"

enum answer_kind {
	ANSWER_YES,
	ANSWER_NO,
	ANSWER_NO_GPU, /* all is in place but the GPU or its driver */
	ANSWER_IN_PLACE /* no fault was found, but not all could be tried */
};

struct answer {
	enum answer_kind kind;
	const char *detail; /* may be "" */
	struct findings findings;
};

struct diagnosis {
	struct answer run;
	struct answer compile;
};

/* With `try_kernel`, also compiles and runs one. */
MUST_CHECK bool diagnose(struct pool *pool, const struct survey *survey, bool try_kernel,
			 struct diagnosis *diagnosis, struct error *err);

bool diagnosis_failed(const struct diagnosis *diagnosis);
