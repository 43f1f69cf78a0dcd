/* urpack update: keeps the pins in the user's manifest up with the source's tags. */
#pragma once

#include "lib/model/manifest.h"

/* A tag on a git server. Of v6.3.1, "6.3" is the series and 1 the patch number. */
struct tag {
	const char *name;
	const char *commit; /* of an annotated tag: the commit that it points to */
	const char *git;
};

struct tags LIST_OF(struct tag);

struct tag_listing {
	const char *git;
	struct tags tags; /* the release tags in rising order, after all the others */
};

/* Start from { 0 }. It keeps each answer, so that a server is asked once. */
struct tag_listings LIST_OF(struct tag_listing);

MUST_CHECK bool tags_get(struct pool *pool, struct tag_listings *listings, const char *git,
			 struct tags *tags, struct error *err);

/* "6.3" of v6.3.1 or 6.3.1; NULL of a release candidate, of any other name, and of NULL. */
const char *tag_series(struct pool *pool, const char *name);

/* Orders two release tags by their numbers. */
int tag_compare(const char *one, const char *other);

/* Each of these gives NULL when there is none. */
const struct tag *tags_find(struct tags tags, const char *name);
const struct tag *tags_newest(struct tags tags, const char *series);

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
	/* The release whose items it copies, and when added also its settings; or NULL. */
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

/*
 * Fetches the source of each new pin in `changed`, and fails if a build of it would lose a mend of
 * results. A source that cannot be had gets a warning.
 */
MUST_CHECK bool update_check_mends(struct pool *pool, const struct manifest *changed,
				   struct follow_result pins, struct error *err);

struct update_options {
	const char *path; /* of the manifest */
	bool creates; /* the file is made if it is missing and there is something to pin */
	bool dry_run;
	struct follow_request request;
};

struct update_result {
	struct follow_result pins;
	struct names notes; /* what changes beside the pins themselves, as sentences */
	bool changed; /* whether the file differs, or in a dry run would */
};

/* The file changes whole or not at all. */
MUST_CHECK bool update_run(struct pool *pool, const struct update_options *options,
			   struct update_result *result, struct error *err);

/* A new reference. */
json_t *update_json(const struct update_options *options, const struct update_result *result);
