/* The "items" of a manifest: which packages it asks for. */
#pragma once

#include <time.h>

#include "lib/model/backend.h"
#include "lib/model/release.h"

struct changelog_entry {
	time_t date; /* noon UTC of its day */
	const char *text; /* one line */
};

struct changelog LIST_OF(struct changelog_entry);

struct item {
	const struct backend *backend;
	const struct release *release;
	/* The rest is zero unless the manifest gives it. Two items may differ in the first alone.
	 */
	const char *package_release; /* matches PACKAGE_RELEASE_PATTERN */
	const char *toolchain; /* "host" or "conda" */
	struct changelog changelog; /* newest first */
};

struct items LIST_OF(struct item);

/* Appends the items of a list that the schema has cleaned. The list may be NULL. */
MUST_CHECK bool items_read(struct pool *pool, const json_t *list, struct releases releases,
			   struct items *items, struct error *err);
