/* The table of output formats. */
#pragma once

#include "urpack/pack/formats/format.h"

/* The rows for a list such as "rpm,deb". */
MUST_CHECK bool format_select(struct pool *pool, const char *list, struct formats *formats,
			      struct error *err);
