/* The options of the commands that fetch or build: where the inputs come from, and are kept. */
#pragma once

#include "urpack/builder/plan.h"
#include "urpack/cli/selection_options.h"

extern const struct option_spec input_options[];

MUST_CHECK bool inputs_read(struct pool *pool, const struct arguments *args,
			    struct selection *selection, struct build_options *options,
			    struct error *err);

/* --cache, else the user's own; absolute. */
MUST_CHECK bool inputs_cache(struct pool *pool, const struct arguments *args,
			     const char **directory, struct error *err);

/* Rows for the option table of a command that goes on to compile. */
/* clang-format off */
#define INPUTS_COMPILE_OPTIONS \
	{ "cuda", "DIR|pinned", "default: this machine's toolkit, else the pinned one", false }, \
	{ "umf", "DIR|pinned", "default: the installed oneAPI's UMF, else the pinned one", false }, \
	{ "offline", NULL, "download nothing: use the cache that fetch filled", false }, \
	{ "jobs", "N", "compilers at a time, over all items; default: one a processor", false }, \
	{ "patch", "FILE", "a patch of your own for the source, after the manifest's", true }, \
	{ "no-mend", "NAME|all", "leave out one of urpack's corrections to the source", true }
/* clang-format on */

/* After inputs_read(): reads those, and plans each selected item for build_all(). */
MUST_CHECK bool inputs_plan(struct pool *pool, const struct arguments *args,
			    const struct selection *selection, struct build_options *options,
			    struct plans *plans, struct error *err);

/* Tells the user how to pin what was fetched without a pin; `pin` may be NULL. */
void inputs_print_pin(const json_t *pin);
