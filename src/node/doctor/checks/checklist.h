/* The checks of "Can run", in their order. */
#pragma once

#include "node/doctor/survey/survey.h"

/* For the survey's subject, all that apply; for another runtime, those of its files. */
struct findings checklist_run(struct pool *pool, const struct survey *survey,
			      const struct runtime *runtime);
