/* The manifest: what to build, from which pins, under whose name. All of it lives in the pool. */
#pragma once

#include <time.h>

#include "lib/model/backend.h"
#include "lib/model/release.h"
#include "lib/model/schema.h"

struct changelog_entry {
	time_t date; /* noon UTC of its day */
	const char *text; /* one line */
};

struct changelog LIST_OF(struct changelog_entry);

/* One package that the manifest asks for. */
struct item {
	const struct backend *backend;
	const struct release *release;
	/* The rest is zero unless the manifest gives it. */
	const char *package_release; /* matches PACKAGE_RELEASE_PATTERN */
	const char *toolchain; /* "host" or "conda" */
	struct changelog changelog; /* newest first */
};

struct items LIST_OF(struct item);

/* Appends the items of a list that the schema has cleaned. The list may be NULL. */
MUST_CHECK bool items_read(struct pool *pool, const json_t *list, struct releases releases,
			   struct items *items, struct error *err);

struct package_settings {
	const char *name; /* the start of each package's name: "oneapi-ur" */
	const char *maintainer; /* "Name <address>" */
	const char *vendor;
	const char *url; /* or NULL */
	struct names oneapi_roots;
};

struct manifest {
	const char *path; /* NULL for the built-in one */
	struct items items; /* may be empty */
	const struct release *default_release;
	struct releases releases; /* oldest first */
	struct patches patches; /* for every release; each release's list starts with these */
	struct names mends_off; /* likewise */
	struct package_settings package;
	const char *cuda_version; /* of the pinned CUDA */
	struct pins cuda_archives;
	struct pins cuda_tracing_archives;
	struct names conda_compiler; /* conda-forge match specs */
	struct names conda_cuda;
	struct names conda_cuda_tracing;
};

enum {
	MANIFEST_SIZE_LIMIT = 1 << 20
};

/* The file laid over the built-in manifest; with a NULL path, the built-in one alone. */
MUST_CHECK bool manifest_load(struct pool *pool, const char *path, struct manifest *manifest,
			      struct error *err);

/* The same from memory; `path` is only for messages. */
MUST_CHECK bool manifest_parse(struct pool *pool, const char *path, struct bytes content,
			       struct manifest *manifest, struct error *err);

/* `version` may carry a patch number. */
MUST_CHECK bool manifest_release(const struct manifest *manifest, const char *version,
				 const struct release **release, struct error *err);

/*
 * Adds a release that the manifest lacks, such as one that is installed here, with the manifest's
 * own patches and mends. The rows move: look up again any release that you hold from before.
 */
const struct release *manifest_add_release(struct pool *pool, struct manifest *manifest,
					   struct release release);

/* "oneapi-ur-cuda-2025.3" */
const char *item_package_name(struct pool *pool, const struct package_settings *settings,
			      struct item item);
