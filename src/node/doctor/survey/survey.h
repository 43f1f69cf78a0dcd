/* The facts of a machine, gathered without judging them or writing anything. */
#pragma once

#include "lib/backend/compiler.h"
#include "node/doctor/survey/candidates.h"
#include "node/doctor/survey/experiment.h"

struct survey_request {
	const char *system_root; /* NULL: this machine. An image's environment is not ours. */
	const char *oneapi_root; /* or NULL */
	const char *library_path; /* stands in for LD_LIBRARY_PATH; or NULL */
	const struct backend *backend; /* one that has a driver; NULL: see candidates.h */
	bool live; /* load the driver and the adapter, in children */
	unsigned time_limit;
	const struct manifest *manifest;
};

struct survey {
	struct survey_request request;
	struct surroundings surroundings;
	struct names searched; /* the roots in which oneAPI was looked for */
	struct candidates candidates;
	const struct backend *backend; /* all that follows is about this one */
	struct adapter_packages packages;
	struct LIST_OF(struct runtime) runtimes;
	/* The runtime that the answers are about. A blank one, with no title, if there is none. */
	const struct runtime *subject;
	struct driver_facts driver;
	const char *compiler; /* or NULL */
	struct toolkits toolkits;

	/* Zero unless the request is live. */
	struct probe_options probe;
	struct loader_answer loader;
	struct experiments experiments;
};

const struct survey *survey_take(struct pool *pool, const struct survey_request *request);

/* A variable of the surveyed environment, or NULL. */
const char *survey_variable(const struct survey *survey, const char *name);

/* Whether the adapter was loaded, and started on a GPU. */
bool survey_saw_it_work(const struct survey *survey);
