/* The UMF that an adapter is built against: a named one, the installed oneAPI's, or the pin. */
#pragma once

#include "lib/backend/builder.h"

/* `given` is a directory, SDK_PINNED or NULL. */
MUST_CHECK bool umf_plan(struct pool *pool, const struct sdk_request *request, const char *given,
			 struct sdk_plan *plan, struct error *err);

/* As a builder's open_download. */
MUST_CHECK bool umf_open_download(struct pool *pool, const struct sdk_request *request,
				  const char *prefix, struct sdk *sdk, struct error *err);
