/* The options and the header that make icpx's code for a backend's GPUs faster. */
#pragma once

#include "lib/model/backend.h"

/*
 * Puts them into a directory below `parent`. *flag becomes "--config=FILE", which brings in both,
 * or NULL for a backend that has none.
 */
MUST_CHECK bool tuning_store(struct pool *pool, const struct backend *backend, const char *parent,
			     const char **flag, struct error *err);
