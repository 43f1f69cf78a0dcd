/* Writes an unversioned package: a name, what it requires, and no files. */
#pragma once

#include <time.h>

#include "lib/model/entry.h"
#include "lib/model/manifest.h"

struct unversioned {
	enum entry_kind kind; /* ENTRY_RPM or ENTRY_DEB */
	const char *name;
	const char *version;
	const char *release;
	const char *arch; /* as that package manager spells it */
	const struct backend *backend;
	struct names adapters; /* sorted */
	struct names oneapi_versions;
	const struct package_settings *settings;
	time_t time;
};

/* Both results live in the pool. */
MUST_CHECK bool unversioned_write(struct pool *pool, const struct unversioned *package,
				  const char **file_name, struct bytes *content, struct error *err);
