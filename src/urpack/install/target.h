/* The one runtime that `urpack install` serves. */
#pragma once

#include "lib/oneapi/selection.h"

/*
 * Narrows the selection to one runtime and its item. That is the active runtime, else the one that
 * setvars.sh would choose in the first root that has any. With `release_named`, the user has chosen
 * among the releases; with `root_named`, among the places.
 */
MUST_CHECK bool target_choose(struct pool *pool, bool release_named, bool root_named,
			      struct selection *selection, struct error *err);

/* Refuses, before anything is built, a libdir or a prefix that we cannot write. */
MUST_CHECK bool target_check_access(struct pool *pool, const struct oneapi *oneapi,
				    const char *prefix, struct error *err);

/* The place that names this libdir to the installer. */
const char *target_place(struct pool *pool, const struct oneapi *oneapi);
