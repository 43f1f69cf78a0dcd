/* Decides, from a manifest and its servers' tags, which pins should change. It writes nothing. */
#pragma once

#include "lib/model/manifest.h"
#include "urpack/update/tags.h"

struct follow_request {
	const char *version; /* "2026.3": this release alone. NULL: all that the manifest builds */
	const char *tag; /* with `version`: the tag to pin. NULL: the newest of its series */
	struct names accepted; /* commits that a tag may have moved to */
};

enum pin_state {
	PIN_CURRENT,
	PIN_UPDATED,
	PIN_ADDED, /* the manifest lacked the release */
	PIN_SKIPPED
};

struct pin_change {
	enum pin_state state;
	const char *version;
	const struct release *release; /* as it stood; NULL when it is added */
	const struct tag *tag; /* what it is pinned to from now on; NULL when it is skipped */
	const char *reason; /* why it is skipped */
	/* The release that it takes after, in its items or, when added, in all; or NULL. */
	const struct release *model;
};

/* The newest tag of a series that is later than any which the manifest builds. */
struct later_tag {
	const struct tag *tag;
	const char *version; /* the oneAPI release that it likely belongs to */
};

struct follow_result {
	struct LIST_OF(struct pin_change) changes;
	struct LIST_OF(struct later_tag) later;
};

MUST_CHECK bool follow_tags(struct pool *pool, const struct manifest *manifest,
			    const struct follow_request *request, struct follow_result *result,
			    struct error *err);
