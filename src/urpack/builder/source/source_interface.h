/* Describes a source's function tables in the form of adapter/fit/function_tables.h. */
#pragma once

#include "lib/oneapi/fit.h"
#include "lib/oneapi/search.h"

/*
 * With the slots that the manifest knows, and those of the installed runtime, which may be NULL.
 * Refuses a source whose adapter would not fit, or could not be guarded.
 */
MUST_CHECK bool source_interface_read(struct pool *pool, const char *source_tree,
				      const struct release *release, const struct oneapi *oneapi,
				      const char **text, struct error *err);
