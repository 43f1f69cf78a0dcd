/* The release tags on git servers. Of v6.3.1, "6.3" is the series and 1 the patch number. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/names.h"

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
