/* The options that say which manifest is read, and which of its items are meant. */
#pragma once

#include "lib/cli/command_line.h"
#include "lib/oneapi/selection.h"

/* --manifest alone; and --oneapi, --backend and --oneapi-root. */
extern const struct option_spec manifest_options[], selection_options[];

/* --manifest, else ./manifest.json, else the built-in one. */
MUST_CHECK bool selection_manifest(struct pool *pool, const struct arguments *args,
				   struct manifest *manifest, struct error *err);

/* `backend` stands in for a missing --backend; it may be NULL. */
MUST_CHECK bool selection_read(struct pool *pool, const struct arguments *args,
			       const struct backend *backend, struct selection *selection,
			       struct error *err);
