/* Which items are meant, given what the user said, the manifest and the installed runtimes. */
#pragma once

#include "lib/model/manifest.h"
#include "lib/oneapi/search.h"

struct selection {
	struct manifest manifest;
	struct items items; /* never empty */
	struct oneapis installed; /* at --oneapi-root, else in the usual places */
	const struct oneapi *active; /* the one of those that programs get here, or NULL */
	bool by_default; /* neither the user nor the manifest's items named the release */
};

#define SELECTION_ALL "all"

/* What the user said. Any pointer may be NULL. */
struct selection_request {
	const struct backend *backend;
	const char *version; /* several with commas, or SELECTION_ALL: each that is pinned */
	const char *root;
	bool has_source; /* so an installed release need not be in the manifest */
};

/* The caller has loaded selection->manifest. */
MUST_CHECK bool selection_make(struct pool *pool, struct selection_request request,
			       struct selection *selection, struct error *err);

/* The installed runtime of that release, the active one first; or NULL. */
const struct oneapi *selection_runtime(const struct selection *selection,
				       const struct release *release);

/* Where no oneAPI is in sight to choose the release: each other pinned one, the oldest first. */
struct items selection_others(struct pool *pool, const struct selection *selection);
