/* What a build will use, decided from the options and this machine with no download. */
#pragma once

#include "urpack/builder/backend/builder.h"
#include "urpack/builder/source/source.h"

struct build_options {
	const struct manifest *manifest;
	struct cache cache;
	const char *source; /* each of these three may be NULL */
	const char *named_sdk; /* --cuda: a directory, or SDK_PINNED */
	const char *umf; /* likewise */
	struct patches patches; /* --patch: after the manifest's */
	struct names mends_off; /* --no-mend: beside the manifest's */
	const char *toolchain; /* "host" or "conda"; NULL leaves it to each item */
	enum tracing tracing;
	bool allow_unpinned;
	bool unity;
	bool debug_symbols;
	unsigned jobs;
};

struct plan {
	struct item item;
	struct sdk_request request;
	struct source_request source;
	struct patches patches;
	struct names mends_off;
	struct sdk_plan vendor;
	struct sdk_plan umf;
};

struct plans LIST_OF(struct plan);

bool plan_wants_conda(const struct build_options *options, struct item item);

/* `oneapi` may be NULL. Fails for what no installation would cure, such as an old toolkit. */
MUST_CHECK bool plan_make(struct pool *pool, const struct build_options *options, struct item item,
			  const struct oneapi *oneapi, struct plan *plan, struct error *err);

/* As a backend's open_download, for the UMF that the plan downloads. */
MUST_CHECK bool umf_open_download(struct pool *pool, const struct sdk_request *request,
				  const char *prefix, struct sdk *sdk, struct error *err);

/* A new reference. */
json_t *plan_json(const struct build_options *options, const struct plan *plan);
